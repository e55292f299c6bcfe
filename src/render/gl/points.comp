// One work group draws a few batches, as cpu/raster.c does. A pixel keeps the least of depth above colour.
// With WIDE_ATOMICS that is one atomic operation. Without, the batch is drawn twice: for depths, and then
// for the colours of the points that won.

#ifdef WIDE_ATOMICS
layout(std430, binding = 0) restrict buffer Cells { uint64_t cells[]; };
#else
layout(std430, binding = 0) restrict buffer Cells { uvec2 cells[]; }; // colour, depth
layout(location = 7) uniform bool depths_only;
#endif

struct Batch { int x[BATCH_POINTS], y[BATCH_POINTS], z[BATCH_POINTS]; uint colors[BATCH_POINTS]; };
struct Projection { vec4 rows[3]; ivec4 base; };
struct Item { uint place, count, block; float width; };

layout(std430, binding = 1) restrict readonly buffer Page { Batch batches[]; };
layout(std430, binding = 2) restrict readonly buffer Projections { Projection projections[]; };
layout(std430, binding = 3) restrict readonly buffer Items { Item items[]; };

layout(location = 0) uniform ivec2 size;
layout(location = 1) uniform bool orthographic;
layout(location = 2) uniform float near;
layout(location = 3) uniform vec2 width_limits;
layout(location = 4) uniform uint first_item;

layout(local_size_x = 256) in;

// Most points lose, and a plain read is far cheaper than an atomic operation.
void offer(ivec2 pixel, uint depth, uint color) {
    int cell = pixel.y * size.x + pixel.x;
#ifdef WIDE_ATOMICS
    uint64_t key = packUint2x32(uvec2(color, depth));
    if (key < cells[cell])
        atomicMin(cells[cell], key);
#else
    if (!depths_only) {
        if (depth == cells[cell].y)
            atomicMin(cells[cell].x, color);
    } else if (depth < cells[cell].y && depth < atomicMin(cells[cell].y, depth)) {
        cells[cell].x = 0xFFFFFFFFu;
    }
#endif
}

float along(vec4 row, vec3 offset) {
    precise float sum = (offset.x * row.x + offset.y * row.y) + (offset.z * row.z + row.w);
    return sum;
}

void draw_splat(vec2 middle, float width, uint depth, uint color) {
    float half_width = width * 0.5;
    ivec2 first = ivec2(clamp(middle - half_width + 0.5, vec2(0), vec2(size)));
    ivec2 end = ivec2(clamp(middle + half_width + 0.5, vec2(0), vec2(size)));
    for (int y = first.y; y < end.y; y++) {
        for (int x = first.x; x < end.x; x++) {
            vec2 apart = vec2(x, y) + 0.5 - middle;
            if (width <= POINT_SQUARE_PIXELS || half_width * half_width - apart.x * apart.x >= apart.y * apart.y)
                offer(ivec2(x, y), depth, color);
        }
    }
}

void main() {
    Item item = items[first_item + gl_WorkGroupID.x];
    Projection onto = projections[item.block];
    for (uint point = gl_LocalInvocationID.x; point < item.count; point += gl_WorkGroupSize.x) {
        uint batch = item.place + point / BATCH_POINTS, i = point % BATCH_POINTS;
        uint color = batches[batch].colors[i];
        vec3 offset = vec3(ivec3(batches[batch].x[i], batches[batch].y[i], batches[batch].z[i]) - onto.base.xyz);
        float depth = along(onto.rows[2], offset);
        if (color == 0u || (!orthographic && depth <= near))
            continue;
        depth = max(depth, near);
        float shrink = orthographic ? 1.0 : 1.0 / depth;
        precise vec2 middle = vec2(along(onto.rows[0], offset), along(onto.rows[1], offset)) * shrink + vec2(size) * 0.5;
        float width = orthographic ? item.width : item.width / depth;
        width = clamp(width > POINT_GROWS_FROM ? width : 0.0, width_limits.x, width_limits.y);
        if (width > POINT_LEAST_PIXELS)
            draw_splat(middle, width, floatBitsToUint(depth), color);
        else if (all(greaterThanEqual(middle, vec2(0))) && all(lessThan(middle, vec2(size))))
            offer(ivec2(middle), floatBitsToUint(depth), color);
    }
}
