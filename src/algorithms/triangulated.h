// Heights on the Delaunay triangulation of a cloud, found place by place without building it.
#pragma once

#include "stippel/algorithm.h"

// NAN outside the points, and in a triangle with a side longer than `longest`.
double triangulated_height(stp_tile *tile, stp_input among, double x, double y, double longest);
