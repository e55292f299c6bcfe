// A run of points, reordered for drawing. The points are sorted along a space-filling curve and then dealt
// into levels: the first holds one in 2^n of them, and each later one doubles the number so far. So the
// points up to the end of any level are an even sample, and any short stretch is a compact batch.
#pragma once

#include "data/source.h"

#include <stdatomic.h>

enum {
    BATCH_POINTS = 512,
    LEAST_SAMPLE_POINTS = 16, // no prefix is shorter than the level that reaches this
};

typedef struct {
    int32_t min[3], max[3];
} integer_box;

void integer_box_join(integer_box *bounds, const integer_box *other);
integer_box run_bounds(const point_run *run);

// In the source's coordinates.
box scaled_bounds(const schema *layout, const integer_box *bounds);

// The points never change. A block may hold only the first `count` of its `total` points.
typedef struct {
    atomic_int references;
    uint64_t identity; // never reused in this process
    const schema *layout;
    uint32_t count, total;
    uint64_t first_record;
    size_t bytes;
    uint16_t *order;      // each point's place in the run
    integer_box *batches; // the bounds of each BATCH_POINTS points

    // Worked out for drawing, by one thread at a time, and kept until their stamp is out of date.
    float *batch_areas;
    uint8_t *shown; // a bit for each point
    uint64_t areas_stamp, shown_stamp;

    void *columns[]; // NULL where not kept; each may be read to the next multiple of 16 points
} block;

// Keeps the columns in `kept`, and the levels that reach `count` points. NULL when memory runs out.
block *block_build(const schema *layout, const point_run *run, const column_set *kept, uint32_t count,
                   arena *scratch);

// A block of the first `count` points and the columns in `kept`, or the same block if it has no more than
// that. NULL when memory runs out.
block *block_prefix(block *whole, const column_set *kept, uint32_t count);

// For a caller who fills in the order and the columns, and then has the batches measured.
block *block_allocate(const schema *layout, const column_set *kept, uint32_t count, uint32_t total,
                      uint64_t first_record);
void block_measure(block *points);

block *block_keep(block *points);
void block_release(block *points);

// What a block of that many points takes.
size_t block_bytes(const schema *layout, const column_set *kept, uint32_t count);

static inline uint32_t batch_count(uint32_t points) {
    return (points + BATCH_POINTS - 1) / BATCH_POINTS;
}

static inline const int32_t *block_axis(const block *points, int axis) {
    return points->columns[axis];
}

// The end of the first level that reaches at least `points` of `total`.
uint32_t level_end(uint32_t total, double points);

// The start of the level that holds the point at `index`.
uint32_t level_start(uint32_t total, uint32_t index);
