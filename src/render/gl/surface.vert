// A triangle's corner, from its integers to the picture.

layout(location = 0) in ivec3 position;
layout(location = 1) in uvec3 look; // colour, normal, and the edges that are not drawn
layout(location = 2) in vec2 texture_place;

layout(location = 0) uniform ivec2 size;
layout(location = 1) uniform bool orthographic;
layout(location = 2) uniform float near;
layout(location = 3) uniform vec2 shift; // that brings the present sample to the pixel's centre
layout(location = 4) uniform vec4 rows[3];
layout(location = 7) uniform ivec3 base;
layout(location = 8) uniform bool on_screen;
layout(location = 9) uniform mat3 turn;

out float depth;
out vec4 tint;
out vec3 normal, weights;
out vec2 uv;
flat out uint hidden_edges;

void main() {
    precise vec3 eye;
    vec3 offset = vec3(position - base);
    for (int row = 0; row < 3; row++)
        eye[row] = (offset.x * rows[row].x + offset.y * rows[row].y) + (offset.z * rows[row].z + rows[row].w);
    if (on_screen) {
        eye.z = intBitsToFloat(position.z);
        eye.xy = vec2(position.xy) * ((orthographic ? 1.0 : eye.z) / SUBPIXELS);
    }
    float w = orthographic ? 1.0 : eye.z;
    precise vec2 across = (eye.xy + shift * w) * 2.0 / vec2(size);
    gl_Position = vec4(across, 0, w);
    gl_ClipDistance[0] = orthographic ? 1.0 : eye.z - near;
    depth = orthographic ? max(eye.z, near) : eye.z;
    tint = unpackUnorm4x8(look.x).bgra;
    int packed_normal = int(look.y);
    normal = turn * vec3(ivec3(packed_normal << 22, packed_normal << 12, packed_normal << 2) >> 22);
    weights = vec3(equal(ivec3(gl_VertexID % 3), ivec3(0, 1, 2)));
    uv = texture_place;
    hidden_edges = look.z;
}
