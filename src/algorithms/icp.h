// Robust point-to-plane fitting of some points to the reference.
#pragma once

#include "base/vector.h"
#include "stippel/algorithm.h"

// Improves `motion` for up to `rounds` rounds, from `end_pass`, and reports the residuals. Points are matched
// up to `reach` away. It is fastest where those that follow each other lie together.
bool fit_closest_points(const stp_run *run, const double (*points)[3], size_t count, double reach, int rounds,
                        affine *motion);
