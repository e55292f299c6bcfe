#include "data/block.h"

#include "base/bulk.h"
#include "data/column_kernels.h"
#include "data/curve_order.h"

#include <stdlib.h>
#include <string.h>

enum { LEVELS = 17, LINE = 64 };

void integer_box_join(integer_box *bounds, const integer_box *other) {
    for (int axis = 0; axis < 3; axis++) {
        bounds->min[axis] = MIN(bounds->min[axis], other->min[axis]);
        bounds->max[axis] = MAX(bounds->max[axis], other->max[axis]);
    }
}

integer_box run_bounds(const point_run *run) {
    integer_box bounds;
    for (int axis = 0; axis < 3; axis++)
        SIMD_CHOOSE(column_kernel_table)
            ->integer_bounds(run->columns[axis], run->count, &bounds.min[axis], &bounds.max[axis]);
    return bounds;
}

box scaled_bounds(const schema *layout, const integer_box *bounds) {
    box scaled;
    for (int axis = 0; axis < 3; axis++) {
        // As other programs compute it, so that they find no point outside.
        const field *stored = &layout->fields[axis];
        double a = bounds->min[axis] * stored->scale + stored->offset,
               b = bounds->max[axis] * stored->scale + stored->offset;
        scaled.min[axis] = fmin(a, b);
        scaled.max[axis] = fmax(a, b);
    }
    return scaled;
}

// How many of `total` points are in the levels that together hold one in 2^halvings.
static uint32_t points_after(uint32_t total, int halvings) {
    return (total + (1U << halvings) - 1) >> halvings;
}

uint32_t level_end(uint32_t total, double points) {
    int halvings = 0;
    while (halvings + 1 < LEVELS && points_after(total, halvings + 1) >= points)
        halvings++;
    return points_after(total, halvings);
}

uint32_t level_start(uint32_t total, uint32_t index) {
    int halvings = 1;
    while (halvings < LEVELS && points_after(total, halvings) > index)
        halvings++;
    return halvings < LEVELS ? points_after(total, halvings) : 0;
}

// Hands out the next piece of a block's memory. With no memory it only measures.
static void *next_piece(uint8_t *memory, size_t *used, size_t bytes) {
    void *piece = memory ? memory + *used : NULL;
    *used += (bytes + LINE - 1) / LINE * LINE;
    return piece;
}

static size_t lay_out(block *points, const schema *layout, const column_set *kept, uint32_t count) {
    uint8_t *memory = (uint8_t *)points;
    size_t used = 0, padded = ((size_t)count + 15) / 16 * 16;
    next_piece(memory, &used, sizeof *points + layout->column_count * sizeof(void *));
    block pieces = {.references = 1, .layout = layout, .count = count};
    pieces.batches = next_piece(memory, &used, batch_count(count) * sizeof *pieces.batches);
    pieces.batch_areas = next_piece(memory, &used, batch_count(count) * sizeof *pieces.batch_areas);
    pieces.shown = next_piece(memory, &used, padded / 8);
    pieces.order = next_piece(memory, &used, count * sizeof *pieces.order);
    if (points)
        memcpy(points, &pieces, sizeof pieces);
    for (size_t i = 0; i < layout->column_count; i++) {
        size_t size = layout->columns[i].size;
        uint8_t *column = column_set_has(kept, i) ? next_piece(memory, &used, padded * size) : NULL;
        if (column)
            memset(column + count * size, 0, (padded - count) * size);
        if (points)
            points->columns[i] = column;
    }
    return used;
}

size_t block_bytes(const schema *layout, const column_set *kept, uint32_t count) {
    return lay_out(NULL, layout, kept, count);
}

block *block_allocate(const schema *layout, const column_set *kept, uint32_t count, uint32_t total,
                      uint64_t first_record) {
    static atomic_uint_fast64_t last_identity;
    size_t bytes = block_bytes(layout, kept, count);
    block *points = bulk_allocate(bytes);
    if (!points)
        return NULL;
    lay_out(points, layout, kept, count);
    points->bytes = bytes;
    points->total = total;
    points->first_record = first_record;
    points->identity = ++last_identity;
    return points;
}

block *block_keep(block *points) {
    atomic_fetch_add(&points->references, 1);
    return points;
}

void block_release(block *points) {
    if (points && atomic_fetch_sub(&points->references, 1) == 1)
        bulk_free(points, points->bytes);
}

void block_measure(block *points) {
    const column_kernels *kernels = SIMD_CHOOSE(column_kernel_table);
    for (uint32_t batch = 0; batch < batch_count(points->count); batch++) {
        uint32_t first = batch * BATCH_POINTS;
        for (int axis = 0; axis < 3; axis++)
            kernels->integer_bounds(block_axis(points, axis) + first,
                                    MIN(BATCH_POINTS, points->count - first),
                                    &points->batches[batch].min[axis], &points->batches[batch].max[axis]);
    }
}

// Levels run along the curve in alternate directions, so that a batch across two of them stays compact.
static void deal_into_levels(const uint16_t *sorted, uint32_t total, uint16_t *order, uint32_t kept) {
    order[0] = sorted[0];
    for (int halvings = LEVELS - 2; halvings >= 0 && points_after(total, halvings) <= kept; halvings--) {
        uint32_t start = points_after(total, halvings + 1), count = points_after(total, halvings) - start;
        for (uint32_t i = 0; i < count; i++)
            order[start + (halvings % 2 ? count - 1 - i : i)] = sorted[(2 * i + 1) << halvings];
    }
}

ALWAYS_INLINE void gather_values(uint8_t *restrict to, const uint8_t *restrict from,
                                 const uint16_t *restrict order, size_t count, size_t size) {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * size, from + order[i] * size, size);
}

static void gather(void *to, const void *from, const uint16_t *order, size_t count, size_t size) {
    if (size == 1)
        gather_values(to, from, order, count, 1);
    else if (size == 2)
        gather_values(to, from, order, count, 2);
    else if (size == 4)
        gather_values(to, from, order, count, 4);
    else
        gather_values(to, from, order, count, 8);
}

block *block_build(const schema *layout, const point_run *run, const column_set *kept, uint32_t count,
                   arena *scratch) {
    arena_reset(scratch);
    count = level_end(run->count, count);
    const uint16_t *sorted = curve_order(layout, run, scratch);
    block *points = sorted ? block_allocate(layout, kept, count, run->count, run->first_record) : NULL;
    if (!points)
        return NULL;
    deal_into_levels(sorted, run->count, points->order, count);
    for (size_t i = 0; i < layout->column_count; i++)
        if (points->columns[i])
            gather(points->columns[i], run->columns[i], points->order, count, layout->columns[i].size);
    block_measure(points);
    return points;
}

block *block_prefix(block *whole, const column_set *kept, uint32_t count) {
    const schema *layout = whole->layout;
    count = MIN(count, whole->count);
    if (count == whole->count && block_bytes(layout, kept, count) == whole->bytes)
        return block_keep(whole);
    block *points = block_allocate(layout, kept, count, whole->total, whole->first_record);
    if (!points)
        return NULL;
    memcpy(points->order, whole->order, count * sizeof *points->order);
    for (size_t i = 0; i < layout->column_count; i++)
        if (points->columns[i])
            memcpy(points->columns[i], whole->columns[i], (size_t)count * layout->columns[i].size);
    block_measure(points);
    return points;
}
