// Eight numbers at a time, in the compiler's vector types. Only kernels include this.
#pragma once

#include "base/simd.h"
#include "render/view.h"

#include <string.h>

#ifdef __AVX2__
#include <immintrin.h>
#endif

enum { LANES = 8 };
typedef float f32x8 __attribute__((vector_size(32)));
typedef int32_t i32x8 __attribute__((vector_size(32)));
typedef uint32_t u32x8 __attribute__((vector_size(32)));

#define LANE_INDICES ((i32x8){0, 1, 2, 3, 4, 5, 6, 7})

ALWAYS_INLINE f32x8 all_f32(float value) {
    return (f32x8){value, value, value, value, value, value, value, value};
}

ALWAYS_INLINE f32x8 load_f32x8(const float *from) {
    f32x8 values;
    memcpy(&values, from, sizeof values);
    return values;
}

ALWAYS_INLINE i32x8 load_i32x8(const void *from) {
    i32x8 values;
    memcpy(&values, from, sizeof values);
    return values;
}

ALWAYS_INLINE void store_x8(void *to, i32x8 values) {
    memcpy(to, &values, sizeof values);
}

ALWAYS_INLINE i32x8 select_i32(i32x8 condition, i32x8 when_set, i32x8 otherwise) {
    return (condition & when_set) | (~condition & otherwise);
}

ALWAYS_INLINE f32x8 select_f32(i32x8 condition, f32x8 when_set, f32x8 otherwise) {
    return (f32x8)select_i32(condition, (i32x8)when_set, (i32x8)otherwise);
}

// Both give `b` where either is NAN.
ALWAYS_INLINE f32x8 min_f32(f32x8 a, f32x8 b) {
#ifdef __AVX2__
    return _mm256_min_ps(a, b);
#else
    return select_f32(a < b, a, b);
#endif
}

ALWAYS_INLINE f32x8 max_f32(f32x8 a, f32x8 b) {
#ifdef __AVX2__
    return _mm256_max_ps(a, b);
#else
    return select_f32(a > b, a, b);
#endif
}

// A bit for each lane in which the condition holds.
ALWAYS_INLINE unsigned lane_bits(i32x8 condition) {
#ifdef __AVX2__
    return (unsigned)_mm256_movemask_ps((__m256)condition);
#else
    unsigned bits = 0;
    for (int lane = 0; lane < LANES; lane++)
        bits |= (unsigned)(condition[lane] & 1) << lane;
    return bits;
#endif
}

ALWAYS_INLINE float least_lane(f32x8 values) {
    values = min_f32(values, __builtin_shufflevector(values, values, 4, 5, 6, 7, 0, 1, 2, 3));
    values = min_f32(values, __builtin_shufflevector(values, values, 2, 3, 0, 1, 6, 7, 4, 5));
    return min_f32(values, __builtin_shufflevector(values, values, 1, 0, 3, 2, 5, 4, 7, 6))[0];
}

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
