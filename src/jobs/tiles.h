// Splitting a source into square tiles, each a source of its own with its points in their old order.
#pragma once

#include "data/point_sort.h"

typedef struct {
    double column, row; // its south-west corner, in tile sizes
    GArray *pieces;
} tile_contents;

// It must stay where it is, since its sort refers to it.
typedef struct {
    const stp_source *source;
    double size;
    double middle[2]; // the tile that keys are relative to
    point_sort sort;
    GArray *tiles; // of tile_contents; only those with points
} tiling;

// The request's keys are set here. After either outcome, tiling_free must be called.
bool tiling_make(tiling *out, stp_source *source, double size, const sort_request *request, stp_error *error);
void tiling_free(tiling *split);

// The tiling must outlive it.
stp_source *tiling_open(const tiling *split, size_t index, stp_error *error);
