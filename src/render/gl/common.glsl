// What several shaders share. Each is given this after look.h.

// A depth buffer holds 0 to 1, and a power of two costs no precision.
const float DEPTH_FACTOR = 1.0 / 1152921504606846976.0;

float brightness_of(vec3 direction) {
    direction *= inversesqrt(dot(direction, direction) + 1e-20);
    return min(LAMP_AMBIENT + max(dot(direction, vec3(LAMP_X, LAMP_Y, LAMP_Z)), 0.0) * LAMP_KEY + max(-direction.z, 0.0) * LAMP_HEAD, 1.0);
}
