// Points sorted along the Z-order curve of a cube, and taken out again cell by cell.
#pragma once

#include "data/point_sort.h"

enum { OCTREE_DEPTH = 21 }; // three bits of a key for each level

typedef struct {
    int depth;
    uint64_t first_key;
} octree_cell;

static inline key_range cell_keys(octree_cell cell) {
    return (key_range){cell.first_key,
                       cell.first_key + ((UINT64_C(1) << 3 * (OCTREE_DEPTH - cell.depth)) - 1)};
}

static inline octree_cell cell_holding(uint64_t key, int depth) {
    int shift = 3 * (OCTREE_DEPTH - depth);
    return (octree_cell){depth, key >> shift << shift};
}

// The cell's number along an axis, among those of its depth.
int32_t cell_index(octree_cell cell, int axis);

// How many of the sorted items lie in the same cell of that depth as the first.
size_t items_in_first_cell(const keyed *items, size_t count, int depth);

// It must stay where it is, since its sort refers to it.
typedef struct {
    double corner[3], side;      // of the cube, in the source's coordinates
    double factor[3], offset[3]; // from a stored integer to the finest cell
    point_sort sort;
    GArray *buckets; // of octree_cell: they cover the cube in key order, and each fits in a thread's memory
} octree;

// `stretch` multiplies X and Y, for cells that are cubes on the ground where those are degrees. The
// request's keys are set here. After either outcome, octree_free must be called.
bool octree_sort(octree *tree, stp_source *source, double stretch, const sort_request *request,
                 stp_error *error);
void octree_free(octree *tree);

// Runs `visit` on all threads for each bucket, started in order, until one call fails.
typedef bool bucket_visitor(void *user, size_t bucket, sorted_points *points, arena *scratch,
                            stp_error *error);
bool octree_visit(const octree *tree, const stp_context *context, bucket_visitor *visit, void *user,
                  const stp_progress *progress, stp_error *error);
