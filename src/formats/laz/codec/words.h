// One 32-bit word for each lane. A mask is all ones in the lanes where something holds, and else zero.
#pragma once

#include "base/endian.h"
#include "base/simd.h"

#include <stdbool.h>
#include <stddef.h>

#ifdef __SSE2__
#include <immintrin.h>
#endif

#if !WIDE
#define LANES 1
#elif defined(__AVX2__)
#define LANES 8
#else
#define LANES 4
#endif

typedef uint32_t words __attribute__((vector_size(4 * LANES)));
typedef int32_t signed_words __attribute__((vector_size(4 * LANES)));
typedef float floats __attribute__((vector_size(4 * LANES)));

#define NEVER_INLINE static __attribute__((noinline, unused))
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names to declare
#define FOR_EACH_LANE(lane) _Pragma("GCC unroll 8") for (int lane = 0; (lane) < LANES; (lane)++)
#define FOR_EACH_LANE_IN(lane, mask)                                                                         \
    for (unsigned lanes_left = lane_bits(mask), lane = 0;                                                    \
         lanes_left && ((lane) = __builtin_ctz(lanes_left), 1); lanes_left &= lanes_left - 1)

ALWAYS_INLINE words all(uint32_t value) {
    return (words){0} + value;
}

ALWAYS_INLINE words equal(words a, uint32_t b) {
    return (words)(a == b);
}

ALWAYS_INLINE words differ(words a, words b) {
    return (words)(a != b);
}

// As signed numbers.
ALWAYS_INLINE words above(words a, int32_t b) {
    return (words)((signed_words)a > b);
}

ALWAYS_INLINE words has_bit(words a, uint32_t bit) {
    return equal(a & bit, bit);
}

ALWAYS_INLINE words pick(words mask, words when_set, words otherwise) {
    return (mask & when_set) | (~mask & otherwise);
}

// As signed numbers.
ALWAYS_INLINE words lesser(words a, words b) {
#if LANES == 8
    return (words)_mm256_min_epi32((__m256i)a, (__m256i)b);
#else
    return pick((words)((signed_words)a < (signed_words)b), a, b);
#endif
}

ALWAYS_INLINE words greater(words a, words b) {
#if LANES == 8
    return (words)_mm256_max_epi32((__m256i)a, (__m256i)b);
#else
    return pick((words)((signed_words)a > (signed_words)b), a, b);
#endif
}

ALWAYS_INLINE unsigned lane_bits(words mask) {
#if LANES == 8
    return (unsigned)_mm256_movemask_ps((__m256)mask);
#elif LANES == 4 && defined(__SSE2__)
    return (unsigned)_mm_movemask_ps((__m128)mask);
#else
    unsigned bits = 0;
    FOR_EACH_LANE (lane)
        bits |= (mask[lane] & 1) << lane;
    return bits;
#endif
}

ALWAYS_INLINE bool any(words mask) {
    return lane_bits(mask) != 0;
}

// The lanes as plain numbers. They go through memory, where reading each is cheaper than extracting it.
typedef union {
    words together;
    uint32_t lanes[LANES];
} split_words;

#define SPLIT(name, value)                                                                                   \
    split_words name##_memory = {value};                                                                     \
    if (LANES > 1)                                                                                           \
        __asm__("" : "+m"(name##_memory));                                                                   \
    const uint32_t *name = name##_memory.lanes
// NOLINTEND(bugprone-macro-parentheses)

ALWAYS_INLINE words join(const uint32_t lanes[LANES]) {
#if LANES == 8
    return (words){lanes[0], lanes[1], lanes[2], lanes[3], lanes[4], lanes[5], lanes[6], lanes[7]};
#elif LANES == 4
    return (words){lanes[0], lanes[1], lanes[2], lanes[3]};
#else
    return (words){lanes[0]};
#endif
}

ALWAYS_INLINE words gather(const uint8_t *memory, words offsets) {
    SPLIT(places, offsets);
    uint32_t values[LANES];
    FOR_EACH_LANE (lane)
        values[lane] = load_u32(memory + places[lane]);
    return join(values);
}

ALWAYS_INLINE void scatter(uint8_t *memory, words offsets, words values) {
    SPLIT(places, offsets);
    SPLIT(each, values);
    FOR_EACH_LANE (lane)
        store_u32(memory + places[lane], each[lane]);
}

ALWAYS_INLINE words swap_bytes(words values) {
#if LANES == 8
    const __m128i order = _mm_setr_epi8(3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12);
    return (words)_mm256_shuffle_epi8((__m256i)values, _mm256_set_m128i(order, order));
#else
    uint32_t swapped[LANES];
    FOR_EACH_LANE (lane)
        swapped[lane] = __builtin_bswap32(values[lane]);
    return join(swapped);
#endif
}

// Exact for quotients below 2^20 and divisors from 32 to below 2^31. The estimate in floats is made to err
// on the low side, by less than one.
ALWAYS_INLINE words divide(words dividends, words divisors) {
    if (LANES == 1)
        return dividends / divisors;
    floats halves = __builtin_convertvector((signed_words)(dividends >> 1), floats);
    floats estimates = halves * (2 - 0x1p-20F) / __builtin_convertvector((signed_words)divisors, floats);
    words quotients = (words) __builtin_convertvector(estimates, signed_words);
    return quotients - (words)(dividends - quotients * divisors >= divisors);
}

// The number of bits that each value needs. The exponent of a float tells, if rounding cannot raise it.
ALWAYS_INLINE words bit_length(words values) {
    if (LANES == 1)
        return all(63 - (uint32_t)__builtin_clzll(2 * (uint64_t)values[0] + 1));
    words exponents = (words) __builtin_convertvector((signed_words)(values & ~(values >> 1)), floats) >> 23;
    return lesser(greater(exponents - 126, all(0)), all(32));
}
