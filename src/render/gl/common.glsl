// What several shaders share. Each is given this after look.h.

// A depth buffer holds 0 to 1, and a power of two costs no precision.
const float DEPTH_FACTOR = 1.0 / 1152921504606846976.0;

// How squarely the key lamp and the one at the eye shine on a surface.
vec2 toward_lamps(vec3 normal) {
    return vec2(dot(normal, vec3(LAMP_X, LAMP_Y, LAMP_Z)), -normal.z);
}

float lamp_light(vec2 lamps) {
    return min(LAMP_AMBIENT + lamps.x * LAMP_KEY + lamps.y * LAMP_HEAD, 1.0);
}
