// All of space, cut into cells that each hold a few of some sample points. The order of those does not
// matter.
#pragma once

#include "base/vector.h"

#include <glib.h>
#include <stdint.h>

// What lies below the limit follows it in the array. A cell has no second.
typedef struct {
    double limit;
    int axis;
    uint32_t second, cell;
} space_cut;

typedef struct {
    GArray *cuts;  // of space_cut
    GArray *cells; // of box, whose `max` is excluded; neighbours are mostly near each other
} space_cuts;

// Reorders the samples. With `as_floats`, every limit is a float's value.
space_cuts space_cuts_make(double (*samples)[3], size_t count, size_t most_in_cell, bool as_floats);
void space_cuts_free(space_cuts *space);

static inline const space_cut *space_cut_at(const space_cuts *space, size_t index) {
    return &g_array_index(space->cuts, space_cut, index);
}

static inline uint32_t space_cell_of(const space_cuts *space, const double position[3]) {
    const space_cut *cut = space_cut_at(space, 0);
    while (cut->second)
        cut = position[cut->axis] < cut->limit ? cut + 1 : space_cut_at(space, cut->second);
    return cut->cell;
}

// Adds those that the box reaches into, as uint32_t.
void space_cells_in(const space_cuts *space, const box *bounds, GArray *cells);
