// One layer of chunks of point formats 6 to 10. Each lane has a slot of models for each scanner channel.
#pragma once

#include "formats/laz/codec/wave_packet.h"

enum { CHANNELS = 4 };

// What the XY layer learns of a point and the other layers need.
enum {
    CONTEXT_CHANNEL = 3,
    CONTEXT_SWITCHED = 1 << 2, // the channel differs from the preceding point's
    CONTEXT_ANGLE = 1 << 3,    // these three say that the field changed, and lie as in the change mask
    CONTEXT_TIME = 1 << 4,
    CONTEXT_SOURCE = 1 << 5,
    CONTEXT_PLACE_SHIFT = 6, // two bits: first return, last return
    CONTEXT_LEVEL_SHIFT = 8, // three bits: returns still to come
    CONTEXT_Z_SHIFT = 11,
};

// Every slot begins with this: the layer's bytes of the previous record, and then zeros.
typedef struct {
    _Alignas(32) uint8_t previous[32];
} slot_head;

typedef struct layer layer;

typedef struct {
    size_t slot_size;
    void (*reset)(slot_head *slot); // makes the models fresh; `previous` is already set
    void (*leave)(slot_head *slot); // brings `previous` up to date, where the layer does not do so itself
    void (*code)(layer *coded, size_t count);
} layer_kind;

struct layer {
    range_coder coder;
    words first_slots, slots, current, opened;
    bool keeps_channel; // version 3 passes channel 0 unless the channel has just changed
    bool swaps_late;    // version 3 predicts from the old slot when it returns to an open one
    words *contexts;
    const lane_column *columns; // from the layer's first byte of the record
    size_t offset, size;        // in the record
    const layer_kind *kind;
};

static void open_slot(layer *coded, unsigned lane, const uint8_t *seed) {
    slot_head *slot = (slot_head *)(coded->coder.memory + coded->slots[lane]);
    memset(slot->previous, 0, sizeof slot->previous);
    memcpy(slot->previous, seed, coded->size);
    coded->kind->reset(slot);
    coded->opened[lane] |= 1U << coded->current[lane];
}

// Returns the slots whose `previous` is to be predicted from and then replaced.
NEVER_INLINE words switch_slots(layer *coded, words numbers) {
    words old = coded->slots, was_open = has_bit(coded->opened >> numbers, 1);
    coded->current = numbers;
    coded->slots = coded->first_slots + numbers * (uint32_t)coded->kind->slot_size;
    FOR_EACH_LANE_IN (lane, ~was_open) {
        slot_head *seed = (slot_head *)(coded->coder.memory + old[lane]);
        if (coded->kind->leave)
            coded->kind->leave(seed);
        open_slot(coded, lane, seed->previous);
    }
    return coded->swaps_late ? pick(was_open, old, coded->slots) : coded->slots;
}

// Makes the points' slots current, and returns what switch_slots does.
ALWAYS_INLINE words enter_slots(layer *coded, words contexts) {
    words numbers = contexts & CONTEXT_CHANNEL &
                    (coded->keeps_channel ? all(UINT32_MAX) : has_bit(contexts, CONTEXT_SWITCHED));
    return UNLIKELY(any(differ(numbers, coded->current))) ? switch_slots(coded, numbers) : coded->slots;
}

// Defines a layer's loop over points from `code_points`, which takes the layer and the points' index.
#define DEFINE_LAYER_KIND(name, slot_type, reset, leave, code_points)                                        \
    static void name##_code(layer *coded, size_t count) {                                                    \
        for (size_t index = 0; index < count; index++) {                                                     \
            code_points(coded, index);                                                                       \
            coder_check(&coded->coder);                                                                      \
        }                                                                                                    \
    }                                                                                                        \
    static const layer_kind name = {sizeof(slot_type), reset, leave, name##_code}
