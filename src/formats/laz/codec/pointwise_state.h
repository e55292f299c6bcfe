// What chunks of point formats 0 to 5 remember, in either version of their items.
#pragma once

#include "formats/laz/codec/color.h"
#include "formats/laz/codec/position.h"
#include "formats/laz/codec/wave_packet.h"

// Where the fields lie in a record.
enum {
    POINT10_Z = 8,
    POINT10_INTENSITY = 12,
    POINT10_RETURNS = 14,
    POINT10_CLASS,
    POINT10_ANGLE,
    POINT10_USER,
    POINT10_SOURCE
};

// Of one lane. The models for its extra bytes follow.
typedef struct {
    uint32_t last_intensity[16], last_z[8];
    uint8_t color[8], wave[32];
    byte_model mask, angle_steps[2];
    axis_state plane[2];
    integer_models z, intensity, source;
    time_state time;
    color_models color_steps;
    wave_state wave_steps;
    large_family returns, classes, users;
    integer_models old_angle, old_color, old_extra; // the last has a context for each extra byte
} pointwise_lane;

#define LANE_MEMBER(state, member) ((state)->lanes + MEMBER(pointwise_lane, member))

typedef struct {
    range_coder coder;
    words lanes;                                    // where each pointwise_lane lies
    words returns, class_byte, angle, user, source; // of the previous points
    words old_steps[2][3], old_z, old_intensity;    // version 1
    unsigned oldest_step;
    words *extra;
    lane_columns columns;
} pointwise_state;

// A byte, with the model that its previous value selects, in the lanes whose mask has that bit.
ALWAYS_INLINE words code_changed_bytes(pointwise_state *state, words families, words previous, size_t offset,
                                       size_t index, words masks, uint32_t bit) {
    words wanted = has_bit(masks, bit);
    if (!any(wanted))
        return previous;
    words models = family_members(&state->coder, families, previous, 256);
    return code_bytes(&state->coder, models, given(state->columns.bytes + offset, index, 1), wanted) |
           (previous & ~wanted);
}

// The low four bits of the mask, which mean the same in both versions.
ALWAYS_INLINE words attribute_changes(const pointwise_state *state, size_t index) {
    const lane_column *record = state->columns.bytes;
    return (differ(given(record + POINT10_CLASS, index, 1), state->class_byte) & 8) |
           (differ(given(record + POINT10_ANGLE, index, 1), state->angle) & 4) |
           (differ(given(record + POINT10_USER, index, 1), state->user) & 2) |
           (differ(given(record + POINT10_SOURCE, index, 2), state->source) & 1);
}

ALWAYS_INLINE void finish_attributes(pointwise_state *state, size_t index, words masks) {
    const lane_column *record = state->columns.bytes;
    state->user =
        code_changed_bytes(state, LANE_MEMBER(state, users), state->user, POINT10_USER, index, masks, 2);
    if (UNLIKELY(any(has_bit(masks, 1))))
        state->source =
            code_rare_integers(&state->coder, 16, LANE_MEMBER(state, source), all(0), state->source,
                               given(record + POINT10_SOURCE, index, 2), has_bit(masks, 1));
    deliver(record + POINT10_RETURNS, index, 1, state->returns);
    deliver(record + POINT10_CLASS, index, 1, state->class_byte);
    deliver(record + POINT10_ANGLE, index, 1, state->angle);
    deliver(record + POINT10_USER, index, 1, state->user);
    deliver(record + POINT10_SOURCE, index, 2, state->source);
}
