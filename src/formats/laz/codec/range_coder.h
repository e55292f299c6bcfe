// The range coder, for all lanes at once. Models, and whatever else a lane remembers, lie in one stretch
// of memory and are named by their offset in it, so that choosing among them is vector arithmetic.
#pragma once

#include "formats/laz/chunk.h"
#include "formats/laz/codec/model.h"

typedef struct {
    words range, code, at, end;
    words live;            // the lanes that code anything
    words faulty, changed; // as in laz_stream
    words low, held;       // encoding: the two halves of `low` in laz_stream
    uint8_t *bytes;
    uint8_t *memory; // it begins with the idle model
} range_coder;

// The value that an encoder finds in a column. A decoder has none yet.
#define GIVEN(value) (ENCODING ? (value) : all(0))

#define MEMBER(type, member) ((uint32_t)offsetof(type, member))

// Makes the memory, with `size` bytes for each lane, and gives the offsets of those.
static bool coder_allocate(range_coder *coder, size_t size, arena *scratch, words *states) {
    size_t stride = (size / 4096 + 1) * 4096 + 576; // so that the lanes fall into different cache sets
    coder->memory = arena_take(scratch, sizeof(time_model) + LANES * stride);
    if (!coder->memory)
        return false;
    idle_model_reset((time_model *)coder->memory);
    FOR_EACH_LANE (lane)
        (*states)[lane] = (uint32_t)(sizeof(time_model) + (size_t)lane * stride);
    return true;
}

// Takes over one stream of each chunk whose bit is set in `live`. The other lanes idle at the start of the
// bytes, which an encoder keeps free for them.
static void coder_load(range_coder *coder, const laz_group *group, size_t stream, unsigned live) {
    static const laz_stream IDLE = {.range = UINT32_MAX, .at = 4, .end = 4};
    coder->bytes = group->bytes;
    coder->faulty = coder->changed = all(0);
    for (int lane = 0; lane < LANES; lane++) {
        const laz_stream *state = live >> lane & 1 ? &group->chunks[lane].streams[stream] : &IDLE;
        coder->live[lane] = live >> lane & 1 ? UINT32_MAX : 0;
        coder->range[lane] = state->range;
        coder->code[lane] = state->code;
        coder->low[lane] = (uint32_t)state->low;
        coder->held[lane] = (uint32_t)(state->low >> 32);
        coder->at[lane] = state->at;
        coder->end[lane] = state->end;
    }
}

static void coder_store(const range_coder *coder, laz_group *group, size_t stream) {
    FOR_EACH_LANE_IN (lane, coder->live) {
        laz_stream *state = &group->chunks[lane].streams[stream];
        state->range = coder->range[lane];
        state->code = coder->code[lane];
        state->low = (uint64_t)coder->held[lane] << 32 | coder->low[lane];
        state->at = coder->at[lane];
        state->faulty |= coder->faulty[lane] != 0;
        state->changed |= coder->changed[lane] != 0;
    }
}

// Called once for each point. It keeps a decoder that ran out inside the margin after its input.
ALWAYS_INLINE void coder_check(range_coder *coder) {
    if (ENCODING)
        return;
    words inside = lesser(coder->at, coder->end);
    coder->faulty |= differ(inside, coder->at);
    coder->at = inside;
}

ALWAYS_INLINE void note_changes(range_coder *coder, words changes) {
    if (ENCODING)
        coder->changed |= changes;
}

// The next four bytes of input. Asked for early, they are there when narrowing needs them.
ALWAYS_INLINE words look_ahead(const range_coder *coder) {
    return ENCODING ? all(0) : swap_bytes(gather(coder->bytes, coder->at));
}

// A symbol leaves at least nine bits of range; raw bits may leave only five.
ALWAYS_INLINE void narrow(range_coder *coder, words start, words width, words ahead, bool raw) {
    words shift =
        (equal(width >> 24, 0) & 8) + (equal(width >> 16, 0) & 8) + (raw ? equal(width >> 8, 0) & 8 : all(0));
    if (LANES == 1)
        shift = all((uint32_t)__builtin_clz(width[0]) & 24);
    words at = coder->at;
    coder->range = width << shift;
    coder->at = at + (shift >> 3);
    if (!ENCODING) {
        coder->code = (coder->code - start) << shift | ahead >> 1 >> (31 - shift);
        return;
    }
    words low = coder->low + start, carry = (words)(low < start), held = coder->held - carry;
    if (UNLIKELY(any(carry & equal(held, 0)))) {
        FOR_EACH_LANE_IN (lane, carry & equal(held, 0))
            laz_carry(coder->bytes + at[lane]);
    }
    coder->low = low << shift;
    coder->held = held << shift | low >> 1 >> (31 - shift);
    scatter(coder->bytes, at - 4, swap_bytes(held));
}

// What a step found in the models: the start and the end of each symbol's interval, as two 16-bit halves.
typedef struct {
    words symbols, intervals;
} found_symbols;

// These two also count the symbols.
ALWAYS_INLINE found_symbols look_up_symbols(uint8_t *memory, unsigned most_symbols, words models,
                                            words symbols) {
    SPLIT(places, models + 2 * symbols);
    uint32_t intervals[LANES];
    FOR_EACH_LANE (lane) {
        uint8_t *end = memory + places[lane] + sizeof(model);
        intervals[lane] = load_u32(end - 2);
        ++*(uint16_t *)(end + 2 * (size_t)model_room(most_symbols));
    }
    return (found_symbols){symbols, join(intervals)};
}

