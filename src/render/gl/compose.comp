// Lays what has been drawn under the see-through layers before it, as cpu/compose.c does. The opaque layer
// comes last and ends a sample.

layout(std430, binding = 0) restrict buffer Sums { uvec2 sums[]; }; // of the even and the odd channels
layout(std430, binding = 1) restrict buffer Pixels { uint pixels[]; };
layout(std430, binding = 3) restrict buffer Fronts { uint fronts[]; };
layout(binding = 0) uniform sampler2D drawn;

layout(location = 0) uniform ivec2 size;
layout(location = 1) uniform bool has_fronts;
layout(location = 2) uniform bool opaque;
layout(location = 3) uniform ivec2 progress; // the present sample, and how many there are

layout(local_size_x = 16, local_size_y = 16) in;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, size)))
        return;
    int cell = pixel.y * size.x + pixel.x;
    vec4 back = texelFetch(drawn, pixel, 0).bgra, front = has_fronts ? unpackUnorm4x8(fronts[cell]) : vec4(0);
    if (opaque && back.a == 0.0)
        back = unpackUnorm4x8(pixels[cell]);
    uint color = packUnorm4x8(front + back * (1.0 - front.a));
    if (!opaque) {
        fronts[cell] = color;
        return;
    }
    uvec2 sum = (uvec2(color, color >> 8) & 0xFF00FFu) + (progress.x > 0 ? sums[cell] : uvec2(0));
    sums[cell] = sum;
    uvec2 mean = (sum + uint(progress.y / 2 * 0x10001)) >> findLSB(progress.y) & 0xFF00FFu;
    if (progress.x + 1 == progress.y)
        pixels[cell] = mean.x | mean.y << 8;
}
