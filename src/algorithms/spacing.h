// Thinning to a least distance between points.
#pragma once

#include "stippel/algorithm.h"

// How far the first try looks around a tile, in spacings.
enum { SPACING_MARGIN = 5 };

// Sets the tile's `drop`. False if memory ran out or the run was stopped.
bool drop_by_spacing(stp_tile *tile, double spacing, uint64_t seed);