ALWAYS_INLINE found_symbols search_symbols(uint8_t *memory, unsigned most_symbols, const uint32_t *models,
                                           words values) {
    SPLIT(limits, (values + 1) ^ END_BIAS);
    size_t groups[LANES];
    uint32_t intervals[LANES], doubled[LANES];
    FOR_EACH_LANE (lane)
        groups[lane] = model_find_group((model *)(memory + models[lane]), most_symbols, &limits[lane]);
    FOR_EACH_LANE (lane) {
        model *head = (model *)(memory + models[lane]);
        size_t place = model_find(head, most_symbols, &limits[lane], groups[lane]);
        doubled[lane] = (uint32_t)place;
        intervals[lane] = load_u32((uint8_t *)model_ends(head) + place - 2);
        ++*(uint16_t *)((uint8_t *)model_counts(head, model_room(most_symbols)) + place);
    }
    return (found_symbols){join(doubled) >> 1, join(intervals)};
}

// `most_symbols` is a constant that no model's number of symbols exceeds. Lanes that are not `wanted` code
// nothing, and give symbol 0.
ALWAYS_INLINE words code_scaled(range_coder *coder, unsigned most_symbols, words models, words scale_bits,
                                words symbols, words wanted) {
    uint8_t *memory = coder->memory;
    wanted &= coder->live;
    words range = coder->range, unit = range >> scale_bits,
          values = ENCODING ? all(0) : divide(coder->code, unit);
    models &= wanted;
    SPLIT(offsets, models);
    words ahead = look_ahead(coder);
    found_symbols found = ENCODING ? look_up_symbols(memory, most_symbols, models, symbols & wanted)
                                   : search_symbols(memory, most_symbols, offsets, values);
    words ends = found.intervals ^ (END_BIAS * 0x10001U), start = unit * (ends & 0xFFFF);
    // The last symbol takes the remainder, and only its end has the top bit.
    narrow(coder, start, pick((words)((signed_words)ends < 0), range, unit * (ends >> 16)) - start, ahead,
           false);
    FOR_EACH_LANE (lane) {
        model *head = (model *)(memory + offsets[lane]);
        if (UNLIKELY(--head->countdown == 0))
            model_adapt(head);
    }
    return found.symbols;
}

// With several lanes these are long, and calls keep the loop over a point within the instruction cache.
#if WIDE
#define CODING_STEP NEVER_INLINE
#else
#define CODING_STEP ALWAYS_INLINE
#endif

CODING_STEP words code_small_symbols(range_coder *coder, words models, words symbols, words wanted) {
    return code_scaled(coder, GROUP + 1, models, all(SYMBOL_SCALE_BITS), symbols, wanted);
}

CODING_STEP words code_bytes(range_coder *coder, words models, words symbols, words wanted) {
    return code_scaled(coder, BYTE_ROOM, models, all(SYMBOL_SCALE_BITS), symbols, wanted);
}

// Bytes as their differences from predictions. Lanes that are not wanted give the prediction.
ALWAYS_INLINE words code_byte_steps(range_coder *coder, words models, words predictions, words bytes,
                                    words wanted) {
    return (predictions + code_bytes(coder, models, (bytes - predictions) & 255, wanted)) & 255;
}

// From none to 19 bits in each lane.
ALWAYS_INLINE words code_few_bits(range_coder *coder, words bits, words values) {
    words width = coder->range >> bits, none = equal(bits, 0);
    if (!ENCODING) {
        values = divide(coder->code, pick(none, all(1 << 30), width)) & ~none;
        coder->faulty |= differ(values >> bits, all(0));
    }
    narrow(coder, values * width, width, look_ahead(coder), true);
    return values;
}

// Up to 32 bits. Twenty or more are coded in two pieces.
NEVER_INLINE words code_bits(range_coder *coder, words bits, words values) {
    bits &= coder->live;
    words first_bits = pick(above(bits, 19), all(16), bits), second_bits = bits - first_bits;
    words first = code_few_bits(coder, first_bits, values & ((all(1) << first_bits) - 1));
    return code_few_bits(coder, second_bits, values >> 16 & ((all(1) << second_bits) - 1)) << 16 | first;
}

// Models that the previous value of a byte selects. Few are ever used, so each is made when first needed.
#define DEFINE_FAMILY(name, size)                                                                            \
    typedef struct {                                                                                         \
        uint32_t ready[256];                                                                                 \
        byte_model models[size];                                                                             \
    } name
DEFINE_FAMILY(small_family, 64);
DEFINE_FAMILY(large_family, 256);

#define FAMILY_RESET(family) memset((family).ready, 0, sizeof(family).ready)

ALWAYS_INLINE words family_members(range_coder *coder, words families, words members, unsigned symbols) {
    words flags = families + 4 * members,
          models = families + MEMBER(small_family, models) + members * sizeof(byte_model);
    words missing = equal(gather(coder->memory, flags), 0);
    if (UNLIKELY(any(missing))) {
        FOR_EACH_LANE_IN (lane, missing) {
            store_u32(coder->memory + flags[lane], 1);
            model_reset((model *)(coder->memory + models[lane]), symbols, symbols);
        }
    }
    return models;
}
