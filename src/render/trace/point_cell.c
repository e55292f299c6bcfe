#include "render/trace/point_cell.h"

#include "data/point_split.h"
#include "render/lanes.h"

// Rounding to a leaf's steps must not show, so a leaf is no more than this many radii long.
static const float LONGEST_LEAF = 4096;

typedef struct {
    split_columns all; // the fourth holds a colour, with the thinning in place of its alpha
    const cell_surroundings *around;
    tree_store *store;
} cell_points;

static size_t gather_batch(const cell_points *out, size_t count, const point_cell *cell,
                           const placed_block *placed, uint32_t batch) {
    const planned_block *planned = placed->planned;
    const block *points = planned->points;
    const size_t before = count;
    const uint32_t end = MIN((batch + 1) * BATCH_POINTS, planned->count);
    for (uint32_t i = batch * BATCH_POINTS; i < end; i += LANES) {
        const eye_points at =
            to_eye(&placed->onto, load_i32x8(block_axis(points, 0) + i),
                   load_i32x8(block_axis(points, 1) + i), load_i32x8(block_axis(points, 2) + i));
        const i32x8 indices = LANE_INDICES + (int32_t)i,
                    values[COLUMNS] = {(i32x8)at.x, (i32x8)at.y, (i32x8)at.depth, indices};
        i32x8 inside = indices < (int32_t)end;
        for (int axis = 0; axis < 3; axis++)
            inside &= ((f32x8)values[axis] >= (float)cell->space.min[axis]) &
                      ((f32x8)values[axis] < (float)cell->space.max[axis]);
        const unsigned bits = lane_bits(inside) & (planned->filtered ? points->shown[i / 8] : 255);
        for (int column = 0; column < COLUMNS; column++)
            store_packed(out->all.columns[column] + count, values[column], packing_of(bits));
        count += (size_t)__builtin_popcount(bits);
    }
    for (uint32_t *color = (uint32_t *)out->all.columns[3] + before;
         color < (uint32_t *)out->all.columns[3] + count; color++)
        *color = (paint_point(&planned->paint, points, *color) & 0xFFFFFF) | placed->thinning << 24;
    return count;
}

static float choose_radius(const cell_points *points, const stretch *part) {
    const cell_surroundings *around = points->around;
    const uint32_t *colors = (const uint32_t *)points->all.columns[3] + part->first;
    uint32_t thinning = 0;
    for (size_t i = 0; i < part->count; i++)
        thinning = MAX(thinning, colors[i] >> 24);
    const float growth = thinning ? exp2f((float)thinning / (2 * THINNING_STEPS)) : 1;
    const vec middle = (part->min + part->max) / 2;
    double position[3];
    affine_apply(&around->to_survey, (double[3]){middle[0], middle[1], middle[2]}, position);
    return radius_for(around, around->options->radius > 0 ? 0 : survey_area(around->overview, position)) *
           growth;
}

static bough make_leaf(const cell_points *points, const stretch *part, float radius) {
    const size_t count = part->count;
    point_leaf *leaf = tree_store_leaf(points->store, sizeof *leaf + count * 3 * (sizeof(uint16_t) + 1));
    if (!leaf)
        return (bough){0};
    const float step = MAX(largest(part->max - part->min) / UINT16_MAX, 1e-30F), steps = 1 / step;
    const vec lowered = {0, 0, radius - points->around->usual_radius};
    *leaf =
        (point_leaf){{part->min[0], part->min[1], part->min[2] - lowered[2]}, step, radius, (uint32_t)count};
    for (size_t axis = 0; axis < 3; axis++) {
        const float *values = points->all.columns[axis] + part->first, low = part->min[axis];
        for (size_t i = 0; i < count; i++)
            leaf->coordinates[axis * count + i] = (uint16_t)((values[i] - low) * steps + 0.5F);
    }
    uint8_t *colors = (uint8_t *)(leaf->coordinates + 3 * count);
    for (size_t i = 0; i < count; i++)
        memcpy(colors + 3 * i, points->all.columns[3] + part->first + i, 3);
    return bough_of_leaf((uintptr_t)leaf, part->min - lowered - (radius + step),
                         part->max - lowered + (radius + step));
}

static void split(const cell_points *points, stretch whole, int depth, bough *out) {
    const float side = largest(whole.max - whole.min);
    // Of points in one place, only one can be seen.
    whole.count = side > 0 ? whole.count : 1;
    if (whole.count <= MOST_LEAF_POINTS) {
        const float radius = choose_radius(points, &whole);
        if (side <= LONGEST_LEAF * radius) {
            *out = make_leaf(points, &whole, radius);
            return;
        }
    }
    stretch halves[2];
    bough second;
    halve(&points->all, &whole, depth, halves);
    split(points, halves[0], depth + 1, out);
    split(points, halves[1], depth + 1, &second);
    bough_join(out, &second, points->store);
}

static void build(point_cell *cell, const cell_surroundings *around, arena *scratch, tree_store *store) {
    const size_t room = split_room((size_t)cell->batches->len * BATCH_POINTS);
    cell_points points = {.around = around, .store = store};
    arena_reset(scratch);
    float *memory = arena_take(scratch, 2 * room * COLUMNS * sizeof *memory);
    store->failed |= !memory;
    if (!memory)
        return;
    lay_out_columns(points.all.columns, memory, room);
    lay_out_columns(points.all.spare, memory + COLUMNS * room, room);
    for (size_t i = 0; i < cell->batches->len; i++) {
        const batch_place *place = &g_array_index(cell->batches, batch_place, i);
        placed_block *placed = &around->blocks[place->block];
        cell->points = gather_batch(&points, cell->points, cell, placed, place->batch);
        if (--placed->batches_left == 0)
            g_clear_pointer(&placed->planned->points, block_release);
    }
    if (cell->points > 0)
        split(&points, measure(&points.all, 0, cell->points), 0, &cell->built);
}

const cell_kernels SIMD_NAME(cell_kernel_table) = {build};
