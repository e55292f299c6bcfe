// Eight numbers at a time, in the compiler's vector types. Only kernels include this.
#pragma once

#include "base/simd.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#ifdef __AVX2__
#include <immintrin.h>
#endif

enum { LANES = 8 };
typedef float f32x8 __attribute__((vector_size(32)));
typedef int32_t i32x8 __attribute__((vector_size(32)));
typedef uint32_t u32x8 __attribute__((vector_size(32)));
typedef uint16_t u16x16 __attribute__((vector_size(32)));
typedef float f32x4 __attribute__((vector_size(16)));
typedef int32_t i32x4 __attribute__((vector_size(16)));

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

ALWAYS_INLINE i32x8 load_shorts(const uint16_t *from) {
#ifdef __AVX2__
    return (i32x8)_mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)from));
#else
    return (i32x8){from[0], from[1], from[2], from[3], from[4], from[5], from[6], from[7]};
#endif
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

// `bits` has to be a constant.
#ifdef __AVX2__
#define blend_bits(when_set, otherwise, bits) ((f32x8)_mm256_blend_ps(otherwise, when_set, bits))
#else
#define blend_bits(when_set, otherwise, bits) select_f32(lanes_of_bits(bits), when_set, otherwise)
#endif

// Only the lowest three bits of each choice count.
ALWAYS_INLINE i32x8 pick_lanes(i32x8 values, i32x8 choices) {
#ifdef __AVX2__
    return (i32x8)_mm256_permutevar8x32_epi32((__m256i)values, (__m256i)choices);
#else
    for (int lane = 0; lane < LANES; lane++)
        choices[lane] = values[choices[lane] & 7];
    return choices;
#endif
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

// Its last bit depends on the processor.
ALWAYS_INLINE f32x8 multiply_add(f32x8 a, f32x8 b, f32x8 added) {
#ifdef __FMA__
    return _mm256_fmadd_ps(a, b, added);
#else
    return a * b + added;
#endif
}

// NAN becomes `low`.
ALWAYS_INLINE f32x8 clamp_f32(f32x8 values, float low, float high) {
    return min_f32(max_f32(values, all_f32(low)), all_f32(high));
}

// A bit for each lane that is negative, as a condition that holds is.
ALWAYS_INLINE unsigned lane_bits(i32x8 condition) {
#ifdef __AVX2__
    return (unsigned)_mm256_movemask_ps((__m256)condition);
#else
    unsigned bits = 0;
    for (int lane = 0; lane < LANES; lane++)
        bits |= (unsigned)(condition[lane] < 0) << lane;
    return bits;
#endif
}

ALWAYS_INLINE i32x8 lanes_of_bits(unsigned bits) {
    return (((i32x8){0} + (int32_t)bits) & (i32x8){1, 2, 4, 8, 16, 32, 64, 128}) != 0;
}

ALWAYS_INLINE f32x8 to_f32(i32x8 values) {
    return __builtin_convertvector(values, f32x8);
}

ALWAYS_INLINE i32x8 to_i32(f32x8 values) {
    return __builtin_convertvector(values, i32x8);
}

ALWAYS_INLINE f32x8 sqrt_f32(f32x8 values) {
#ifdef __AVX2__
    return _mm256_sqrt_ps(values);
#else
    for (int lane = 0; lane < LANES; lane++)
        values[lane] = sqrtf(values[lane]);
    return values;
#endif
}

ALWAYS_INLINE f32x8 join_halves(f32x4 low, f32x4 high) {
#ifdef __AVX2__
    return _mm256_set_m128(high, low);
#else
    return __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7);
#endif
}

ALWAYS_INLINE u32x8 gather_u32(const uint32_t *values, i32x8 at) {
#ifdef __AVX2__
    return (u32x8)_mm256_i32gather_epi32((const int *)values, (__m256i)at, sizeof *values);
#else
    return (u32x8){values[at[0]], values[at[1]], values[at[2]], values[at[3]],
                   values[at[4]], values[at[5]], values[at[6]], values[at[7]]};
#endif
}

// Offsets in bytes, for loads lane by lane. Several loads share them, and take less than half the time that
// gathers do on many processors.
typedef struct {
    int32_t of[LANES];
} lane_offsets;

ALWAYS_INLINE lane_offsets offsets_of(i32x8 values) {
    lane_offsets offsets;
    store_x8(offsets.of, values);
    return offsets;
}

// Hides where they came from, since loading them from memory is quicker than taking the vector apart.
ALWAYS_INLINE const lane_offsets *in_memory(const lane_offsets *at) {
    __asm__("" : "+r"(at) : "m"(*at));
    return at;
}

// They need not be aligned.
ALWAYS_INLINE u32x8 load_words(const uint8_t *bytes, const lane_offsets *at) {
    uint32_t words[LANES];
    __asm__("" : "+r"(bytes)); // or each lane's address would be worked out apart, and spilled
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++)
        memcpy(&words[lane], bytes + at->of[lane], sizeof *words);
#ifdef __AVX2__
#define BLEND_PAIR(lane)                                                                                     \
    _mm256_blend_epi32(_mm256_set1_epi32((int)words[lane]), _mm256_set1_epi32((int)words[(lane) + 1]), 0xAA)
    return (u32x8)_mm256_blend_epi32(_mm256_blend_epi32(BLEND_PAIR(0), BLEND_PAIR(2), 0xCC),
                                     _mm256_blend_epi32(BLEND_PAIR(4), BLEND_PAIR(6), 0xCC), 0xF0);
