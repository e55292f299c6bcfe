// One thread's queries for neighbours in one dataset. Each starts from what the last one found, which makes
// it quicker and changes no answer.
#pragma once

#include "base/simd.h"
#include "jobs/run/cells.h"

typedef struct {
    double square; // of its distance
    const stp_points *points;
    size_t index;
} candidate;

// All zeros but `data` is a new one.
typedef struct {
    dataset *data;
    GArray *nearby; // of nearby_cell: all that reach into `reach`
    box reach;
    double reach_margin, usual_margin;
    size_t open_count;

    stp_query last_query;
    double last_place[3], last_distance; // of the farthest; NAN if it found too few

    size_t room; // in each of these
    candidate *candidates, *ranked;
    float *keys;
    uint32_t *pending;
    stp_neighbor *found;
} searcher;

void searcher_free(searcher *self);

// Lets go of its cells. `side` is about how far the next queries will lie apart.
void searcher_rest(searcher *self, double side);

// These are false after a failure. The first lets go of the cells too.
bool searcher_reach(searcher *self, const box *needed, double radius);
bool searcher_open(searcher *self, nearby_cell *cell);
bool searcher_make_room(searcher *self, size_t count);

// Whether the box holds every point that there is.
bool searcher_covers_all(const searcher *self, const box *bounds);

typedef struct {
    stp_neighbors (*find)(searcher *self, const stp_query *query, const double place[3]);
    // Fills a tree whose columns have been laid out. False when memory runs out.
    bool (*grow_tree)(cell_tree *tree, const stp_points *points);
} neighbor_kernels;

SIMD_DECLARE(neighbor_kernels, neighbor_kernel_table);
