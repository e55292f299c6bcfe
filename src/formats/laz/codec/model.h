// Adaptive models. The bit model is one of them too, with two symbols on a coarser scale, so that the
// integer coder needs no branch for it.
#pragma once

#include "base/simd.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifdef __SSE2__
#include <immintrin.h>
#endif

enum { SYMBOL_SCALE_BITS = 15, BIT_SCALE_BITS = 13, GROUP = 16, MODEL_TOP = INT16_MAX };

// `top[s]` is the highest cumulative value that belongs to symbol s, which fits a signed 16-bit compare.
// From the last symbol on it is MODEL_TOP, and before the first, in `floor`, it is -1.
typedef struct {
    uint32_t countdown, period, total, symbols, capacity, scale_bits;
    int16_t unused[3], floor;
} model;

// The arrays follow the head without a gap. `group_top` repeats the top of every sixteenth symbol.
#define DEFINE_MODEL(name, room, groups)                                                                     \
    typedef struct {                                                                                         \
        _Alignas(32) model head;                                                                             \
        int16_t top[room];                                                                                   \
        uint16_t count[room];                                                                                \
        int16_t group_top[groups];                                                                           \
    } name

enum { SMALL_ROOM = 48, BYTE_ROOM = 256, TIME_ROOM = 528 };
DEFINE_MODEL(small_model, SMALL_ROOM, GROUP);   // up to 33 symbols
DEFINE_MODEL(byte_model, BYTE_ROOM, GROUP);     // up to 256
DEFINE_MODEL(time_model, TIME_ROOM, 3 * GROUP); // up to 516

// The room of the smallest kind of model that holds that many symbols.
ALWAYS_INLINE unsigned model_room(unsigned symbols) {
    return symbols <= 33 ? SMALL_ROOM : symbols <= BYTE_ROOM ? BYTE_ROOM : TIME_ROOM;
}

ALWAYS_INLINE int16_t *model_tops(model *head) {
    return (int16_t *)(head + 1);
}

ALWAYS_INLINE uint16_t *model_counts(model *head, size_t room) {
    return (uint16_t *)(head + 1) + room;
}

ALWAYS_INLINE int16_t *model_group_tops(model *head, size_t room) {
    return model_tops(head) + 2 * room;
}

// How many of sixteen ascending values are below `value`.
ALWAYS_INLINE size_t count_below(const int16_t *tops, int value) {
#if defined(__AVX2__)
    __m256i below =
        _mm256_cmpgt_epi16(_mm256_set1_epi16((short)value), _mm256_load_si256((const __m256i *)tops));
    return (size_t)__builtin_popcountll((uint32_t)_mm256_movemask_epi8(below)) / 2;
#elif defined(__SSE2__)
    __m128i wanted = _mm_set1_epi16((short)value);
    __m128i below = _mm_packs_epi16(_mm_cmpgt_epi16(wanted, _mm_load_si128((const __m128i *)tops)),
                                    _mm_cmpgt_epi16(wanted, _mm_load_si128((const __m128i *)tops + 1)));
    return (size_t)__builtin_ctz(~(unsigned)_mm_movemask_epi8(below));
#else
    uint16_t below = 0;
    for (int i = 0; i < GROUP; i++)
        below += tops[i] < (int16_t)value;
    return below;
#endif
}

ALWAYS_INLINE size_t model_find(model *head, unsigned most_symbols, int value) {
    const int16_t *tops = model_tops(head);
    if (most_symbols <= GROUP + 1)
        return count_below(tops, value);
    if (most_symbols <= 2 * GROUP + 1)
        return count_below(tops, value) + count_below(tops + GROUP, value);
    const int16_t *group_tops = model_group_tops(head, model_room(most_symbols));
    size_t group = count_below(group_tops, value);
    if (most_symbols > BYTE_ROOM)
        group += count_below(group_tops + GROUP, value);
    return group * GROUP + count_below(tops + group * GROUP, value);
}

typedef uint16_t u16x8 __attribute__((vector_size(16), may_alias));

