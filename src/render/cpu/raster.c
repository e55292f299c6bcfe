// Points into a tile's keys, and keys into colours.
#include "render/cpu/tile.h"
#include "render/lanes.h"

typedef double f64x4 __attribute__((vector_size(32)));
typedef int64_t i64x4 __attribute__((vector_size(32)));

// The part of the tile that lies in the picture.
typedef struct {
    float left, top, right, bottom;
} window;

// A batch on its way through the stages. Each is a short loop over all its points, because in one long
// loop the processor would spend most of its time waiting for the division.
typedef struct {
    _Alignas(32) float x[BATCH_POINTS], y[BATCH_POINTS], depths[BATCH_POINTS];
    int32_t left[BATCH_POINTS], top[BATCH_POINTS], right[BATCH_POINTS], bottom[BATCH_POINTS];
    float radii_squared[BATCH_POINTS];
    uint32_t places[BATCH_POINTS];
    uint64_t keys[BATCH_POINTS];
    const int32_t *upcoming[3]; // the next batch's columns
    int count;                  // rounded up to whole vectors, with points that are not drawn
} batch_points;

// Batches come from all over memory, too briefly for the processor to notice the pattern. Three of the
// stages each ask for one column of the next, so that the requests are spread out.
ALWAYS_INLINE void prefetch_upcoming(const batch_points *points, int axis, size_t index) {
    __builtin_prefetch((const void *)((uintptr_t)points->upcoming[axis] + index * sizeof(int32_t)), 0, 2);
}

// Where points that are not drawn are put.
static const float OFF_SCREEN = -1e6F;

ALWAYS_INLINE void project(batch_points *restrict out, const planned_block *planned,
                           const planned_batch *batch, const view *looking, bool orthographic) {
    const projection onto = planned->onto;
    const int32_t *x = block_axis(planned->points, 0) + batch->first,
                  *y = block_axis(planned->points, 1) + batch->first,
                  *z = block_axis(planned->points, 2) + batch->first;
    const float middle_x = (float)looking->width / 2, middle_y = (float)looking->height / 2,
                near = looking->near;
    const int count = out->count = (batch->count + LANES - 1) / LANES * LANES;
    for (int i = 0; i < count; i += LANES) {
        prefetch_upcoming(out, 0, (size_t)i);
        eye_points eye = to_eye(&onto, load_i32x8(x + i), load_i32x8(y + i), load_i32x8(z + i));
        store_x8(out->x + i, (i32x8)eye.x);
        store_x8(out->y + i, (i32x8)eye.y);
        store_x8(out->depths + i, (i32x8)(orthographic ? max_f32(eye.depth, all_f32(near)) : eye.depth));
    }
    for (int i = 0; i < count; i += LANES) {
        prefetch_upcoming(out, 1, (size_t)i);
        f32x8 shrink = orthographic ? all_f32(1) : 1 / load_f32x8(out->depths + i);
        store_x8(out->x + i, (i32x8)(load_f32x8(out->x + i) * shrink + middle_x));
        store_x8(out->y + i, (i32x8)(load_f32x8(out->y + i) * shrink + middle_y));
    }
}

static void leave_out_hidden(batch_points *restrict points, const planned_block *planned,
                             const planned_batch *batch, const view *looking) {
    for (int i = batch->count; i < points->count; i++)
        points->x[i] = OFF_SCREEN;
    if (!planned->filtered && !batch->reaches_eye)
        return;
    const uint8_t *shown = planned->points->shown + batch->first / LANES;
    for (int i = 0; i < points->count; i += LANES) {
        i32x8 drawn = lanes_of_bits(planned->filtered ? shown[i / LANES] : 255);
        if (!looking->orthographic)
            drawn &= load_f32x8(points->depths + i) > looking->near;
        store_x8(points->x + i, (i32x8)select_f32(drawn, load_f32x8(points->x + i), all_f32(OFF_SCREEN)));
    }
}

static void make_keys(batch_points *restrict points, uint32_t first_id) {
    i32x8 ids = (i32x8)((u32x8){0, 1, 4, 5, 2, 3, 6, 7} + first_id);
    for (int i = 0; i < points->count; i += LANES, ids = (i32x8)((u32x8)ids + LANES)) {
        i32x8 depths = load_i32x8(points->depths + i);
        depths = (i32x8)__builtin_shufflevector((i64x4)depths, (i64x4)depths, 0, 2, 1, 3);
        store_x8(points->keys + i, __builtin_shufflevector(ids, depths, 0, 8, 1, 9, 4, 12, 5, 13));
        store_x8(points->keys + i + LANES / 2,
                 __builtin_shufflevector(ids, depths, 2, 10, 3, 11, 6, 14, 7, 15));
    }
}

