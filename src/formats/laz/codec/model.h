// Adaptive models. The bit model is one of them too, with two symbols on a coarser scale, so that the
// integer coder needs no branch for it.
#pragma once

#include "formats/laz/codec/words.h"

enum {
    SYMBOL_SCALE_BITS = 15,
    BIT_SCALE_BITS = 13,
    GROUP = 16,
    END_BIAS = 0x8000,
    MODEL_END = UINT16_MAX ^ END_BIAS
};

// `end[s]` is the cumulative value at which symbol s ends. From the last symbol on it is MODEL_END, which
// is more than any range holds. Before the first, in `start`, it is 0. All have END_BIAS flipped, since
// vectors compare signed numbers.
typedef struct {
    uint32_t countdown, period, total, symbols, capacity;
    bool is_bit;
    uint16_t unused[4], start;
} model;

_Static_assert(sizeof(model) == 32 && offsetof(model, start) == 30, "`start` comes just before the ends");

// The arrays follow the head without a gap. `group_end` repeats the end of every sixteenth symbol.
#define DEFINE_MODEL(name, room, groups)                                                                     \
    typedef struct {                                                                                         \
        _Alignas(32) model head;                                                                             \
        uint16_t end[room];                                                                                  \
        uint16_t count[room];                                                                                \
        uint16_t group_end[groups];                                                                          \
    } name

enum { SMALL_ROOM = 48, BYTE_ROOM = 256, TIME_ROOM = 528 };
DEFINE_MODEL(small_model, SMALL_ROOM, GROUP);   // up to 33 symbols
DEFINE_MODEL(byte_model, BYTE_ROOM, GROUP);     // up to 256
DEFINE_MODEL(time_model, TIME_ROOM, 3 * GROUP); // up to 516

// The room of the smallest kind of model that holds that many symbols.
ALWAYS_INLINE unsigned model_room(unsigned symbols) {
    return symbols <= 33 ? SMALL_ROOM : symbols <= BYTE_ROOM ? BYTE_ROOM : TIME_ROOM;
}

ALWAYS_INLINE uint16_t *model_ends(model *head) {
    return (uint16_t *)(head + 1);
}

ALWAYS_INLINE uint16_t *model_counts(model *head, size_t room) {
    return (uint16_t *)(head + 1) + room;
}

ALWAYS_INLINE uint16_t *model_group_ends(model *head, size_t room) {
    return model_ends(head) + 2 * room;
}

// How many of 16 or 32 ascending ends are below `limit`, times two: the bytes that they take.
ALWAYS_INLINE size_t bytes_below(const uint8_t *ends, int count, const uint32_t *limit) {
#if defined(__AVX2__)
    __m256i wanted = _mm256_set1_epi16((short)load_u16(limit));
    uint64_t below = (uint32_t)_mm256_movemask_epi8(_mm256_cmpgt_epi16(wanted, ((const __m256i *)ends)[0]));
    if (count > GROUP)
        below |=
            (uint64_t)(uint32_t)_mm256_movemask_epi8(_mm256_cmpgt_epi16(wanted, ((const __m256i *)ends)[1]))
            << 32;
    return (size_t)__builtin_popcountll(below);
#elif defined(__SSE2__)
    __m128i wanted = _mm_set1_epi16((short)*limit);
    uint64_t below = 0;
    for (size_t group = 0; group < (size_t)count; group += GROUP) {
        const __m128i *pair = (const __m128i *)(ends + 2 * group);
        below |= (uint64_t)_mm_movemask_epi8(
                     _mm_packs_epi16(_mm_cmpgt_epi16(wanted, pair[0]), _mm_cmpgt_epi16(wanted, pair[1])))
                 << group;
    }
    return 2 * (size_t)__builtin_ctzll(~below);
#else
    uint16_t below = 0;
    for (int i = 0; i < count; i++)
        below += ((const int16_t *)ends)[i] < (int16_t)*limit;
    return 2 * (size_t)below;
#endif
}

// The search for the symbol whose end is the first not below `limit`, in bytes from the first end. Large
// models find the group of sixteen first.
ALWAYS_INLINE size_t model_find_group(model *head, unsigned most_symbols, const uint32_t *limit) {
    size_t room = model_room(most_symbols);
    if (room == SMALL_ROOM)
        return 0;
    return GROUP * bytes_below((const uint8_t *)model_group_ends(head, room),
                               room == TIME_ROOM ? 2 * GROUP : GROUP, limit);
}

