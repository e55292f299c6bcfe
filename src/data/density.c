#include "data/density.h"

#include "base/select.h"

#include <glib.h>
#include <math.h>

enum { LEAF_SAMPLES = 24, LARGEST_AREA_FACTOR = 6, SMALLEST_AREA_DIVISOR = 4096 };

#define SAMPLE_KEY(sample) ((sample).position[axis])
DEFINE_SELECT(select_sample, density_sample, SAMPLE_KEY)

typedef struct {
    float low[3], high[3];
} cell;

static cell bounds_of(const density_sample *samples, size_t count, size_t stride) {
    cell bounds = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (size_t i = 0; i < count; i += stride) {
        for (int axis = 0; axis < 3; axis++) {
            bounds.low[axis] = MIN(bounds.low[axis], samples[i].position[axis]);
            bounds.high[axis] = MAX(bounds.high[axis], samples[i].position[axis]);
        }
    }
    return bounds;
}

typedef struct {
    double area, length_squared, weight;
} patch;

// Takes the samples for a patch of surface, and measures it along its own two main directions: for points
// spread evenly over a rectangle, the area is 12 times the root of the two largest variances' product.
static patch measure_patch(const density_sample *samples, size_t count) {
    double mean[3] = {0}, spread[3][3] = {{0}}, weight = 0;
    for (size_t i = 0; i < count; i++) {
        weight += samples[i].weight;
        for (int a = 0; a < 3; a++)
            mean[a] += (double)samples[i].position[a] / (double)count;
    }
    for (size_t i = 0; i < count; i++)
        for (int a = 0; a < 3; a++)
            for (int b = a; b < 3; b++)
                spread[a][b] +=
                    (samples[i].position[a] - mean[a]) * (samples[i].position[b] - mean[b]) / (double)count;
    // The sum of the principal minors is that product, plus the smaller two that thickness adds.
    double minors = 0;
    for (int a = 0; a < 3; a++)
        for (int b = a + 1; b < 3; b++)
            minors += spread[a][a] * spread[b][b] - spread[a][b] * spread[a][b];
    return (patch){12 * sqrt(fmax(minors, 0)), 12 * (spread[0][0] + spread[1][1] + spread[2][2]), weight};
}

static size_t first_leaf(const density_tree *tree) {
    return ((size_t)1 << tree->depth) - 1;
}

// Adds `weight` to each leaf that the box reaches into, and returns how many those are.
static size_t add_to_leaves(const density_tree *tree, size_t node, const density_box *unsampled,
                            double weight, patch *leaves) {
    if (node >= first_leaf(tree)) {
        leaves[node - first_leaf(tree)].weight += weight;
        return 1;
    }
    density_node split = tree->nodes[node];
    // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.ArraySubscript): all nodes above the leaves are set
    return (unsampled->low[split.axis] < split.value
                ? add_to_leaves(tree, 2 * node + 1, unsampled, weight, leaves)
                : 0) +
           (unsampled->high[split.axis] >= split.value
                ? add_to_leaves(tree, 2 * node + 2, unsampled, weight, leaves)
                : 0);
}

static void split(density_tree *tree, size_t node, int depth, density_sample *samples, size_t count,
                  patch *leaves) {
    for (; depth < tree->depth; depth++) {
        cell bounds = bounds_of(samples, count, 1 + count / 64);
        int axis = 0;
        for (int a = 1; a < 3; a++)
            if (bounds.high[a] - bounds.low[a] > bounds.high[axis] - bounds.low[axis])
                axis = a;
        size_t half = count / 2;
        select_sample(samples, count, half, axis);
        tree->nodes[node] = (density_node){samples[half].position[axis], axis};
        split(tree, 2 * node + 1, depth + 1, samples, half, leaves);
        node = 2 * node + 2;
        samples += half;
        count -= half;
    }
    leaves[node - first_leaf(tree)] = measure_patch(samples, count);
}

bool density_build(density_tree *tree, density_sample *samples, size_t count, const density_box *boxes,
                   size_t box_count) {
    *tree = (density_tree){0};
    while (count >> (tree->depth + 1) >= LEAF_SAMPLES)
        tree->depth++;
    size_t leaf_count = first_leaf(tree) + 1, with_area = 0;
    tree->nodes = g_try_new(density_node, 2 * leaf_count - 1);
    g_autofree patch *leaves = g_try_new0(patch, leaf_count);
    g_autofree double *areas = g_try_new(double, leaf_count);
    if (!tree->nodes || !leaves || !areas)
        return false;
    split(tree, 0, 0, samples, count, leaves);
    for (size_t i = 0; i < box_count; i++)
        add_to_leaves(tree, 0, &boxes[i],
                      boxes[i].weight / (double)add_to_leaves(tree, 0, &boxes[i], 0, leaves), leaves);
    for (size_t i = 0; i < leaf_count; i++) {
        // Points along a line have no area, and stand for their spacing squared.
        areas[with_area] =
            fmax(leaves[i].area, leaves[i].length_squared / leaves[i].weight) / leaves[i].weight;
        tree->nodes[first_leaf(tree) + i] = (density_node){(float)areas[with_area], 0};
        with_area += areas[with_area] > 0;
    }
    tree->typical_area = with_area > 0 ? (float)quantile(areas, with_area, 0.5) : 0;
    return true;
}

void density_free(density_tree *tree) {
    g_clear_pointer(&tree->nodes, g_free);
}

float density_area(const density_tree *tree, const float position[3]) {
    size_t node = 0;
    for (int depth = 0; depth < tree->depth; depth++)
        node = 2 * node + 1 + (position[tree->nodes[node].axis] >= tree->nodes[node].value);
    return CLAMP(tree->nodes[node].value, tree->typical_area / SMALLEST_AREA_DIVISOR,
                 LARGEST_AREA_FACTOR * tree->typical_area);
}
