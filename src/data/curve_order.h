#pragma once

#include "data/source.h"

// The indices of a run's points along a Z-order curve with cubic cells, in `scratch`. NULL when memory
// runs out.
const uint16_t *curve_order(const schema *layout, const point_run *run, arena *scratch);