ALWAYS_INLINE size_t model_find(model *head, unsigned most_symbols, const uint32_t *limit, size_t group) {
    bool wide = model_room(most_symbols) == SMALL_ROOM && most_symbols > GROUP + 1;
    return group + bytes_below((const uint8_t *)model_ends(head) + group, wide ? 2 * GROUP : GROUP, limit);
}

typedef uint16_t u16x8 __attribute__((vector_size(16), may_alias));

static void model_build(model *head) {
    size_t symbols = head->symbols, groups = (symbols + GROUP - 1) / GROUP;
    const uint16_t *counts = model_counts(head, head->capacity);
    uint16_t *ends = model_ends(head);
    const u16x8 zero = {0};
    u16x8 carried = zero;
    for (size_t i = 0; i < groups * GROUP; i += 8) {
        u16x8 sums = *(const u16x8 *)(counts + i);
        sums += __builtin_shufflevector(zero, sums, 7, 8, 9, 10, 11, 12, 13, 14);
        sums += __builtin_shufflevector(zero, sums, 6, 7, 8, 9, 10, 11, 12, 13);
        sums += __builtin_shufflevector(zero, sums, 4, 5, 6, 7, 8, 9, 10, 11);
        *(u16x8 *)(ends + i) = sums + carried;
        carried += __builtin_shufflevector(sums, sums, 7, 7, 7, 7, 7, 7, 7, 7);
    }
    uint32_t factor = 0x80000000U / head->total;
    uint16_t whole = (uint16_t)(factor >> 16), fraction = (uint16_t)factor, total = (uint16_t)head->total;
    for (size_t i = 0; i < groups * GROUP; i++) {
        uint16_t sum = ends[i];
        uint16_t end = (uint16_t)(whole * sum + (uint16_t)((uint32_t)fraction * sum >> 16));
        ends[i] = sum == total ? MODEL_END : end ^ END_BIAS;
    }
    if (head->capacity > SMALL_ROOM && !ENCODING)
        for (size_t group = 0; group < groups; group++)
            model_group_ends(head, head->capacity)[group] = ends[group * GROUP + GROUP - 1];
}

// `most_symbols` is what the coding calls will pass, and picks the kind of model that `head` belongs to.
static void model_reset(model *head, unsigned symbols, unsigned most_symbols) {
    size_t room = model_room(most_symbols);
    *head = (model){.countdown = (symbols + 6) / 2,
                    .period = (symbols + 6) / 2,
                    .total = symbols,
                    .symbols = symbols,
                    .capacity = room,
                    .start = END_BIAS};
    for (size_t i = 0; i < room; i++) {
        model_ends(head)[i] = MODEL_END;
        model_counts(head, room)[i] = i < symbols;
    }
    for (size_t i = 0; i < (room == TIME_ROOM ? 3 * GROUP : GROUP); i++)
        model_group_ends(head, room)[i] = MODEL_END;
    model_build(head);
}

static void bit_model_reset(byte_model *bit) {
    model_reset(&bit->head, 2, BYTE_ROOM);
    bit->head.is_bit = true;
    bit->end[0] = 1 << (BIT_SCALE_BITS - 1) ^ END_BIAS;
}

static void bit_model_adapt(byte_model *bit) {
    model *head = &bit->head;
    if (head->total > 1U << BIT_SCALE_BITS) {
        bit->count[0] = (uint16_t)((bit->count[0] + 1) / 2);
        head->total = (head->total + 1) / 2;
        head->total += head->total == bit->count[0];
    }
    bit->end[0] = (uint16_t)(bit->count[0] * (0x80000000U / head->total) >> 18 ^ END_BIAS);
}

// A model with one certain symbol, which costs no bits. A lane that has nothing to code in some step uses
// it instead of branching off. It is large enough to pass for any kind of model.
static void idle_model_reset(time_model *idle) {
    for (uint16_t *end = model_ends(&idle->head); end < (uint16_t *)(idle + 1); end++)
        *end = MODEL_END;
    idle->head = (model){.countdown = UINT32_MAX, .symbols = 1, .start = END_BIAS};
}

static __attribute__((noinline)) void model_adapt(model *head) {
    if (head->symbols == 1) {
        head->countdown = UINT32_MAX;
        return;
    }
    bool is_bit = head->is_bit;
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
