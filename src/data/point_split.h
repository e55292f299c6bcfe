// Halving some thousands of points again and again, for a tree of boxes. Only kernels include this.
#pragma once

#include "base/arena.h"
#include "base/lanes.h"
#include "base/vec.h"

enum { COLUMNS = 4, MOST_SPLIT_DEPTH = 80 };

// The fourth is any 32 bits that go along with each point.
typedef struct {
    float *columns[COLUMNS], *spare[COLUMNS];
} split_columns;

// How long a column for that many points has to be.
static inline size_t split_room(size_t count) {
    return count + 2 * (size_t)LANES;
}

static inline void lay_out_columns(float *out[COLUMNS], float *memory, size_t room) {
    for (size_t column = 0; column < COLUMNS; column++)
        out[column] = memory + column * room;
}

typedef struct {
    size_t first, count;
    vec min, max;
} stretch;

static inline stretch measure(const split_columns *points, size_t first, size_t count) {
    stretch out = {first, count, {0}, {0}};
    for (int axis = 0; axis < 3; axis++) {
        const float *values = points->columns[axis] + first;
        f32x8 low = all_f32(values[0]), high = low;
        size_t i = 0;
        for (; i + LANES <= count; i += LANES) {
            low = min_f32(low, load_f32x8(values + i));
            high = max_f32(high, load_f32x8(values + i));
        }
        const f32x8 rest = select_f32(LANE_INDICES < (int32_t)(count - i), load_f32x8(values + i), low);
        out.min[axis] = least_lane(min_f32(low, rest));
        out.max[axis] = -least_lane(-max_f32(high, rest));
    }
    return out;
}

// Puts the points below `limit` first, and returns how many they are.
static inline size_t partition(const split_columns *points, const stretch *whole, int axis, float limit) {
    const size_t end = whole->first + whole->count;
    size_t below = whole->first, above = 0;
    i32x8 beyond[COLUMNS];
    for (int column = 0; column < COLUMNS; column++)
        beyond[column] = load_i32x8(points->columns[column] + end);
    for (size_t i = whole->first; i < end; i += LANES) {
        const unsigned present = (1U << MIN(end - i, LANES)) - 1,
                       low = lane_bits(load_f32x8(points->columns[axis] + i) < limit) & present,
                       high = present & ~low;
        const lane_packing lows = packing_of(low), highs = packing_of(high);
#pragma GCC unroll 4
        for (int column = 0; column < COLUMNS; column++) {
            const i32x8 values = load_i32x8(points->columns[column] + i);
            store_packed(points->columns[column] + below, values, lows);
            store_packed(points->spare[column] + above, values, highs);
        }
        below += (size_t)__builtin_popcount(low);
        above += (size_t)__builtin_popcount(high);
    }
    for (int column = 0; column < COLUMNS; column++) {
        for (size_t i = 0; i < above; i += LANES)
            store_x8(points->columns[column] + below + i, load_i32x8(points->spare[column] + i));
        store_x8(points->columns[column] + end, beyond[column]);
    }
    return below - whole->first;
}

// At the middle of its longest side, which must be above 0. The points keep their order within each half.
static inline void halve(const split_columns *points, const stretch *whole, int depth, stretch halves[2]) {
    const vec sides = whole->max - whole->min;
    const int axis = sides[0] >= MAX(sides[1], sides[2]) ? 0 : sides[1] >= sides[2] ? 1 : 2;
    const float middle = whole->min[axis] + sides[axis] / 2;
    const size_t below =
        depth < MOST_SPLIT_DEPTH
            ? partition(points, whole, axis, middle > whole->min[axis] ? middle : whole->max[axis])
            : whole->count / 2;
    halves[0] = measure(points, whole->first, below);
    halves[1] = measure(points, whole->first + below, whole->count - below);
}
