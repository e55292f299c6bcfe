// The input's triangulated heights on a square grid, as triangles.
#pragma once

#include "stippel/algorithm.h"

// From `map`. Adds this tile's share to the product, and counts its triangles.
bool add_terrain_mesh(stp_tile *tile, double cell, double max_gap, double *triangles);