static void model_build(model *head) {
    size_t symbols = head->symbols, groups = (symbols + GROUP - 1) / GROUP;
    const uint16_t *counts = model_counts(head, head->capacity);
    uint16_t *tops = (uint16_t *)model_tops(head);
    const u16x8 zero = {0};
    u16x8 carried = zero;
    for (size_t i = 0; i < groups * GROUP; i += 8) {
        u16x8 sums = *(const u16x8 *)(counts + i);
        sums += __builtin_shufflevector(zero, sums, 7, 8, 9, 10, 11, 12, 13, 14);
        sums += __builtin_shufflevector(zero, sums, 6, 7, 8, 9, 10, 11, 12, 13);
        sums += __builtin_shufflevector(zero, sums, 4, 5, 6, 7, 8, 9, 10, 11);
        *(u16x8 *)(tops + i) = sums + carried;
        carried += __builtin_shufflevector(sums, sums, 7, 7, 7, 7, 7, 7, 7, 7);
    }
    uint32_t factor = 0x80000000U / head->total;
    uint16_t whole = (uint16_t)(factor >> 16), fraction = (uint16_t)factor, total = (uint16_t)head->total;
    for (size_t i = 0; i < groups * GROUP; i++) {
        uint16_t sum = tops[i];
        uint16_t top = (uint16_t)(whole * sum + (uint16_t)((uint32_t)fraction * sum >> 16) - 1);
        tops[i] = sum == total ? MODEL_TOP : top;
    }
    if (head->capacity > SMALL_ROOM && !ENCODING)
        for (size_t group = 0; group < groups; group++)
            model_group_tops(head, head->capacity)[group] = (int16_t)tops[group * GROUP + GROUP - 1];
}

// `most_symbols` is what the coding calls will pass, and picks the kind of model that `head` belongs to.
static void model_reset(model *head, unsigned symbols, unsigned most_symbols) {
    size_t room = model_room(most_symbols);
    *head = (model){.countdown = (symbols + 6) / 2,
                    .period = (symbols + 6) / 2,
                    .total = symbols,
                    .symbols = symbols,
                    .capacity = room,
                    .scale_bits = SYMBOL_SCALE_BITS,
                    .floor = -1};
    for (size_t i = 0; i < room; i++) {
        model_tops(head)[i] = MODEL_TOP;
        model_counts(head, room)[i] = i < symbols;
    }
    for (size_t i = 0; i < (room == TIME_ROOM ? 3 * GROUP : GROUP); i++)
        model_group_tops(head, room)[i] = MODEL_TOP;
    model_build(head);
}

static void bit_model_reset(byte_model *bit) {
    model_reset(&bit->head, 2, BYTE_ROOM);
    bit->head.scale_bits = BIT_SCALE_BITS;
    bit->top[0] = (1 << (BIT_SCALE_BITS - 1)) - 1;
}

static void bit_model_adapt(byte_model *bit) {
    model *head = &bit->head;
    if (head->total > 1U << BIT_SCALE_BITS) {
        bit->count[0] = (uint16_t)((bit->count[0] + 1) / 2);
        head->total = (head->total + 1) / 2;
        head->total += head->total == bit->count[0];
    }
    bit->top[0] = (int16_t)((bit->count[0] * (0x80000000U / head->total) >> 18) - 1);
}

static __attribute__((noinline)) void model_adapt(model *head) {
    bool is_bit = head->scale_bits == BIT_SCALE_BITS;
    head->total += head->period;
    uint32_t longest = is_bit ? 64 : 8 * (head->symbols + 6), longer = 5 * head->period / 4;
    head->countdown = head->period = longer < longest ? longer : longest;
    if (is_bit) {
        bit_model_adapt((byte_model *)head);
        return;
    }
    if (head->total > 1U << SYMBOL_SCALE_BITS) {
        uint16_t *counts = model_counts(head, head->capacity), total = 0;
        for (size_t i = 0, end = (size_t)(head->symbols + GROUP - 1) / GROUP * GROUP; i < end; i++) {
            counts[i] = (uint16_t)(counts[i] + 1) >> 1;
            total += counts[i];
        }
        head->total = total;
    }
    model_build(head);
}

// Models chosen by the previous value of a byte. Few are ever used, so each is made when first needed.
typedef struct {
    bool ready[256];
    byte_model models[256];
} model_family;

static void family_reset(model_family *family) {
    memset(family->ready, 0, sizeof family->ready);
}

ALWAYS_INLINE model *family_member(model_family *family, size_t index, unsigned symbols) {
    if (UNLIKELY(!family->ready[index])) {
        family->ready[index] = true;
        model_reset(&family->models[index].head, symbols, symbols);
    }
    return &family->models[index].head;
}
