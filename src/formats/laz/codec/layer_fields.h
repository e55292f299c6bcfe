// The layers after XY. Each needs only the contexts that XY left, so each is a short loop of its own.
#pragma once

#include "formats/laz/codec/color.h"
#include "formats/laz/codec/layer_xy.h"

typedef struct {
    slot_head head;
    uint32_t last[8];
    integer_models models;
} integer_slot;

static void integer_slot_reset(slot_head *slot, unsigned width, size_t contexts) {
    integer_slot *own = (integer_slot *)slot;
    for (int i = 0; i < 8; i++)
        own->last[i] = load_u32(slot->previous);
    integer_models_reset(&own->models, width, contexts);
}

static void z_reset(slot_head *slot) {
    integer_slot_reset(slot, 32, Z_CONTEXTS);
}

static void short_reset(slot_head *slot) {
    integer_slot_reset(slot, 16, 4);
}

// Z (32 bits) and intensity (16) are predicted from the last point at the same place in its pulse.
ALWAYS_INLINE void code_by_place(layer *coded, size_t index, unsigned width) {
    range_coder *coder = &coded->coder;
    words contexts = coded->contexts[index], slots = enter_slots(coded, contexts),
          place = contexts >> CONTEXT_PLACE_SHIFT & 3;
    words entry =
        width == 32 ? contexts >> CONTEXT_LEVEL_SHIFT & 7 : 2 * place - has_bit(contexts, CONTEXT_TIME);
    words last = slots + MEMBER(integer_slot, last) + 4 * entry, predictions = gather(coder->memory, last);
    words values = code_integers(coder, width, slots + MEMBER(integer_slot, models),
                                 width == 32 ? contexts >> CONTEXT_Z_SHIFT : place, predictions,
                                 given(coded->columns, index, width / 8), coder->live)
                       .values;
    note_changes(coder, values ^ predictions);
    scatter(coder->memory, last, values);
    scatter(coder->memory, slots, values);
    deliver(coded->columns, index, width / 8, values);
}

ALWAYS_INLINE void code_z(layer *coded, size_t index) {
    code_by_place(coded, index, 32);
}

ALWAYS_INLINE void code_intensity(layer *coded, size_t index) {
    code_by_place(coded, index, 16);
}

// Scan angle and point source are coded only where the XY layer said that they changed.
ALWAYS_INLINE void code_if_changed(layer *coded, size_t index, uint32_t changed_bit) {
    range_coder *coder = &coded->coder;
    words contexts = coded->contexts[index], slots = enter_slots(coded, contexts);
    words values = gather(coder->memory, slots), wanted = has_bit(contexts, changed_bit);
    note_changes(coder, wanted);
    if (any(wanted)) {
        words by_time = changed_bit == CONTEXT_ANGLE ? has_bit(contexts, CONTEXT_TIME) & 1 : all(0);
        values = code_integers(coder, 16, slots + MEMBER(integer_slot, models), by_time, values,
                               given(coded->columns, index, 2), wanted)
                     .values;
        scatter(coder->memory, slots, values);
    }
    deliver(coded->columns, index, 2, values);
}

ALWAYS_INLINE void code_angle(layer *coded, size_t index) {
    code_if_changed(coded, index, CONTEXT_ANGLE);
}

ALWAYS_INLINE void code_point_source(layer *coded, size_t index) {
    code_if_changed(coded, index, CONTEXT_SOURCE);
}

typedef struct {
    slot_head head;
    small_family family;
} family_slot;

static void family_slot_reset(slot_head *slot) {
    FAMILY_RESET(((family_slot *)slot)->family);
}

// The flags without the channel, which the XY layer holds.
ALWAYS_INLINE words pack_flags(words bytes) {
    return (bytes & 15) | bytes >> 6 << 4;
}

// Class, flags and user data: one symbol, with a model that the previous value selects.
ALWAYS_INLINE void code_by_family(layer *coded, size_t index, int field) {
    range_coder *coder = &coded->coder;
    words contexts = coded->contexts[index], slots = enter_slots(coded, contexts);
    words values = given(coded->columns, index, 1), before = gather(coder->memory, slots),
          members = before >> 2;
    if (field == POINT14_CLASS)
        members = 2 * (before & 31) - has_bit(contexts, 3 << CONTEXT_PLACE_SHIFT);
    if (field == POINT14_FLAGS) {
        values = pack_flags(values);
        members = before = pack_flags(before);
    }
    note_changes(coder, values ^ before);
    values = code_bytes(coder,
                        family_members(coder, slots + MEMBER(family_slot, family), members,
                                       field == POINT14_FLAGS ? 64 : 256),
                        values, coder->live);
    if (field == POINT14_FLAGS)
        values = (values & 15) | values >> 4 << 6;
    scatter(coder->memory, slots, values);
    deliver(coded->columns, index, 1, values);
}

ALWAYS_INLINE void code_class(layer *coded, size_t index) {
    code_by_family(coded, index, POINT14_CLASS);
}

ALWAYS_INLINE void code_flags(layer *coded, size_t index) {
    code_by_family(coded, index, POINT14_FLAGS);
}

ALWAYS_INLINE void code_user_data(layer *coded, size_t index) {
    code_by_family(coded, index, POINT14_USER);
}

