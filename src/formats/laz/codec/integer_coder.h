// Integers of 8, 16 or 32 bits, as their difference from a prediction: first its size class, then its bits.
#pragma once

#include "formats/laz/codec/range_coder.h"

enum { MOST_CONTEXTS = 22 };

// More size classes may follow it directly.
typedef struct {
    byte_model bodies[32]; // the first is the bit model for the differences 0 and 1
    small_model size_classes[MOST_CONTEXTS];
} integer_models;

static void integer_models_reset(integer_models *models, unsigned width, size_t contexts) {
    small_model *size_classes = (small_model *)((uint8_t *)models + offsetof(integer_models, size_classes));
    model_reset(&size_classes->head, width + 1, width + 1);
    for (size_t context = 1; context < contexts; context++)
        size_classes[context] = size_classes[0];
    bit_model_reset(&models->bodies[0]);
    for (unsigned size = 1; size <= width && size < 32; size++) {
        if (size <= 8)
            model_reset(&models->bodies[size].head, 1U << size, BYTE_ROOM);
        else
            models->bodies[size] = models->bodies[8];
    }
}

typedef struct {
    words values, size_classes;
} coded_integers;

CODING_STEP words code_large_classes(range_coder *coder, words models, words sizes, words wanted) {
    return code_scaled(coder, 33, models, all(SYMBOL_SCALE_BITS), sizes, wanted);
}

// Class 0 holds the differences 0 and 1 as they are. The others count their negative half first, then
// their positive; the leading eight bits of that index have a model, and the rest are raw. Class 32 holds
// only the lowest number there is.
CODING_STEP words code_differences(range_coder *coder, words models, words sizes, words differences,
                                   words wanted) {
    words lowest = equal(sizes, 32), size = sizes & 31, span = (all(1) << size) - 1, nonzero = span & 1;
    words indices = GIVEN((differences + pick(above(differences, 0), -nonzero, span)) & ~lowest);
    words raw_bits = greater(size, all(8)) - 8, rest = indices & ((all(1) << raw_bits) - 1);
    words leading = code_scaled(coder, BYTE_ROOM, models + size * sizeof(byte_model),
                                BIT_SCALE_BITS + nonzero * (SYMBOL_SCALE_BITS - BIT_SCALE_BITS),
                                indices >> raw_bits, wanted & ~lowest);
    if (any(above(raw_bits, 0)))
        rest = UNLIKELY(any(above(raw_bits, 19))) ? code_bits(coder, raw_bits, rest)
                                                  : code_few_bits(coder, raw_bits, rest);
    indices = leading << raw_bits | rest;
    return ENCODING ? differences
                    : (indices +
                       pick((words)((signed_words)indices > (signed_words)(span >> 1)), nonzero, -span)) |
                          lowest << 31;
}

// Lanes that are not wanted code nothing, and give their prediction.
ALWAYS_INLINE coded_integers code_integers(range_coder *coder, unsigned width, words models, words contexts,
                                           words predictions, words values, words wanted) {
    words differences =
        GIVEN((words)((signed_words)((values - predictions) << (32 - width)) >> (32 - width)) & wanted &
              coder->live);
    words sizes = GIVEN(bit_length(pick(above(differences, 0), differences - 1, -differences)));
    words size_models = models + MEMBER(integer_models, size_classes) + contexts * sizeof(small_model);
    sizes = width == 32 ? code_large_classes(coder, size_models, sizes, wanted)
                        : code_small_symbols(coder, size_models, sizes, wanted);
    values = predictions + code_differences(coder, models, sizes, differences, wanted);
    return (coded_integers){values & UINT32_MAX >> (32 - width), sizes};
}

// For rare fields and old variants, where a call keeps the code small.
NEVER_INLINE words code_rare_integers(range_coder *coder, unsigned width, words models, words contexts,
                                      words predictions, words values, words wanted) {
    return any(wanted) ? code_integers(coder, width, models, contexts, predictions, values, wanted).values
                       : predictions;
}
