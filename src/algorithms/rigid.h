#pragma once

#include "base/vector.h"

// Turns about `from` by a quaternion (w, x, y, z) of any length, and takes `from` to `to`.
static inline affine rigid_motion(const double turn[4], const double from[3], const double to[3]) {
    const double *axis = turn + 1, scale = 2 / (turn[0] * turn[0] + vector_dot(axis, axis));
    affine motion = affine_identity();
    for (int column = 0; column < 3; column++) {
        double unit[3] = {0}, once[3], twice[3];
        unit[column] = 1;
        vector_cross(once, axis, unit);
        vector_cross(twice, axis, once);
        for (int row = 0; row < 3; row++)
            motion.rows[row][column] += scale * (turn[0] * once[row] + twice[row]);
    }
    for (int row = 0; row < 3; row++)
        motion.rows[row][3] = to[row] - vector_dot(motion.rows[row], from);
    return motion;
}
