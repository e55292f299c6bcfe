// The best point of each voxel, whatever the order in which the points come.
#pragma once

#include "algorithms/grid.h"
#include "base/vector.h"
#include "stippel/algorithm.h"

typedef enum { PICK_MIDDLE, PICK_LOWEST, PICK_HIGHEST, PICK_RANDOM } voxel_pick;

typedef struct {
    grid cells;
    bool columns; // heights do not divide the voxels
    voxel_pick pick;
    uint64_t seed;
} voxel_rule;

typedef struct {
    int64_t place[3];
    double rank, at[3]; // of its best point; the lowest rank wins
    uint64_t id;
} voxel;

typedef struct {
    voxel_rule rule;
    size_t most; // of voxels
    voxel *voxels;
    size_t count, room;
    uint32_t *slots; // a voxel's index plus 1
    int slot_bits;
    bool too_many;
} voxel_table;

// From 0 to below 1, and the same for the same position and seed.
double random_at(const double at[3], uint64_t seed);

// By rank, then x, y, z and id. For qsort.
int voxel_compare(const void *a, const void *b);

// Around the voxels that reach into `bounds`.
box voxels_around(const voxel_rule *rule, const box *bounds);

// Offers all of the tile's own points, and then those of other tiles that share their voxels. `indices` gets
// each own point's voxel.
bool voxels_of_tile(voxel_table *table, stp_tile *tile, uint32_t *indices);

// Offers all points within `bounds`. The voxels on its border may miss some of theirs.
bool voxels_of_box(voxel_table *table, stp_tile *tile, const box *bounds);

void voxels_free(voxel_table *table);

static inline box bounds_of(const stp_points *points) {
    return (box){{points->min[0], points->min[1], points->min[2]},
                 {points->max[0], points->max[1], points->max[2]}};
}

static inline void voxel_place(const voxel_rule *rule, const double at[3], int64_t place[3]) {
    place[0] = grid_cell(&rule->cells, at[0]);
    place[1] = grid_cell(&rule->cells, at[1]);
    place[2] = rule->columns ? 0 : grid_cell(&rule->cells, at[2]);
}

static inline bool same_place(const int64_t a[3], const int64_t b[3]) {
    return ((a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2])) == 0;
}
