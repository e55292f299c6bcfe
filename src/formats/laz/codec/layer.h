// One layer of a chunk of point formats 6 to 10. It keeps a set of models for each scanner channel.
#pragma once

#include "formats/laz/codec/wave_packet.h"

enum { CHANNELS = 4 };

// What the XY layer learns of a point and the other layers need, packed into 16 bits.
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

// Every layer's state for a channel begins with this.
typedef struct {
    _Alignas(32) uint8_t previous[32];
} slot_head;

typedef struct layer layer;

typedef struct {
    size_t state_size;
    void (*reset)(slot_head *slot); // makes the models fresh; `previous` is already set
    void (*code)(layer *const *layers, int lanes, size_t from, size_t to);
} layer_kind;

struct layer {
    laz_stream *stream;
    slot_head *slot; // the current one
    unsigned current, opened;
    bool keeps_channel; // version 3 passes channel 0 unless the channel has just changed
    bool swaps_late;    // version 3 predicts from the old slot when it returns to an open one
    uint16_t *contexts;
    const byte_column *columns; // from the layer's first byte of the record
    size_t size;                // in bytes of the record
    const layer_kind *kind;
    uint8_t *slots;
};

static void open_slot(layer *coded, unsigned number, const uint8_t *seed) {
    slot_head *slot = (slot_head *)(coded->slots + number * coded->kind->state_size);
    memcpy(slot->previous, seed, coded->size);
    coded->kind->reset(slot);
    coded->opened |= 1U << number;
}

static __attribute__((noinline)) uint8_t *switch_slot(layer *coded, unsigned number) {
    slot_head *old = coded->slot;
    bool was_open = coded->opened >> number & 1;
    if (!was_open)
        open_slot(coded, number, old->previous);
    coded->current = number;
    coded->slot = (slot_head *)(coded->slots + number * coded->kind->state_size);
    return was_open && coded->swaps_late ? old->previous : coded->slot->previous;
}

// Makes the point's slot current, and returns the value to predict from and then to replace.
ALWAYS_INLINE uint8_t *enter_slot(layer *coded, unsigned context) {
    if (LIKELY((context & CONTEXT_CHANNEL) == 0 && coded->current == 0))
        return coded->slot->previous;
    unsigned number = coded->keeps_channel || context & CONTEXT_SWITCHED ? context & CONTEXT_CHANNEL : 0;
    return number == coded->current ? coded->slot->previous : switch_slot(coded, number);
}

// Defines a layer's loop over points from `code_point`, which takes layers, lanes and the point's index.
#define DEFINE_LAYER_KIND(name, state_type, reset, code_point)                                               \
    ALWAYS_INLINE void name##_points(layer *const *layers, int lanes, size_t from, size_t to) {              \
        for (size_t index = from; index < to; index++) {                                                     \
            code_point(layers, lanes, index);                                                                \
            FOR_EACH_LANE (lane, lanes)                                                                      \
                stream_check(layers[lane]->stream);                                                          \
        }                                                                                                    \
    }                                                                                                        \
    static void name##_code(layer *const *layers, int lanes, size_t from, size_t to) {                       \
        WITH_LANES(lanes, name##_points(layers, lanes, from, to));                                           \
    }                                                                                                        \
    static const layer_kind name = {sizeof(state_type), reset, name##_code}
