// The first version of the pointwise items, which early releases of LASzip wrote.
#pragma once

#include "formats/laz/codec/pointwise_state.h"

static words median_of_three(const words values[3]) {
    return greater(lesser(values[0], values[1]), lesser(greater(values[0], values[1]), values[2]));
}

// Returns the mean size class of the two steps.
static words code_plane_v1(pointwise_state *state, size_t index) {
    range_coder *coder = &state->coder;
    words sizes = all(0);
    for (size_t axis = 0; axis < 2; axis++) {
        const lane_column *column = state->columns.bytes + 4 * axis;
        words axes = LANE_MEMBER(state, plane) + (uint32_t)(axis * sizeof(axis_state));
        words previous = gather(coder->memory, axes + MEMBER(axis_state, previous));
        coded_integers steps = code_integers(coder, 32, axes + MEMBER(axis_state, models),
                                             lesser(sizes, all(19)), median_of_three(state->old_steps[axis]),
                                             given(column, index, 4) - previous, coder->live);
        sizes += steps.size_classes;
        state->old_steps[axis][state->oldest_step] = steps.values;
        scatter(coder->memory, axes + MEMBER(axis_state, previous), previous + steps.values);
        deliver(column, index, 4, previous + steps.values);
    }
    state->oldest_step = (state->oldest_step + 1) % 3;
    return sizes >> 1;
}

NEVER_INLINE void code_points_v1(pointwise_state *state, size_t index) {
    range_coder *coder = &state->coder;
    const lane_column *record = state->columns.bytes;
    attributes now = given_attributes(record, index), *last = &state->last;
    words sizes = code_plane_v1(state, index);
    state->old_z = code_rare_integers(coder, 32, LANE_MEMBER(state, z), lesser(sizes, all(19)), state->old_z,
                                      given(record + POINT10_Z, index, 4), coder->live);
    deliver(record + POINT10_Z, index, 4, state->old_z);

    words masks = (differ(now.intensity, last->intensity) & 32) | (differ(now.returns, last->returns) & 16) |
                  attribute_changes(last, &now);
    masks = code_bytes(coder, LANE_MEMBER(state, mask), masks, coder->live);
    last->intensity = code_rare_integers(coder, 16, LANE_MEMBER(state, intensity), all(0), last->intensity,
                                         now.intensity, has_bit(masks, 32));
    code_changed_bytes(coder, LANE_MEMBER(state, returns), &last->returns, now.returns, masks, 16);
    code_changed_bytes(coder, LANE_MEMBER(state, classes), &last->class_byte, now.class_byte, masks, 8);
    last->angle = code_rare_integers(coder, 8, LANE_MEMBER(state, old_angle), ~above(sizes, 2) & 1,
                                     last->angle, now.angle, has_bit(masks, 4));
    finish_attributes(state, &now, index, masks);
}

enum { IDLE_V1_SAME, IDLE_V1_STEP, IDLE_V1_RAW, RUNNING_V1_RAW = 510, RUNNING_V1_SAME };

static void time_v1_reset(time_state *state) {
    model_reset(&state->idle.head, 3, TIME_SYMBOLS);
    model_reset(&state->running.head, 512, TIME_SYMBOLS);
}

static words choose_time_symbols_v1(long_words times, long_words before, words steps) {
    words differences = times.low - before.low, idle = equal(steps, 0);
    floats rounded = step_quotients(differences, steps) + 0.5F;
    words symbols =
        pick(idle, all(IDLE_V1_STEP), truncate_within(rounded, 0, 509) & (words)(rounded < 0x1p31F));
    symbols = pick(equal(differences, 0), pick(idle, all(IDLE_V1_SAME), all(RUNNING_V1_SAME)), symbols);
    return pick(difference_fits(times, before), symbols, pick(idle, all(IDLE_V1_RAW), all(RUNNING_V1_RAW)));
}

NEVER_INLINE void code_times_v1(range_coder *coder, words states, const lane_column *column, size_t index) {
    long_words times = given_long(column, index), before = gather_long(coder->memory, states);
    words steps = gather(coder->memory, states + MEMBER(time_sequence, step)), idle = equal(steps, 0);
    words symbols = code_time_symbols(coder, states, idle,
                                      GIVEN(choose_time_symbols_v1(times, before, steps)), coder->live);
    words raw = pick(idle, equal(symbols, IDLE_V1_RAW), equal(symbols, RUNNING_V1_RAW));
    words stepped =
        coder->live & pick(idle, equal(symbols, IDLE_V1_STEP), ~above(symbols, RUNNING_V1_RAW - 1));
    words contexts = ~idle & pick(equal(symbols, 0), all(2),
                                  1 + (above(symbols, 1) & 2) - above(symbols, 9) - above(symbols, 49));
    words predictions = pick(equal(symbols, 0), (words)((signed_words)steps / 4), symbols * steps);
    words differences = code_rare_integers(coder, 32, states + MEMBER(time_state, differences), contexts,
                                           predictions, times.low - before.low, stepped);
    if (any(raw))
        times = code_long_bits(coder, times, raw);
    FOR_EACH_LANE_IN (lane, raw | stepped) {
        time_sequence *sequence = (time_sequence *)(coder->memory + states[lane]);
        int32_t difference = (int32_t)differences[lane];
        sequence->time = raw[lane] ? (uint64_t)times.high[lane] << 32 | times.low[lane]
                                   : sequence->time + (uint64_t)(int64_t)difference;
        if (symbols[lane] == 1)
            *sequence = (time_sequence){sequence->time, difference, 0};
        else if (symbols[lane] == 0 || symbols[lane] == 509)
            count_miss(sequence, difference);
    }
    deliver_times(coder->memory, states, column, index);
}

static void color_v1_reset(pointwise_lane *lane) {
    model_reset(&lane->color_steps.mask.head, 64, 64);
    integer_models_reset(&lane->old_color, 8, COLOR_BYTES);
}

NEVER_INLINE void code_colors_v1(pointwise_state *state, const lane_column *columns, size_t index) {
    range_coder *coder = &state->coder;
    colors before = previous_colors(coder, LANE_MEMBER(state, color)), now = given_colors(columns, index);
    words masks = code_bytes(coder, LANE_MEMBER(state, color_steps.mask), changed_color_bytes(&before, &now),
                             coder->live);
    for (uint32_t byte = 0; byte < COLOR_BYTES; byte++)
        now.bytes[byte] = code_rare_integers(coder, 8, LANE_MEMBER(state, old_color), all(byte),
                                             before.bytes[byte], now.bytes[byte], has_bit(masks, 1U << byte));
    keep_colors(coder, LANE_MEMBER(state, color), columns, index, &now);
}
