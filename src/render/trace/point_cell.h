// One cell of a point tree: its points are gathered, and then split into leaves.
#pragma once

#include "base/arena.h"
#include "render/trace/point_tree.h"

enum { THINNING_STEPS = 8 }; // for each doubling

// From a block's integers, less `base`, to the tree's floats.
typedef struct {
    planned_block *planned;
    projection onto;
    uint32_t thinning;
    atomic_uint batches_left; // counted once for each cell that they reach
} placed_block;

typedef struct {
    uint32_t block, batch;
} batch_place;

typedef struct {
    box space;       // its `max` is excluded
    GArray *batches; // of batch_place
    bough built;
    uint64_t points;
} point_cell;

typedef struct {
    placed_block *blocks;
    const tree_options *options;
    const survey *overview;
    affine to_survey; // from the tree's floats
    float area_scale, usual_radius;
} cell_surroundings;

static inline float radius_for(const cell_surroundings *around, float area) {
    const tree_options *options = around->options;
    return (
        float)(options->radius > 0
                   ? options->radius
                   : fmax(fmin(closing_width(area * around->area_scale) / 2, options->most), options->least));
}

typedef struct {
    // When memory runs out, the store has failed.
    void (*build)(point_cell *cell, const cell_surroundings *around, arena *scratch, tree_store *store);
} cell_kernels;

SIMD_DECLARE(cell_kernels, cell_kernel_table);
