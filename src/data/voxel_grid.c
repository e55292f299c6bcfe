#include "data/voxel_grid.h"

#include "base/bulk.h"

#include <glib.h>
#include <string.h>

enum { READ_MARGIN = 64 }; // kernels read whole words

bool grid_lay_out(voxel_grid *grid, value_type type, int channels, const uint64_t dims[3], uint64_t frames) {
    if (MAX(MAX(dims[0], dims[1]), MAX(dims[2], frames)) > MOST_GRID_SIDE)
        return false;
    *grid = (voxel_grid){type,
                         channels,
                         {(int)dims[0], (int)dims[1], (int)dims[2]},
                         (int)frames,
                         .voxel_bytes = value_size(type) * (size_t)channels};
    // Odd multiples of eight voxels, and an odd number of rows.
    const size_t borders = 2 * (size_t)GRID_BORDER;
    grid->row_bytes = ((dims[0] + borders + 7) / 8 | 1) * 8 * grid->voxel_bytes;
    grid->slice_bytes = ((dims[1] + borders) | 1) * grid->row_bytes;
    if (grid->slice_bytes > MOST_SLICE_BYTES)
        return false;
    grid->frame_bytes = (dims[2] + borders) * grid->slice_bytes;
    bool fits =
        !__builtin_mul_overflow(grid->frame_bytes, frames, &grid->bytes) && grid->bytes < SIZE_MAX / 2;
    grid->bytes += READ_MARGIN;
    return fits;
}

bool grid_allocate(voxel_grid *grid) {
    grid->memory = bulk_allocate(grid->bytes);
    return grid->memory != NULL;
}

void grid_free(voxel_grid *grid) {
    bulk_free(grid->memory, grid->bytes);
    *grid = (voxel_grid){0};
}

static void repeat_ends(uint8_t *first, size_t count, size_t bytes) {
    uint8_t *last = first + (count - 1) * bytes;
    for (size_t i = 1; i <= GRID_BORDER; i++) {
        memcpy(first - i * bytes, first, bytes);
        memcpy(last + i * bytes, last, bytes);
    }
}

static void fill_slice_border(void *argument, size_t index, int worker) {
    (void)worker;
    const voxel_grid *grid = argument;
    int frame = (int)(index / (size_t)grid->dims[2]), z = (int)(index % (size_t)grid->dims[2]);
    for (int y = 0; y < grid->dims[1]; y++)
        repeat_ends(grid_row(grid, frame, z, y), (size_t)grid->dims[0], grid->voxel_bytes);
    repeat_ends(grid_row(grid, frame, z, 0) - GRID_BORDER * grid->voxel_bytes, (size_t)grid->dims[1],
                grid->row_bytes);
}

void grid_fill_border(const voxel_grid *grid, pool *workers) {
    pool_run(workers, (size_t)grid->frames * (size_t)grid->dims[2], fill_slice_border, (void *)grid);
    for (int frame = 0; frame < grid->frames; frame++)
        repeat_ends(grid_row(grid, frame, 0, -GRID_BORDER) - GRID_BORDER * grid->voxel_bytes,
                    (size_t)grid->dims[2], grid->slice_bytes);
}

void load_values(value_type type, const void *stored, size_t count, double *out) {
    switch (type) {
#define LOAD_TYPE(enumerator, kind)                                                                          \
    case enumerator:                                                                                         \
        for (size_t i = 0; i < count; i++)                                                                   \
            out[i] = (double)((const kind *)stored)[i];                                                      \
        break;
        FOR_EACH_VALUE_TYPE(LOAD_TYPE)
    default:
        break;
    }
}
