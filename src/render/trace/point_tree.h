// The points of one cloud as spheres, in a tree. Space is cut into cells by a sample of the points, and each
// cell gathers its own from the batches that reach it, so that nothing is sorted and blocks that overlap cost
// no ray anything.
#pragma once

#include "data/box_tree.h"
#include "render/plan.h"
#include "render/trace/ray.h"

enum { MOST_LEAF_POINTS = 16, TREE_BYTES_PER_POINT = 18 };

// A sphere that is larger than usual is lowered by as much, or the ground would have a step wherever its
// density changes. The origin is that of the lowered middles. All x, all y and all z follow it, and then red,
// green and blue bytes for each point.
typedef struct {
    float origin[3], step;
    float radius;
    uint32_t count;
    uint16_t coordinates[];
} point_leaf;

typedef struct {
    stp_layer_id layer;
    double origin[3]; // what its floats are relative to
    branch root;
    float usual_radius;
    tree_store *stores; // one for each worker
    int store_count;
    uint64_t points;
} point_tree;

typedef struct {
    double radius;        // or 0 to follow the density
    double least, most;   // of one that follows it
    const double *target; // near which floats are finest
} tree_options;

// The blocks are of one cloud, and their filters have been marked. Each block's points are released as soon
// as they have been used. After either outcome the tree has to be freed.
bool point_tree_build(point_tree *tree, planned_block *blocks, size_t count, const tree_options *options,
                      pool *workers, const stp_progress *progress, stp_error *error);
void point_tree_free(point_tree *tree);