// Points that miss go to spare cells, one for each lane so that they do not wait for each other.
ALWAYS_INLINE void set_places(uint32_t *places, const tile *cells, i32x8 x, i32x8 y, i32x8 hits) {
    u32x8 place = (u32x8)y * TILE_STRIDE + (u32x8)x - (uint32_t)(cells->top * TILE_STRIDE + cells->left);
    store_x8(places, select_i32(hits, (i32x8)place, LANE_INDICES + (TILE_CELLS - LANES)));
}

// Neighbours in a batch often share a pixel, and would wait for each other. So the batch is walked in
// several places at once.
enum { WALKS = 8 };

static void keep_nearest(tile *cells, const batch_points *points) {
    uint64_t *restrict nearest = cells->keys;
    size_t length = (size_t)points->count / WALKS;
    for (size_t step = 0; step < length; step++) {
        prefetch_upcoming(points, 2, step * WALKS);
#pragma GCC unroll 8
        for (size_t walk = 0; walk < WALKS; walk++) {
            size_t i = step + walk * (LIKELY(length == BATCH_POINTS / WALKS) ? BATCH_POINTS / WALKS : length);
            // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.ArraySubscript): vector stores set them
            uint64_t old = nearest[points->places[i]];
            nearest[points->places[i]] = points->keys[i] < old ? points->keys[i] : old;
        }
    }
}

static void draw_pixels(tile *cells, batch_points *restrict points, const window *area) {
    const window inside = *area;
    for (int i = 0; i < points->count; i += LANES) {
        f32x8 x = load_f32x8(points->x + i), y = load_f32x8(points->y + i);
        set_places(points->places + i, cells, __builtin_convertvector(x, i32x8),
                   __builtin_convertvector(y, i32x8),
                   (x >= inside.left) & (x < inside.right) & (y >= inside.top) & (y < inside.bottom));
    }
    keep_nearest(cells, points);
}

// A point covers the pixels whose centres lie within it.
ALWAYS_INLINE i32x8 pixel_edge(f32x8 position, float low, float high) {
    return __builtin_convertvector(min_f32(max_f32(position + 0.5F, all_f32(low)), all_f32(high)), i32x8);
}

// Finds the pixels that each point covers, the far ends excluded, and the circle that rounds it off.
static void measure_splats(batch_points *restrict points, const plan *drawn, float width,
                           const window *area) {
    const window inside = *area;
    for (int i = 0; i < points->count; i += LANES) {
        f32x8 x = load_f32x8(points->x + i), y = load_f32x8(points->y + i);
        f32x8 wide = drawn->looking.orthographic ? all_f32(width) : width / load_f32x8(points->depths + i);
        f32x8 half = select_f32(wide > POINT_GROWS_FROM, min_f32(wide, all_f32(drawn->widest)), all_f32(0));
        half = max_f32(half, all_f32(drawn->narrowest)) * 0.5F;
        store_x8(points->left + i, pixel_edge(x - half, inside.left, inside.right));
        store_x8(points->right + i, pixel_edge(x + half, inside.left, inside.right));
        store_x8(points->top + i, pixel_edge(y - half, inside.top, inside.bottom));
        store_x8(points->bottom + i, pixel_edge(y + half, inside.top, inside.bottom));
        store_x8(points->radii_squared + i,
                 (i32x8)select_f32(half > POINT_SQUARE_PIXELS / 2, half * half, all_f32(INFINITY)));
    }
}

// Small squares are drawn like single pixels, once for each of their own.
static void draw_squares(tile *cells, batch_points *restrict points, int side) {
    for (int down = 0; down < side; down++) {
        for (int across = 0; across < side; across++) {
            for (int i = 0; i < points->count; i += LANES) {
                i32x8 x = load_i32x8(points->left + i) + across, y = load_i32x8(points->top + i) + down;
                set_places(points->places + i, cells, x, y,
                           (x < load_i32x8(points->right + i)) & (y < load_i32x8(points->bottom + i)));
            }
            keep_nearest(cells, points);
        }
    }
}

