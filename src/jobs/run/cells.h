// A cell's points as columns in metres, and a tree over them. Both are kept in the workshop's memo.
#pragma once

#include "data/box_tree.h"
#include "jobs/run/dataset.h"

enum { MEMO_POINTS, MEMO_TREE, MEMO_BLOCK };

// In the order of its pieces. NULL after a failure.
const stp_points *cell_points(const dataset *data, const indexed_file *file, uint32_t cell,
                              memo_entry **hold);

typedef struct {
    double origin[3];
    float *columns[4]; // from the origin, in the order of the leaves; the last holds each point's index
    tree_link root;    // a leaf is its first point times 2^32 plus its count times 4
    tree_store store;
} cell_tree;

// One that is in use by a tile.
typedef struct {
    box bounds;
    const indexed_file *file;
    uint32_t index;
    const stp_points *points; // NULL until it is opened
    const cell_tree *tree;
    memo_entry *holds[2];
} nearby_cell;

// Adds the cells that reach into a box.
bool list_cells(dataset *data, const box *bounds, GArray *nearby);
