// Integers of 8, 16 or 32 bits, as their difference from a prediction: first its size class, then its bits.
#pragma once

#include "formats/laz/codec/range_coder.h"

enum { MOST_CONTEXTS = 22 };

typedef struct {
    small_model size_class[MOST_CONTEXTS];
    byte_model body[32]; // the first is the bit model for the differences 0 and 1
} integer_coder;

static void integer_coder_reset(integer_coder *coder, unsigned width, unsigned contexts) {
    for (unsigned context = 0; context < contexts; context++)
        model_reset(&coder->size_class[context].head, width + 1, width + 1);
    bit_model_reset(&coder->body[0]);
    for (unsigned size = 1; size <= width && size < 32; size++) {
        if (size <= 8)
            model_reset(&coder->body[size].head, 1U << size, BYTE_ROOM);
        else
            coder->body[size] = coder->body[8];
    }
}

// One integer of one lane.
typedef struct {
    laz_stream *stream;
    model *size_model;
    byte_model *bodies;
    uint32_t prediction;
    uint32_t value; // given to an encoder, and set by both; bits above the width are left over
    uint32_t size_class;
    uint32_t lane; // for the caller, who may leave lanes out
} integer_step;

ALWAYS_INLINE integer_step integer_step_for(laz_stream *stream, integer_coder *coder, size_t context,
                                            uint32_t prediction, uint32_t value, int lane) {
    return (integer_step){stream,        &coder->size_class[context].head, coder->body, prediction, value, 0,
                          (uint32_t)lane};
}

ALWAYS_INLINE int32_t step_difference(const integer_step *step, unsigned width) {
    return (int32_t)((step->value - step->prediction) << (32 - width)) >> (32 - width);
}

ALWAYS_INLINE void code_size_class(integer_step *step, unsigned width) {
    unsigned size = 0;
    if (ENCODING) {
        int32_t difference = step_difference(step, width);
        uint32_t magnitude = difference > 0 ? (uint32_t)difference - 1 : 0 - (uint32_t)difference;
        size = 63 - (unsigned)__builtin_clzll(2 * (uint64_t)magnitude + 1);
    }
    step->size_class = code_symbol(step->stream, step->size_model, width + 1, size);
}

ALWAYS_INLINE void code_body(integer_step *step, unsigned width) {
    unsigned size = step->size_class;
    if (width == 32 && UNLIKELY(size == 32)) {
        step->value = step->prediction + 0x80000000U;
        return;
    }
    // Class 0 holds 0 and 1 as they are; the others count their negative half first.
    uint32_t all = (1U << size) - 1, index = 0;
    if (ENCODING) {
        int32_t difference = step_difference(step, width);
        index = (uint32_t)difference + (difference > 0 ? 0 - (all & 1) : all);
    }
    unsigned raw_bits = size > 8 ? size - 8 : 0;
    model *body = &step->bodies[size].head;
    uint32_t coded = code_scaled(step->stream, body, BYTE_ROOM, body->scale_bits, index >> raw_bits);
    if (width > 8 && raw_bits > 0) {
        uint32_t rest = index & ((1U << raw_bits) - 1);
        coded = coded << raw_bits | (UNLIKELY(raw_bits > 19) ? code_many_bits(step->stream, raw_bits, rest)
                                                             : code_few_bits(step->stream, raw_bits, rest));
    }
    if (!ENCODING) {
        uint32_t negative = 0 - (uint32_t)(coded <= all / 2);
        step->value = step->prediction + coded + (all & 1) - (negative & (all + (all & 1)));
    }
}

ALWAYS_INLINE void code_integers(integer_step *steps, int count, unsigned width) {
    FOR_EACH_LANE (lane, count)
        code_size_class(&steps[lane], width);
    FOR_EACH_LANE (lane, count)
        code_body(&steps[lane], width);
}

// For rare fields and old variants, which are not worth lanes.
static __attribute__((noinline)) void code_one_step(integer_step *step, unsigned width) {
    code_integers(step, 1, width);
}

static uint32_t code_integer(laz_stream *stream, integer_coder *coder, unsigned width, size_t context,
                             uint32_t prediction, uint32_t value) {
    integer_step step = integer_step_for(stream, coder, context, prediction, value, 0);
    code_one_step(&step, width);
    return step.value;
}
