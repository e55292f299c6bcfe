// What a chunk of point formats 0 to 5 remembers, in either version of its items.
#pragma once

#include "formats/laz/codec/color.h"
#include "formats/laz/codec/position.h"
#include "formats/laz/codec/wave_packet.h"

// The one-byte fields of POINT10, in the order in which they are stored.
enum { RETURN_BYTE, CLASS_BYTE, ANGLE_BYTE, USER_BYTE, POINT10_BYTE_FIELDS };

typedef struct {
    int32_t steps[2][3];
    unsigned oldest_step;
    uint32_t z;
    uint16_t intensity;
    integer_coder angle, color;
    byte_model color_mask;
} version1_state;

typedef struct {
    laz_stream *stream;
    uint32_t *position_column[3];
    uint16_t *intensity_column, *source_column, *color_column[3];
    uint8_t *byte_column[POINT10_BYTE_FIELDS];
    uint64_t *time_column;
    const byte_column *wave_columns, *extra_columns;

    uint8_t bytes[POINT10_BYTE_FIELDS], color[COLOR_BYTES], wave[WAVE_BYTES], *extra;
    uint16_t source, last_intensity[16];
    uint32_t last_z[8];

    byte_model mask, angle_steps[2], *extra_steps;
    plane_state plane;
    integer_coder z, intensity, source_coder, *extra_coder;
    small_model *extra_size_classes; // version 1 has a context for each extra byte
    time_state time;
    color_state color_models;
    wave_state wave_models;
    model_family returns, classes, users;
    version1_state old;
} pointwise_state;

// Codes a byte with the model that its previous value selects.
static __attribute__((noinline)) void code_family_byte(pointwise_state *state, model_family *family,
                                                       int field, size_t index) {
    model *head = family_member(family, state->bytes[field], 256);
    state->bytes[field] =
        (uint8_t)code_symbol(state->stream, head, 256, GIVEN(state->byte_column[field][index]));
}

static void code_source(pointwise_state *state, size_t index) {
    state->source = (uint16_t)code_integer(state->stream, &state->source_coder, 16, 0, state->source,
                                           GIVEN(state->source_column[index]));
}

ALWAYS_INLINE unsigned byte_changed(const pointwise_state *state, int field, size_t index) {
    return state->byte_column[field][index] != state->bytes[field];
}

// The low four bits of the mask, which mean the same in both versions.
ALWAYS_INLINE unsigned attribute_changes(const pointwise_state *state, size_t index) {
    return byte_changed(state, CLASS_BYTE, index) << 3 | byte_changed(state, ANGLE_BYTE, index) << 2 |
           byte_changed(state, USER_BYTE, index) << 1 | (state->source_column[index] != state->source);
}

ALWAYS_INLINE void deliver_attributes(const pointwise_state *state, size_t index) {
    for (int field = 0; field < POINT10_BYTE_FIELDS; field++)
        DELIVER(state->byte_column[field][index], state->bytes[field]);
    DELIVER(state->source_column[index], state->source);
}
