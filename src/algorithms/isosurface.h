// The closed surface around a volume's voxels that reach a threshold.
#pragma once

#include "stippel/algorithm.h"

// From `end_pass`. Adds it to the product, and reports its size.
bool add_isosurface(const stp_run *run, double threshold);
