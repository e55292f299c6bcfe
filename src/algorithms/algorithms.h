// The built-in algorithms. Each sees only what a plug-in does.
#pragma once

#include "stippel/algorithm.h"

#define CLASSIFIED_GROUND "class == 2 && withheld == 0"

extern const stp_algorithm NORMALS_ALGORITHM, OUTLIERS_ALGORITHM;
extern const stp_algorithm ALIGN_ALGORITHM, DISTANCE_ALGORITHM, SURFACE_ALGORITHM;
extern const stp_algorithm GROUND_ALGORITHM, HEIGHT_ALGORITHM, THIN_ALGORITHM;
