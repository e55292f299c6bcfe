// Eight points at a time, seen from the eye. Only kernels include this.
#pragma once

#include "base/lanes.h"
#include "render/view.h"

// Eight points as x and y from the picture's middle, not yet divided by depth, and depth.
typedef struct {
    f32x8 x, y, depth;
} eye_points;

ALWAYS_INLINE eye_points to_eye(const projection *onto, i32x8 x, i32x8 y, i32x8 z) {
    f32x8 along[3] = {__builtin_convertvector((i32x8)((u32x8)x - (uint32_t)onto->base[0]), f32x8),
                      __builtin_convertvector((i32x8)((u32x8)y - (uint32_t)onto->base[1]), f32x8),
                      __builtin_convertvector((i32x8)((u32x8)z - (uint32_t)onto->base[2]), f32x8)};
    f32x8 out[3];
    for (int row = 0; row < 3; row++) {
        const float *factors = onto->rows[row];
        out[row] = (along[0] * factors[0] + along[1] * factors[1]) + (along[2] * factors[2] + factors[3]);
    }
    return (eye_points){out[0], out[1], out[2]};
}
