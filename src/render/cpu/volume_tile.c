// A tile's rays, in packets of four by two pixels, which stay close together in a volume.
#include "render/cpu/ray_lanes.h"
#include "render/cpu/surface_tile.h"

enum { PACKET_WIDTH = 4, PACKET_HEIGHT = 2, BEAM_SIDE = 4 };
#define PACKET_COLUMNS (LANE_INDICES & (PACKET_WIDTH - 1))
#define PACKET_ROWS (LANE_INDICES >> 2)

static ray_results trace_packet(const plan *drawn, f32x8 x, f32x8 y, f32x8 near, f32x8 far) {
    const view *looking = &drawn->looking;
    float spread = looking->orthographic ? 0 : 1 / (float)looking->focal;
    f32x8 across = (x - (float)looking->width / 2) * spread, down = (y - (float)looking->height / 2) * spread,
          stretch = sqrt_f32(across * across + down * down + 1);
    ray_packet rays = {x, y, stretch, max_f32(near, all_f32(looking->near)) * stretch, far * stretch};
    ray_results results = {.distance = all_f32(INFINITY)};
    if (drawn->volumes.slices) {
        SIMD_NAME(cut_slices)(&drawn->volumes, &rays, &results);
    } else {
        SIMD_NAME(march_through)(&drawn->volumes, &rays, &results);
        SIMD_NAME(find_maxima)(&drawn->volumes, &rays, &results);
    }
    results.distance /= stretch;
    return results;
}

ALWAYS_INLINE i32x8 trace_colors(const plan *drawn, f32x8 x, f32x8 y, f32x8 near, f32x8 far) {
    return lane_bits(near < far) ? pack(trace_packet(drawn, x, y, near, far).color, all_f32(1), all_f32(1))
                                 : (i32x8){0};
}

ALWAYS_INLINE f32x8 load_packet(const void *plane, int cell) {
    f32x4 rows[PACKET_HEIGHT];
    memcpy(&rows[0], (const float *)plane + cell, sizeof *rows);
    memcpy(&rows[1], (const float *)plane + cell + SURFACE_TILE_WIDTH, sizeof *rows);
    return join_halves(rows[0], rows[1]);
}

ALWAYS_INLINE void store_packet(uint32_t *plane, int cell, i32x8 values) {
    memcpy(plane + cell, &values, sizeof values / 2);
    memcpy(plane + cell + SURFACE_TILE_WIDTH, (const char *)&values + sizeof values / 2, sizeof values / 2);
}

ALWAYS_INLINE bool nearly_equal(f32x8 a, f32x8 b, float tolerance) {
    return lane_bits((a == b) | (max_f32(a - b, b - a) < tolerance)) == 0xFF;
}

// A pixel's samples share a ray, so they differ only where they end at different depths.
// How deep the rays within BEAM_SIDE / 2 pixels of each of these are sure to meet nothing of a volume.
static f32x8 clear_depths(const planned_volume *planned, f32x8 x, f32x8 y) {
    enum { MOST_JUMPS = 24 };
    const voxel_field *voxels = planned->voxels;
    const ray_frame *frame = &planned->rule.rays;
    f32x8 origin[3], direction[3], speed = {0}, depth = {0};
    float width = 0, widening = 0;
    aim_rays(frame, &(ray_packet){x, y, .stretch = all_f32(1)}, origin, direction);
    for (int axis = 0; axis < 3; axis++) {
        width =
            fmaxf(width, (fabsf(frame->origins[1][axis]) + fabsf(frame->origins[2][axis])) * BEAM_SIDE / 2);
        widening = fmaxf(widening, (fabsf(frame->directions[1][axis]) + fabsf(frame->directions[2][axis])) *
                                       BEAM_SIDE / 2);
        speed = max_f32(speed, max_f32(direction[axis], -direction[axis]));
    }
    const f32x8 pace = 0.999F / (speed + widening);
    for (int jump = 0; jump < MOST_JUMPS; jump++) {
        f32x8 outside = {0};
        i32x8 brick = {0};
        for (int axis = 2; axis >= 0; axis--) {
            f32x8 position = origin[axis] + direction[axis] * depth,
                  inside = clamp_f32(position, 0.5F, (float)voxels->grid->dims[axis] + 0.5F);
            outside = max_f32(outside, max_f32(position - inside, inside - position));
            brick = brick * voxels->bricks[axis] + (to_i32(inside) >> voxels->brick_shift);
        }
        f32x8 free = to_f32(((i32x8)gather_at(planned->tables->distances, brick) & 255) - 1) *
                     (float)(1 << voxels->brick_shift),
              room = max_f32(max_f32(free, outside) - (width + widening * depth), all_f32(0));
        depth += room * pace;
        if (!lane_bits((room > 2) & (depth < planned->farthest)))
            break;
    }
    return select_f32(depth < planned->farthest, depth, all_f32(INFINITY));
}

