// Points into a tile's keys, and keys into colours.
#include "render/cpu/tile.h"
#include "render/lanes.h"

typedef double f64x4 __attribute__((vector_size(32)));
typedef int64_t i64x4 __attribute__((vector_size(32)));
typedef float f32x4 __attribute__((vector_size(16)));

// What stays the same for all points of a batch.
typedef struct {
    projection onto;
    const int32_t *x, *y, *z;
    const uint8_t *shown; // NULL where all are
    int count;
    uint32_t first_id;
    float middle_x, middle_y, near;
    float left, top, right, bottom; // the part of the tile that lies in the picture
} batch_input;

typedef struct {
    f32x8 x, y, depth, shrink;
    i32x8 drawn;
} screen_points;

ALWAYS_INLINE screen_points project(const batch_input *batch, int first, bool orthographic) {
    eye_points eye = to_eye(&batch->onto, load_i32x8(batch->x + first), load_i32x8(batch->y + first),
                            load_i32x8(batch->z + first));
    screen_points out = {.depth = orthographic ? max_f32(eye.depth, all_f32(batch->near)) : eye.depth,
                         .shrink = orthographic ? all_f32(1) : 1 / eye.depth};
    out.x = eye.x * out.shrink + batch->middle_x;
    out.y = eye.y * out.shrink + batch->middle_y;
    out.drawn = orthographic ? (i32x8){0} - 1 : eye.depth > batch->near;
    if (batch->shown)
        out.drawn &= (((i32x8){0} + batch->shown[first / LANES]) & (i32x8){1, 2, 4, 8, 16, 32, 64, 128}) != 0;
    return out;
}

// The arithmetic runs for the whole batch first, so that the scattered stores are a tight loop of their own.
ALWAYS_INLINE void draw_pixels(tile *cells, const batch_input *batch, bool orthographic) {
    _Alignas(32) uint32_t places[BATCH_POINTS];
    _Alignas(32) uint64_t keys[BATCH_POINTS];
    int32_t origin = cells->top * TILE_STRIDE + cells->left;
    // Points that miss go to spare cells, one for each lane so that they do not wait for each other.
    i32x8 spare = LANE_INDICES + (TILE_CELLS - LANES + origin);
    i32x8 ids = (i32x8){0, 1, 2, 3, 4, 5, 6, 7} + (int32_t)batch->first_id;
    for (int first = 0; first < batch->count; first += LANES, ids += LANES) {
        screen_points points = project(batch, first, orthographic);
        i32x8 inside = points.drawn & (points.x >= batch->left) & (points.x < batch->right) &
                       (points.y >= batch->top) & (points.y < batch->bottom);
        f32x8 row = __builtin_convertvector(__builtin_convertvector(points.y, i32x8), f32x8) * TILE_STRIDE;
        i32x8 place = __builtin_convertvector(row, i32x8) + __builtin_convertvector(points.x, i32x8);
        place = select_i32(inside, place, spare) - origin;
        i32x8 depth = (i32x8)points.depth;
        store_x8(places + first, place);
        store_x8(keys + first, __builtin_shufflevector(ids, depth, 0, 8, 1, 9, 2, 10, 3, 11));
        store_x8(keys + first + LANES / 2, __builtin_shufflevector(ids, depth, 4, 12, 5, 13, 6, 14, 7, 15));
    }
    uint64_t *restrict nearest = cells->keys;
#pragma GCC unroll 4
    for (int i = 0; i < batch->count; i++) {
        uint64_t old = nearest[places[i]];
        nearest[places[i]] = keys[i] < old ? keys[i] : old;
    }
}

ALWAYS_INLINE void keep_nearer(uint64_t *keys, i64x4 covered, uint64_t key) {
    i64x4 old;
    memcpy(&old, keys, sizeof old);
    i64x4 offered = (i64x4){0} + (int64_t)key;
    i64x4 wins = covered & ((f64x4)offered < (f64x4)old);
    old = (wins & offered) | (~wins & old);
    memcpy(keys, &old, sizeof old);
}

// The pixels that a point covers, the far ends excluded, and the circle that rounds it off.
typedef struct {
    _Alignas(32) int32_t left[LANES], top[LANES], right[LANES], bottom[LANES];
    float x[LANES], y[LANES], radius_squared[LANES];
} splats;

ALWAYS_INLINE void draw_splat(tile *cells, const splats *all, int lane, uint64_t key) {
    int top = all->top[lane], bottom = all->bottom[lane], right = all->right[lane];
    float radius_squared = all->radius_squared[lane];
    for (int x = all->left[lane]; x < right; x += 4) {
        f32x4 columns = (f32x4){0, 1, 2, 3} + (float)x, across = columns + 0.5F - all->x[lane];
        f32x4 room = radius_squared - across * across;
        f64x4 wide_room = __builtin_convertvector(room, f64x4);
        i64x4 inside = __builtin_convertvector(columns < (float)right, i64x4);
        uint64_t *keys = cells->keys + (top - cells->top) * TILE_STRIDE + (x - cells->left);
        for (int y = top; y < bottom; y++, keys += TILE_STRIDE) {
            float down = (float)y + 0.5F - all->y[lane];
            keep_nearer(keys, inside & (wide_room >= (double)(down * down)), key);
        }
    }
}

