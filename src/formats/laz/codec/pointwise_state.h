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
    words intensity, returns, class_byte, angle, user, source;
} attributes;

typedef struct {
    range_coder coder;
    words lanes; // where each pointwise_lane lies
    attributes last;
    words old_steps[2][3], old_z; // version 1
    unsigned oldest_step;
    words *extra;
    lane_columns columns;
} pointwise_state;

ALWAYS_INLINE attributes given_attributes(const lane_column *record, size_t index) {
    return (attributes){
        given(record + POINT10_INTENSITY, index, 2), given(record + POINT10_RETURNS, index, 1),
        given(record + POINT10_CLASS, index, 1),     given(record + POINT10_ANGLE, index, 1),
        given(record + POINT10_USER, index, 1),      given(record + POINT10_SOURCE, index, 2)};
}

// A byte, with the model that its previous value selects, in the lanes whose mask has that bit.
ALWAYS_INLINE void code_changed_bytes(range_coder *coder, words families, words *last, words bytes,
                                      words masks, uint32_t bit) {
    words wanted = has_bit(masks, bit);
    if (any(wanted))
        *last =
            code_bytes(coder, family_members(coder, families, *last, 256), bytes, wanted) | (*last & ~wanted);
}

// The low four bits of the mask, which mean the same in both versions.
ALWAYS_INLINE words attribute_changes(const attributes *last, const attributes *now) {
    return (differ(now->class_byte, last->class_byte) & 8) | (differ(now->angle, last->angle) & 4) |
           (differ(now->user, last->user) & 2) | (differ(now->source, last->source) & 1);
}

ALWAYS_INLINE void finish_attributes(pointwise_state *state, const attributes *now, size_t index,
                                     words masks) {
    const lane_column *record = state->columns.bytes;
    attributes *last = &state->last;
    code_changed_bytes(&state->coder, LANE_MEMBER(state, users), &last->user, now->user, masks, 2);
    if (UNLIKELY(any(has_bit(masks, 1))))
        last->source = code_rare_integers(&state->coder, 16, LANE_MEMBER(state, source), all(0), last->source,
                                          now->source, has_bit(masks, 1));
    deliver(record + POINT10_INTENSITY, index, 2, last->intensity);
    deliver(record + POINT10_RETURNS, index, 1, last->returns);
    deliver(record + POINT10_CLASS, index, 1, last->class_byte);
    deliver(record + POINT10_ANGLE, index, 1, last->angle);
    deliver(record + POINT10_USER, index, 1, last->user);
    deliver(record + POINT10_SOURCE, index, 2, last->source);
}
