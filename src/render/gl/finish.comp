// Closing pinholes, and eye-dome lighting, as cpu/finish.c does.

layout(std430, binding = 0) restrict readonly buffer Cells { uvec2 cells[]; }; // colour, depth
layout(std430, binding = 1) restrict writeonly buffer Pixels { uint pixels[]; };
layout(std430, binding = 2) restrict writeonly buffer Depths { uint depths[]; };

layout(location = 0) uniform ivec2 size;
layout(location = 1) uniform bool orthographic;
layout(location = 2) uniform bool fill_holes;
layout(location = 3) uniform float focal;
layout(location = 4) uniform int light_radius;
layout(location = 5) uniform float light_slope;
layout(location = 6) uniform uint background;

layout(local_size_x = 16, local_size_y = 16) in;

// Depths are compared as the integers that their bits are, which not every card can do with infinity.
const uint NOTHING = 0x7F800000u;

uvec2 cell_at(ivec2 pixel) {
    bool inside = all(greaterThanEqual(pixel, ivec2(0))) && all(lessThan(pixel, size));
    return inside ? cells[pixel.y * size.x + pixel.x] : uvec2(0, NOTHING);
}

uvec2 filled_at(ivec2 pixel) {
    const ivec2 OPPOSITES[4] = {ivec2(1, 0), ivec2(0, 1), ivec2(1, 1), ivec2(-1, 1)};
    uvec2 cell = cell_at(pixel);
    if (!fill_holes)
        return cell;
    float gap = HOLE_DEPTH_PIXELS / focal, depth = uintBitsToFloat(cell.y);
    uint limit = cell.y == NOTHING ? NOTHING : floatBitsToUint(max(orthographic ? depth - gap : depth * (1.0 - gap), 0.0));
    for (int pair = 0; pair < 4; pair++) {
        uvec2 before = cell_at(pixel - OPPOSITES[pair]), after = cell_at(pixel + OPPOSITES[pair]);
        uvec2 farther = before.y > after.y ? before : after;
        if (farther.y < limit) {
            limit = farther.y;
            cell = farther;
        }
    }
    return cell;
}

float shadow_of(ivec2 neighbor, float depth, float slope) {
    uint other = filled_at(neighbor).y;
    return other == NOTHING ? 0.0 : clamp((depth - uintBitsToFloat(other)) * slope, 0.0, LIGHT_STEEPEST);
}

uint light(ivec2 pixel, uvec2 cell) {
    float depth = uintBitsToFloat(cell.y), slope = orthographic ? light_slope : light_slope / depth;
    ivec2 across = ivec2(light_radius, 0), down = ivec2(0, light_radius);
    float shadow = shadow_of(pixel - across, depth, slope) * LIGHT_FROM_LEFT + shadow_of(pixel + across, depth, slope) * LIGHT_FROM_RIGHT +
                   shadow_of(pixel - down, depth, slope) * LIGHT_FROM_ABOVE + shadow_of(pixel + down, depth, slope) * LIGHT_FROM_BELOW;
    uint brightness = uint(256.0 / (1.0 + shadow));
    return ((cell.x & 0xFF00FFu) * brightness >> 8 & 0xFF00FFu) | ((cell.x & 0xFF00u) * brightness >> 8 & 0xFF00u) | 0xFF000000u;
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, size)))
        return;
    uvec2 cell = filled_at(pixel);
    depths[pixel.y * size.x + pixel.x] = cell.y;
    pixels[pixel.y * size.x + pixel.x] = cell.y == NOTHING ? background : light_radius > 0 ? light(pixel, cell) : cell.x;
}