#else
    return (u32x8)load_i32x8(words);
#endif
}

ALWAYS_INLINE u32x8 gather_at(const void *bytes, i32x8 offsets) {
    const lane_offsets at = offsets_of(offsets);
    return load_words(bytes, in_memory(&at));
}

// Four floats at each offset, as four vectors.
ALWAYS_INLINE void load_quads(const void *bytes, const lane_offsets *at, f32x8 out[4]) {
    f32x8 rows[4];
    at = in_memory(at);
#pragma GCC unroll 4
    for (int lane = 0; lane < 4; lane++) {
        f32x4 low, high;
        memcpy(&low, (const char *)bytes + at->of[lane], sizeof low);
        memcpy(&high, (const char *)bytes + at->of[lane + 4], sizeof high);
        rows[lane] = join_halves(low, high);
    }
#pragma GCC unroll 2
    for (int half = 0; half < 2; half++) {
        f32x8 first = half ? __builtin_shufflevector(rows[0], rows[1], 2, 10, 3, 11, 6, 14, 7, 15)
                           : __builtin_shufflevector(rows[0], rows[1], 0, 8, 1, 9, 4, 12, 5, 13),
              second = half ? __builtin_shufflevector(rows[2], rows[3], 2, 10, 3, 11, 6, 14, 7, 15)
                            : __builtin_shufflevector(rows[2], rows[3], 0, 8, 1, 9, 4, 12, 5, 13);
        out[half ? 2 : 0] = __builtin_shufflevector(first, second, 0, 1, 8, 9, 4, 5, 12, 13);
        out[half ? 3 : 1] = __builtin_shufflevector(first, second, 2, 3, 10, 11, 6, 7, 14, 15);
    }
}

// Each lane is two signed shorts. Returns the sum of their products.
ALWAYS_INLINE i32x8 multiply_pairs(i32x8 a, i32x8 b) {
#ifdef __AVX2__
    return (i32x8)_mm256_madd_epi16((__m256i)a, (__m256i)b);
#else
    return ((i32x8)((u32x8)a << 16) >> 16) * ((i32x8)((u32x8)b << 16) >> 16) + (a >> 16) * (b >> 16);
#endif
}

// Each lane's byte `first` and the next, as two shorts.
ALWAYS_INLINE i32x8 widen_byte_pair(u32x8 words, int first) {
#ifdef __AVX2__
    const u32x8 sources = (u32x8)((LANE_INDICES & 3) * 4 + first) * 0x10001 + 0x80018000;
    return (i32x8)_mm256_shuffle_epi8((__m256i)words, (__m256i)sources);
#else
    return (i32x8)((words >> 8 * first & 255) | (words >> 8 * first << 8 & 0xFF0000));
#endif
}

// Storing the lanes whose bits are set, side by side. What follows them is overwritten.
#ifdef __AVX2__
typedef __m256i lane_packing;

#define PACKED_LANE(bits, lane)                                                                              \
    (((bits) >> (lane)&1) * (lane) << 4 * __builtin_popcount((bits) & ((1U << (lane)) - 1)))
#define PACKING(bits)                                                                                        \
    (PACKED_LANE(bits, 1) | PACKED_LANE(bits, 2) | PACKED_LANE(bits, 3) | PACKED_LANE(bits, 4) |             \
     PACKED_LANE(bits, 5) | PACKED_LANE(bits, 6) | PACKED_LANE(bits, 7))
#define PACKINGS_4(first) PACKING(first), PACKING((first) + 1), PACKING((first) + 2), PACKING((first) + 3)
#define PACKINGS_16(first)                                                                                   \
    PACKINGS_4(first), PACKINGS_4((first) + 4), PACKINGS_4((first) + 8), PACKINGS_4((first) + 12)
#define PACKINGS_64(first)                                                                                   \
    PACKINGS_16(first), PACKINGS_16((first) + 16), PACKINGS_16((first) + 32), PACKINGS_16((first) + 48)

ALWAYS_INLINE lane_packing packing_of(unsigned bits) {
    static const uint32_t PACKINGS[256] = {PACKINGS_64(0U), PACKINGS_64(64U), PACKINGS_64(128U),
                                           PACKINGS_64(192U)};
    return (lane_packing)(((u32x8){0} + PACKINGS[bits]) >> (u32x8)(LANE_INDICES * 4));
}

ALWAYS_INLINE void store_packed(void *to, i32x8 values, lane_packing packing) {
    store_x8(to, (i32x8)_mm256_permutevar8x32_epi32((__m256i)values, packing));
}
#else
typedef unsigned lane_packing;

ALWAYS_INLINE lane_packing packing_of(unsigned bits) {
    return bits;
}

ALWAYS_INLINE void store_packed(void *to, i32x8 values, lane_packing packing) {
    for (char *at = to; packing; packing &= packing - 1, at += sizeof(int32_t))
        memcpy(at, &(int32_t){values[__builtin_ctz(packing)]}, sizeof(int32_t));
}
#endif

ALWAYS_INLINE float least_lane(f32x8 values) {
    values = min_f32(values, __builtin_shufflevector(values, values, 4, 5, 6, 7, 0, 1, 2, 3));
    values = min_f32(values, __builtin_shufflevector(values, values, 2, 3, 0, 1, 6, 7, 4, 5));
    return min_f32(values, __builtin_shufflevector(values, values, 1, 0, 3, 2, 5, 4, 7, 6))[0];
}