ALWAYS_INLINE void draw_disc(tile *cells, const batch_points *points, int i) {
    int top = points->top[i], bottom = points->bottom[i], right = points->right[i];
    i64x4 key = (i64x4){0} + (int64_t)points->keys[i];
    for (int x = points->left[i]; x < right; x += 4) {
        f32x4 columns = (f32x4){0, 1, 2, 3} + (float)x, across = columns + 0.5F - points->x[i];
        f64x4 room = __builtin_convertvector(points->radii_squared[i] - across * across, f64x4);
        i64x4 inside = __builtin_convertvector(columns < (float)right, i64x4);
        uint64_t *keys = &cells->keys[(top - cells->top) * TILE_STRIDE + (x - cells->left)];
        for (int y = top; y < bottom; y++, keys += TILE_STRIDE) {
            float down = (float)y + 0.5F - points->y[i];
            i64x4 old;
            memcpy(&old, keys, sizeof old);
            i64x4 wins = inside & (room >= (double)(down * down)) & ((f64x4)key < (f64x4)old);
            old = (wins & key) | (~wins & old);
            memcpy(keys, &old, sizeof old);
        }
    }
}

static void draw_discs(tile *cells, const batch_points *points) {
    int length = points->count / WALKS;
    for (int step = 0; step < length; step++)
        for (int i = step; i < points->count; i += length)
            draw_disc(cells, points, i);
}

static void draw(tile *cells, const plan *drawn, const uint32_t *batches, size_t count) {
    const view *looking = &drawn->looking;
    for (int i = 0; i < (cells->bottom - cells->top) * TILE_STRIDE; i++)
        cells->keys[i] = EMPTY_KEY;
    window area = {(float)MAX(cells->left, 0), (float)MAX(cells->top, 0),
                   (float)MIN(cells->right, looking->width), (float)MIN(cells->bottom, looking->height)};
    batch_points points;
    for (size_t i = 0; i < count; i++) {
        const planned_batch *batch = &drawn->batches[batches[i]];
        const planned_block *planned = plan_block(drawn, batch->block);
        const planned_batch *next = &drawn->batches[batches[MIN(i + 1, count - 1)]];
        for (int axis = 0; axis < 3; axis++)
            points.upcoming[axis] = block_axis(plan_block(drawn, next->block)->points, axis) + next->first;
        if (looking->orthographic)
            project(&points, planned, batch, looking, true);
        else
            project(&points, planned, batch, looking, false);
        leave_out_hidden(&points, planned, batch, looking);
        make_keys(&points, batches[i] * BATCH_POINTS);
        if (batch->widest <= POINT_LEAST_PIXELS) {
            draw_pixels(cells, &points, &area);
            continue;
        }
        measure_splats(&points, drawn, batch->width, &area);
        if (batch->widest <= POINT_SQUARE_PIXELS)
            draw_squares(cells, &points, (int)ceilf(batch->widest));
        else
            draw_discs(cells, &points);
    }
}

typedef struct {
    const planned_block *planned;
    uint32_t index, cell;
} winner;

// Finds the points that a row shows, and asks for their values, most of which have left the cache again.
static size_t find_winners(tile *cells, const plan *drawn, int row, winner *winners) {
    size_t count = 0;
    for (uint32_t cell = (uint32_t)row * TILE_STRIDE, end = cell + (uint32_t)(cells->right - cells->left);
         cell < end; cell++) {
        uint64_t key = cells->keys[cell];
        uint32_t depth = (uint32_t)(key >> 32);
        memcpy(&cells->depths[cell], &depth, sizeof depth);
        winners[count] = (winner){.index = (uint32_t)key, .cell = cell};
        count += key != EMPTY_KEY;
    }
    for (winner *point = winners; point < winners + count; point++) {
        const planned_batch *batch = &drawn->batches[point->index / BATCH_POINTS];
        point->planned = plan_block(drawn, batch->block);
        point->index = batch->first + point->index % BATCH_POINTS;
        prefetch_paint(&point->planned->paint, point->planned->points, point->index);
    }
    return count;
}

static void resolve(tile *cells, const plan *drawn) {
    winner winners[TILE_STRIDE];
    for (int row = 0; row < cells->bottom - cells->top; row++) {
        size_t count = find_winners(cells, drawn, row, winners);
        for (const winner *point = winners; point < winners + count; point++)
            cells->colors[point->cell] =
                paint_point(&point->planned->paint, point->planned->points, point->index);
    }
}

const raster_kernels SIMD_NAME(raster_kernel_table) = {draw, resolve};