// A point covers the pixels whose centres lie within it.
ALWAYS_INLINE i32x8 pixel_edge(f32x8 position, float low, float high) {
    return __builtin_convertvector(min_f32(max_f32(position + 0.5F, all_f32(low)), all_f32(high)), i32x8);
}

ALWAYS_INLINE void draw_splats(tile *cells, const batch_input *batch, const plan *drawn, float width,
                               bool orthographic) {
    for (int first = 0; first < batch->count; first += LANES) {
        screen_points points = project(batch, first, orthographic);
        f32x8 half =
            min_f32(max_f32(points.shrink * width, all_f32(drawn->narrowest)), all_f32(drawn->widest)) * 0.5F;
        i32x8 left = pixel_edge(points.x - half, batch->left, batch->right),
              right = pixel_edge(points.x + half, batch->left, batch->right);
        i32x8 top = pixel_edge(points.y - half, batch->top, batch->bottom),
              bottom = pixel_edge(points.y + half, batch->top, batch->bottom);
        unsigned lanes =
            lane_bits(points.drawn & (left < right) & (top < bottom) & (LANE_INDICES < batch->count - first));
        if (lanes == 0)
            continue;
        splats all;
        store_x8(all.left, left);
        store_x8(all.right, right);
        store_x8(all.top, top);
        store_x8(all.bottom, bottom);
        store_x8(all.x, (i32x8)points.x);
        store_x8(all.y, (i32x8)points.y);
        store_x8(all.radius_squared,
                 (i32x8)select_f32(half > POINT_SQUARE_PIXELS / 2, half * half, all_f32(INFINITY)));
        for (; lanes; lanes &= lanes - 1) {
            int lane = __builtin_ctz(lanes);
            draw_splat(cells, &all, lane,
                       (uint64_t)((u32x8)points.depth)[lane] << 32 |
                           (batch->first_id + (uint32_t)(first + lane)));
        }
    }
}

// Batches come from all over memory, too briefly for the processor to notice the pattern.
static void prefetch_batch(const plan *drawn, uint32_t index) {
    const planned_batch *batch = &drawn->batches[index];
    const block *points = plan_block(drawn, batch->block)->points;
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < batch->count; i += 16)
            __builtin_prefetch(block_axis(points, axis) + batch->first + i, 0, 2);
}

static void draw(tile *cells, const plan *drawn, const uint32_t *batches, size_t count) {
    const view *looking = &drawn->looking;
    for (int i = 0; i < (cells->bottom - cells->top) * TILE_STRIDE; i++)
        cells->keys[i] = EMPTY_KEY;
    batch_input input = {.middle_x = (float)looking->width / 2,
                         .middle_y = (float)looking->height / 2,
                         .near = looking->near,
                         .left = (float)MAX(cells->left, 0),
                         .top = (float)MAX(cells->top, 0),
                         .right = (float)MIN(cells->right, looking->width),
                         .bottom = (float)MIN(cells->bottom, looking->height)};
    for (size_t i = 0; i < count; i++) {
        const planned_batch *batch = &drawn->batches[batches[i]];
        const planned_block *planned = plan_block(drawn, batch->block);
        if (i + 1 < count)
            prefetch_batch(drawn, batches[i + 1]);
        input.onto = planned->onto;
        input.x = block_axis(planned->points, 0) + batch->first;
        input.y = block_axis(planned->points, 1) + batch->first;
        input.z = block_axis(planned->points, 2) + batch->first;
        input.shown = planned->filtered ? planned->points->shown + batch->first / LANES : NULL;
        input.count = batch->count;
        input.first_id = batches[i] * BATCH_POINTS;
        if (batch->widest > POINT_LEAST_PIXELS)
            draw_splats(cells, &input, drawn, batch->width, looking->orthographic);
        else if (looking->orthographic)
            draw_pixels(cells, &input, true);
        else
            draw_pixels(cells, &input, false);
    }
}

static void resolve(tile *cells, const plan *drawn) {
    const planned_block *blocks = plan_block(drawn, 0);
    int width = cells->right - cells->left;
    for (int row = 0; row < (cells->bottom - cells->top) * TILE_STRIDE; row += TILE_STRIDE) {
        for (int i = row; i < row + width; i++) {
            uint64_t key = cells->keys[i];
            uint32_t id = (uint32_t)key, depth = (uint32_t)(key >> 32);
            memcpy(&cells->depths[i], &depth, sizeof depth);
            if (key == EMPTY_KEY)
                continue;
            const planned_batch *batch = &drawn->batches[id / BATCH_POINTS];
            const planned_block *planned = &blocks[batch->block];
            cells->colors[i] =
                paint_point(&planned->paint, planned->points, batch->first + id % BATCH_POINTS);
        }
    }
}

const raster_kernels SIMD_NAME(raster_kernel_table) = {draw, resolve};
