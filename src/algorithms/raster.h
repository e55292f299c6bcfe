// Filters over a rectangle of heights. A cell without a height holds NAN.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    int width, height;
    float *cells; // by rows
} raster;

static inline size_t raster_size(raster of) {
    return (size_t)of.width * (size_t)of.height;
}

static inline float *raster_at(raster of, int x, int y) {
    return of.cells + (ptrdiff_t)y * of.width + x;
}

static inline bool raster_has(raster of, int x, int y) {
    return x >= 0 && y >= 0 && x < of.width && y < of.height;
}

// Cells that hold the lowest or highest value within `from` cells along both axes get that within `to`. There
// must be no gaps. `scratch` is as large as the raster.
void raster_spread(raster heights, float *scratch, int from, int to, bool highest);

// Gives the gaps heights that blend those around them. `scratch` has room for twice the raster and 32 more.
void raster_fill(raster heights, float *scratch);

// At a place in cells from the middle of the first, which may be half a cell beyond them. `slope` gets the
// rise for each cell along both axes.
static inline float raster_sample(raster heights, float x, float y, float slope[2]) {
    const int right = heights.width > 1, up = heights.height > 1;
    const int column = (int)x < heights.width - 1 - right ? (int)x : heights.width - 1 - right,
              row = (int)y < heights.height - 1 - up ? (int)y : heights.height - 1 - up;
    const float *near = raster_at(heights, column, row), *far = raster_at(heights, column, row + up);
    const float along = x - (float)column, across = y - (float)row, near_rise = near[right] - near[0],
                far_rise = far[right] - far[0], base = near[0] + along * near_rise;
    slope[0] = near_rise + across * (far_rise - near_rise);
    slope[1] = far[0] + along * far_rise - base;
    return base + across * slope[1];
}
