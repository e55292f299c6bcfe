// A piece of the picture that is small enough to stay in one core's cache from the first point to the
// finished pixel. Threads share nothing but the plan, and no buffer of the picture's size is cleared.
#pragma once

#include "render/plan.h"

enum {
    TILE_WIDTH = 384, // at most
    TILE_HEIGHT = 216,
    MOST_APRON = MOST_LIGHT_RADIUS + 1,
    // Vectors may run past the end of a row, and rows should not share cache sets.
    TILE_STRIDE = TILE_WIDTH + 2 * MOST_APRON + 8,
    TILE_CELLS = (TILE_HEIGHT + 2 * MOST_APRON + 2) * TILE_STRIDE,
};

// A key is a depth's bits above a point's id, so the smallest key is the nearest point, and ties go to the
// first one planned. Positive floats keep their order as integers, and so does the whole key as a double.
// An id is the batch's place in the plan above the point's place in the batch.
static const uint64_t EMPTY_KEY = UINT64_C(0x7F800000FFFFFFFF);

typedef struct {
    // The picture's pixels that the cells stand for, the far ends excluded. The finish looks at neighbours,
    // so these reach an apron beyond the tile proper, and may lie outside the picture.
    int left, top, right, bottom;
    _Alignas(64) uint64_t keys[TILE_CELLS];
    float depths[TILE_CELLS]; // INFINITY where there is nothing
    uint32_t colors[TILE_CELLS];
    float filled_depths[TILE_CELLS];
    uint32_t filled_colors[TILE_CELLS];
} tile;

typedef struct {
    // Clears the keys and draws the plan's batches with these indices.
    void (*draw)(tile *cells, const plan *drawn, const uint32_t *batches, size_t count);
    // From keys to depths and colours.
    void (*resolve)(tile *cells, const plan *drawn);
} raster_kernels;

typedef struct {
    // From depths and colours to the pixels inside the apron. `out` is the first of them, and
    // `out_depths`, which may be NULL, likewise.
    void (*finish)(tile *cells, const plan *drawn, int apron, uint32_t *out, float *out_depths);
} finish_kernels;

SIMD_DECLARE(raster_kernels, raster_kernel_table);
SIMD_DECLARE(finish_kernels, finish_kernel_table);
