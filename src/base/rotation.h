// Unit quaternions, as x, y, z and w. An output may be one of the inputs.
#pragma once

#include "base/vector.h"

static const double RADIANS_PER_DEGREE = M_PI / 180;

void rotation_about(double out[4], const double axis[3], double radians);

// First `b`, then `a`.
void rotation_multiply(double out[4], const double a[4], const double b[4]);
void rotation_apply(double out[3], const double rotation[4], const double vector[3]);

// Leaves one that is a unit to within rounding as it is, so that saving and opening changes nothing.
void rotation_normalize(double rotation[4]);
