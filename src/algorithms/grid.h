// Cells at whole multiples of a side, so that every tile agrees on them, and hashes of their places.
#pragma once

#include <math.h>
#include <stdint.h>

typedef struct {
    double side, per_metre, nudge;
} grid;

// The host rounds positions to about a micrometre. The nudge keeps a point on a border in the upper cell.
static inline grid grid_of(double side) {
    return (grid){side, 1 / side, fmin(2e-6, side / 1024)};
}

static inline int64_t grid_cell(const grid *cells, double metres) {
    const double exact = (metres + cells->nudge) * cells->per_metre,
                 limited = exact > -1e18 ? (exact < 1e18 ? exact : 1e18) : -1e18;
    const int64_t whole = (int64_t)limited;
    return whole - (limited < (double)whole);
}

// A little before the cell's first point and after its last, whatever the rounding.
static inline double grid_before(const grid *cells, int64_t cell) {
    return (double)cell * cells->side - 2 * cells->nudge;
}

static inline double grid_after(const grid *cells, int64_t cell) {
    return (double)(cell + 1) * cells->side;
}

// Its upper bits are the well mixed ones.
static inline uint64_t grid_hash(const int64_t place[3]) {
    const uint64_t sum = (uint64_t)place[0] * 0x9e3779b97f4a7c15U + (uint64_t)place[1] * 0xc2b2ae3d27d4eb4fU +
                         (uint64_t)place[2] * 0x165667b19e3779f9U;
    return (sum ^ sum >> 32) * 0xd6e8feb86659fd93U;
}
