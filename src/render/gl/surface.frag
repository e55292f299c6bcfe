// A triangle's colour, as in cpu/shade.c.

layout(std430, binding = 2) restrict readonly buffer Depths { uint point_depths[]; };
layout(binding = 0) uniform sampler2D image;
layout(binding = 1) uniform sampler2D ceilings;
layout(binding = 2) uniform sampler2D floors;

layout(location = 0) uniform ivec2 size;
layout(location = 3) uniform vec2 shift;
layout(location = 10) uniform int layer; // 0 for opaque triangles, and from 1 for the see-through ones
layout(location = 11) uniform bool textured;
layout(location = 12) uniform bool lit;
layout(location = 13) uniform bool edges;
layout(location = 14) uniform bool wireframe;
layout(location = 15) uniform float edge_reach;
layout(location = 16) uniform float opacity;

in float depth;
in vec4 tint;
in vec3 normal, weights;
in vec2 uv;
flat in uint hidden_edges;

layout(location = 0) out vec4 color;

float nearest_edge(vec3 values, vec3 across, vec3 down) {
    vec3 slopes = sqrt(across * across + down * down);
    float nearest = 1e9;
    for (int i = 0; i < 3; i++)
        if ((hidden_edges >> i & 1u) == 0u && slopes[i] > 0.0)
            nearest = min(nearest, values[i] / slopes[i]);
    return nearest;
}

float edge_darkness(vec3 across, vec3 down) {
    vec3 drawn = vec3(~uvec3(hidden_edges) >> uvec3(0, 1, 2) & 1u);
    float room = EDGE_ROOM * edge_reach;
    return EDGE_DARKNESS / max(dot(across * across + down * down, drawn) * room * room, 1.0);
}

vec4 sample_texture() {
    vec2 across = dFdx(uv), down = dFdy(uv), texels = vec2(textureSize(image, 0));
    vec2 squares = vec2(dot(across * texels, across * texels), dot(down * texels, down * texels));
    float square = max(min(squares.x, squares.y), max(squares.x, squares.y) * TEXTURE_SHARPNESS);
    return textureLod(image, uv + across * shift.x + down * shift.y, 0.5 * log2(max(square, 1.0)));
}

void main() {
    vec4 texel = textured ? sample_texture() : vec4(1);
    vec3 across = dFdx(weights), down = dFdy(weights);
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float stored = depth * DEPTH_FACTOR;
    if (floatBitsToUint(depth) >= point_depths[pixel.y * size.x + pixel.x] ||
        (layer > 0 && stored >= texelFetch(ceilings, pixel, 0).x) ||
        (layer > 1 && stored <= texelFetch(floors, pixel, 0).x) ||
        (wireframe && nearest_edge(weights, across, down) >= edge_reach))
        discard;
    // With y down, what OpenGL takes for the front is the back.
    float brightness = lit ? lamp_light(max(toward_lamps(normal * inversesqrt(dot(normal, normal) + 1e-20) * (gl_FrontFacing ? -1.0 : 1.0)), 0.0)) : 1.0;
    if (edges) {
        float distance = abs(nearest_edge(weights + across * shift.x + down * shift.y, across, down));
        brightness *= 1.0 - edge_darkness(across, down) * clamp(edge_reach + 0.5 - distance, 0.0, 1.0);
    }
    color = vec4(texel.rgb * tint.rgb * brightness, texel.a) * (layer > 0 ? tint.a * opacity : 1.0);
    gl_FragDepth = stored;
}
