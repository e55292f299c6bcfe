// The terrain under the lowest points of a raster's cells, by openings with growing windows. After Pingel,
// Clarke and McBride, "An improved simple morphological filter for the terrain classification of airborne
// LIDAR data", 2013.
#pragma once

#include "algorithms/raster.h"

typedef struct {
    float z;        // NAN in an empty cell
    float aside[2]; // from the cell's middle, in cells
} lowest_point;

typedef struct {
    float cell_m, slope;
    int radius; // of the largest window, in cells
} terrain_settings;

// `lowest` has an entry for each cell of `out`, and loses its low noise. False if memory ran out.
bool find_terrain(raster out, lowest_point *lowest, const terrain_settings *settings);