typedef struct {
    slot_head head;
    time_state time;
} time_slot;

static void time_slot_reset(slot_head *slot) {
    time_reset(&((time_slot *)slot)->time, load_u64(slot->previous), true);
}

static void time_slot_leave(slot_head *slot) {
    store_u64(slot->previous, ((time_slot *)slot)->time.current.time);
}

ALWAYS_INLINE void code_time_layer(layer *coded, size_t index) {
    words contexts = coded->contexts[index], slots = enter_slots(coded, contexts),
          wanted = has_bit(contexts, CONTEXT_TIME);
    note_changes(&coded->coder, wanted);
    code_times(&coded->coder, slots + MEMBER(time_slot, time), coded->columns, index, wanted, true);
}

typedef struct {
    slot_head head;
    color_models models;
} color_slot;

static void color_slot_reset(slot_head *slot) {
    color_reset(&((color_slot *)slot)->models);
}

ALWAYS_INLINE void code_color_layer(layer *coded, size_t index) {
    words previous = enter_slots(coded, coded->contexts[index]);
    code_colors(&coded->coder, coded->slots + MEMBER(color_slot, models), previous, coded->columns, index);
}

typedef struct {
    slot_head head;
    small_model mask;
    byte_model steps[2];
} infrared_slot;

static void infrared_reset(slot_head *slot) {
    infrared_slot *own = (infrared_slot *)slot;
    model_reset(&own->mask.head, 4, 4);
    model_reset(&own->steps[0].head, 256, 256);
    own->steps[1] = own->steps[0];
}

ALWAYS_INLINE void code_infrared(layer *coded, size_t index) {
    range_coder *coder = &coded->coder;
    words previous = enter_slots(coded, coded->contexts[index]), before = gather(coder->memory, previous),
          now = given(coded->columns, index, 2);
    words low = before & 255, high = before >> 8, models = coded->slots + MEMBER(infrared_slot, steps);
    note_changes(coder, now ^ before);
    words masks =
        code_small_symbols(coder, coded->slots + MEMBER(infrared_slot, mask),
                           (differ(now & 255, low) & 1) | (differ(now >> 8, high) & 2), coder->live);
    if (any(has_bit(masks, 1)))
        low = code_byte_steps(coder, models, low, now, has_bit(masks, 1));
    if (any(has_bit(masks, 2)))
        high = code_byte_steps(coder, models + sizeof(byte_model), high, now >> 8, has_bit(masks, 2));
    scatter(coder->memory, previous, low | high << 8);
    deliver(coded->columns, index, 2, low | high << 8);
}

typedef struct {
    slot_head head;
    wave_state wave;
} wave_slot;

static void wave_slot_reset(slot_head *slot) {
    wave_reset(&((wave_slot *)slot)->wave);
}

ALWAYS_INLINE void code_wave_layer(layer *coded, size_t index) {
    words previous = enter_slots(coded, coded->contexts[index]);
    code_waves(&coded->coder, coded->slots + MEMBER(wave_slot, wave), previous, coded->columns, index);
}

typedef struct {
    slot_head head;
    byte_model steps;
} extra_slot;

static void extra_slot_reset(slot_head *slot) {
    model_reset(&((extra_slot *)slot)->steps.head, 256, 256);
}

ALWAYS_INLINE void code_extra_byte(layer *coded, size_t index) {
    range_coder *coder = &coded->coder;
    words previous = enter_slots(coded, coded->contexts[index]), before = gather(coder->memory, previous);
    words now = code_byte_steps(coder, coded->slots + MEMBER(extra_slot, steps), before,
                                given_piece(coded->columns, index, 1), coder->live);
    note_changes(coder, now ^ before);
    scatter(coder->memory, previous, now);
    deliver_piece(coded->columns, index, 1, now);
}

DEFINE_LAYER_KIND(Z_LAYER, integer_slot, z_reset, NULL, code_z);
DEFINE_LAYER_KIND(CLASS_LAYER, family_slot, family_slot_reset, NULL, code_class);
DEFINE_LAYER_KIND(FLAGS_LAYER, family_slot, family_slot_reset, NULL, code_flags);
DEFINE_LAYER_KIND(INTENSITY_LAYER, integer_slot, short_reset, NULL, code_intensity);
DEFINE_LAYER_KIND(ANGLE_LAYER, integer_slot, short_reset, NULL, code_angle);
DEFINE_LAYER_KIND(USER_LAYER, family_slot, family_slot_reset, NULL, code_user_data);
DEFINE_LAYER_KIND(SOURCE_LAYER, integer_slot, short_reset, NULL, code_point_source);
DEFINE_LAYER_KIND(TIME_LAYER, time_slot, time_slot_reset, time_slot_leave, code_time_layer);
DEFINE_LAYER_KIND(COLOR_LAYER, color_slot, color_slot_reset, NULL, code_color_layer);
DEFINE_LAYER_KIND(INFRARED_LAYER, infrared_slot, infrared_reset, NULL, code_infrared);
DEFINE_LAYER_KIND(WAVE_LAYER, wave_slot, wave_slot_reset, NULL, code_wave_layer);
DEFINE_LAYER_KIND(EXTRA_LAYER, extra_slot, extra_slot_reset, NULL, code_extra_byte);
