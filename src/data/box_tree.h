// A tree of boxes, eight to a node, over leaves of any kind. It is built from the leaves up.
#pragma once

#include "base/vec.h"

#include <stdbool.h>
#include <stdint.h>

enum { TREE_WIDTH = 8, LEAF_TAG = 1, END_TAG = 2 };

// A node's address, or a leaf's plus LEAF_TAG, or END_TAG for nothing.
typedef uintptr_t tree_link;

typedef struct {
    _Alignas(64) float planes[3][2][TREE_WIDTH]; // for each axis, the lower and the upper
    uint32_t links[2][TREE_WIDTH];               // their lower and upper halves, which move as lanes
} tree_node;

typedef struct {
    vec min, max;
    tree_link link;
    int most_waiting; // of its branches, on a ray's way through it
} branch;

// Branches that are yet to be put into a node.
typedef struct {
    int count;
    branch branches[TREE_WIDTH];
} bough;

// Memory for nodes and leaves, for one thread. All zeros is a new one.
typedef struct {
    size_t page_bytes; // 0 for a size that suits a large tree
    GPtrArray *pages;
    char *next_node, *next_leaf; // they grow towards each other
    bool failed;
} tree_store;

// Aligned to 4 bytes, and it may be read a little past its end. When memory runs out, it is NULL and the
// store has failed.
void *tree_store_leaf(tree_store *store, size_t bytes);
void tree_store_free(tree_store *store);

// A leaf is an address, or any other multiple of 4.
static inline bough bough_of_leaf(uintptr_t leaf, vec min, vec max) {
    return (bough){1, {{min, max, leaf + LEAF_TAG, 0}}};
}

// Adds `other` to `into`, and makes nodes where they do not fit side by side.
void bough_join(bough *into, const bough *other, tree_store *store);

// Puts it under one branch, whose link is END_TAG if it is empty.
branch bough_seal(const bough *whole, tree_store *store);

// Reorders the branches.
branch tree_over(branch *branches, size_t count, tree_store *store);