static void trace_pixels(surface_tile *cells, int x, int y, float clear_depth) {
    const float tolerance = cells->drawn->volumes.step / 2;
    const int first = (y - cells->top) * SURFACE_TILE_WIDTH + x - cells->left;
    for (int cell = first; cell < cells->samples * PLANE_CELLS; cell += PLANE_CELLS) {
        f32x8 near = load_packet(cells->reached, cell), far = load_packet(cells->limits, cell);
        bool known = cell > first && nearly_equal(near, load_packet(cells->reached, first), tolerance) &&
                     nearly_equal(far, load_packet(cells->limits, first), tolerance);
        store_packet(cells->mist, cell,
                     known ? (i32x8)load_packet(cells->mist, first)
                           : trace_colors(cells->drawn, to_f32(PACKET_COLUMNS + x) + 0.5F,
                                          to_f32(PACKET_ROWS + y) + 0.5F, max_f32(near, all_f32(clear_depth)),
                                          far));
    }
}

// A packet of beams goes ahead through the empty space, each for a square of pixels.
static void trace_block(surface_tile *cells, int left, int top) {
    const volume_plan *volumes = &cells->drawn->volumes;
    f32x8 depths = all_f32(volumes->slices ? 0 : INFINITY);
    for (size_t i = 0; !volumes->slices && i < volumes->count; i++)
        depths = min_f32(depths, clear_depths(&volumes->volumes[i],
                                              to_f32(PACKET_COLUMNS * BEAM_SIDE + left + BEAM_SIDE / 2),
                                              to_f32(PACKET_ROWS * BEAM_SIDE + top + BEAM_SIDE / 2)));
    for (int y = top; y < MIN(top + BEAM_SIDE * PACKET_HEIGHT, cells->bottom); y += PACKET_HEIGHT)
        for (int x = left; x < MIN(left + BEAM_SIDE * PACKET_WIDTH, cells->right); x += PACKET_WIDTH)
            trace_pixels(cells, x, y, depths[(y - top) / BEAM_SIDE * PACKET_WIDTH + (x - left) / BEAM_SIDE]);
}

// Down narrow strips, so that the voxels of one block are still in the cache for the next.
static void trace_all(surface_tile *cells) {
    for (int left = cells->left; left < cells->right; left += BEAM_SIDE * PACKET_WIDTH)
        for (int top = cells->top; top < cells->bottom; top += BEAM_SIDE * PACKET_HEIGHT)
            trace_block(cells, left, top);
}

// A preview has rays at the corners of squares of pixels, and blends between them.
static void trace_few(surface_tile *cells, int spacing) {
    const int columns = (cells->right - cells->left + spacing - 1) / spacing + 1,
              rows = (cells->bottom - cells->top + spacing - 1) / spacing + 1;
    uint32_t *corners = cells->mist + PLANE_CELLS;
    for (int row = 0; row < rows; row += PACKET_HEIGHT) {
        for (int column = 0; column < columns; column += PACKET_WIDTH) {
            i32x8 x = (PACKET_COLUMNS + column) * spacing, y = (PACKET_ROWS + row) * spacing;
            i32x8 nearest = to_i32(min_f32(to_f32(y), all_f32((float)(cells->bottom - cells->top - 1)))) *
                                SURFACE_TILE_WIDTH +
                            to_i32(min_f32(to_f32(x), all_f32((float)(cells->right - cells->left - 1))));
            store_packet(corners, row * SURFACE_TILE_WIDTH + column,
                         trace_colors(cells->drawn, to_f32(x + cells->left) + 0.5F,
                                      to_f32(y + cells->top) + 0.5F,
                                      (f32x8)gather_at(cells->reached, nearest << 2),
                                      (f32x8)gather_at(cells->limits, nearest << 2)));
        }
    }
    uint32_t *widened = corners + PLANE_CELLS;
    for (int x = 0; x < SURFACE_TILE_WIDTH; x += LANES) {
        i32x8 fine = to_i32(to_f32(LANE_INDICES + x) * (256.0F / (float)spacing) + 0.5F);
        for (int row = 0; row < rows * SURFACE_TILE_WIDTH; row += SURFACE_TILE_WIDTH)
            store_x8(widened + row + x,
                     (i32x8)mix_pixels(gather_u32(corners + row, fine >> 8),
                                       gather_u32(corners + row + 1, fine >> 8), (u32x8)fine & 255));
    }
    for (int y = 0; y < cells->bottom - cells->top; y++) {
        const uint32_t *above = widened + (ptrdiff_t)(y / spacing) * SURFACE_TILE_WIDTH;
        for (int x = 0; x < SURFACE_TILE_WIDTH; x += LANES)
            store_x8(cells->mist + (y * SURFACE_TILE_WIDTH + x),
                     (i32x8)mix_pixels((u32x8)load_i32x8(above + x),
                                       (u32x8)load_i32x8(above + SURFACE_TILE_WIDTH + x),
                                       (u32x8){0} + (uint32_t)(y % spacing * 256 / spacing)));
    }
}

static void trace(surface_tile *cells) {
    if (cells->drawn->volumes.ray_spacing > 1 && cells->samples == 1)
        trace_few(cells, cells->drawn->volumes.ray_spacing);
    else
        trace_all(cells);
}

static float find_depth(const plan *drawn, int x, int y, float farthest) {
    return trace_packet(drawn, all_f32((float)x + 0.5F), all_f32((float)y + 0.5F), all_f32(0),
                        all_f32(farthest))
        .distance[0];
}

const volume_kernels SIMD_NAME(volume_kernel_table) = {trace, find_depth};
