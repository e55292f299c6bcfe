// How much surface each point stands for, anywhere in a cloud. The bounds of real chunks overlap many
// times, so this cannot come from one block: it is a k-d tree over a sample of them all.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    float position[3];
    float weight; // the points of the cloud that this one stands for
} density_sample;

typedef struct {
    float value; // where the node splits, or a leaf's area for each point
    int axis;
} density_node;

typedef struct {
    density_node *nodes; // a complete binary tree; the children of i are 2i + 1 and 2i + 2
    int depth;
    float typical_area; // the median; 0 if the points have no extent
} density_tree;

// Points that were not sampled, but are known to lie in this box.
typedef struct {
    float low[3], high[3];
    float weight;
} density_box;

// Reorders the samples. False when memory runs out.
bool density_build(density_tree *tree, density_sample *samples, size_t count, const density_box *boxes,
                   size_t box_count);
void density_free(density_tree *tree);

// At most a few times the typical area, so that stray points do not count as wide surfaces. 0 only if that
// is.
float density_area(const density_tree *tree, const float position[3]);
