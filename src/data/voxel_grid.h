// Voxels in memory, row by row. A border repeats the outermost ones, so that interpolation and gradients need
// no tests, and the strides are chosen so that neighbouring rows and slices do not share cache sets.
#pragma once

#include "base/pool.h"
#include "data/schema.h"

enum { GRID_BORDER = 2, MOST_GRID_SIDE = 1 << 20, MOST_SLICE_BYTES = 1 << 28 };

// All zeros is an empty one.
typedef struct {
    value_type type;
    int channels; // 1, or for colours 3 or 4 of TYPE_U8
    int dims[3], frames;
    size_t voxel_bytes, row_bytes, slice_bytes, frame_bytes; // the strides
    uint8_t *memory;
    size_t bytes;
} voxel_grid;

// Works out the strides and `bytes`, with no memory yet. False beyond the limits above.
bool grid_lay_out(voxel_grid *grid, value_type type, int channels, const uint64_t dims[3], uint64_t frames);
bool grid_allocate(voxel_grid *grid);
void grid_free(voxel_grid *grid);

// `y` and `z` may lie in the border. The row's voxels follow each other without gaps.
static inline uint8_t *grid_row(const voxel_grid *grid, int frame, int z, int y) {
    return grid->memory + (size_t)frame * grid->frame_bytes + (size_t)(z + GRID_BORDER) * grid->slice_bytes +
           (size_t)(y + GRID_BORDER) * grid->row_bytes + GRID_BORDER * grid->voxel_bytes;
}

// Once all rows have been written.
void grid_fill_border(const voxel_grid *grid, pool *workers);

// Stored values, channel by channel, as doubles.
void load_values(value_type type, const void *stored, size_t count, double *out);
