// The plane that fits some neighbours best.
#pragma once

#include "stippel/algorithm.h"

typedef struct {
    double middle[3];
    double
        normal[3]; // of length 1, and not pointing down; NAN where the points lie on a line or in one place
    double spreads[3]; // their variances along its axes, the largest first
} fitted_plane;

fitted_plane fit_plane(stp_neighbors near);
