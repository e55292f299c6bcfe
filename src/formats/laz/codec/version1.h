// The first version of the pointwise items, which LASzip wrote until 2011. One lane at a time is enough.
#pragma once

#include "formats/laz/codec/pointwise_state.h"

static void point_v1_reset(pointwise_state *state, const uint8_t *record) {
    memset(state->old.steps, 0, sizeof state->old.steps);
    state->old.oldest_step = 0;
    state->old.z = load_u32(record + 8);
    state->old.intensity = load_u16(record + 12);
    integer_coder_reset(&state->old.angle, 8, 2);
}

static int32_t median_of_three(const int32_t values[3]) {
    return MAX(MIN(values[0], values[1]), MIN(MAX(values[0], values[1]), values[2]));
}

// Returns the mean size class of the two steps.
static unsigned code_plane_v1(pointwise_state *state, size_t index) {
    unsigned sizes = 0;
    for (int axis = 0; axis < 2; axis++) {
        uint32_t *previous = &state->plane.previous[axis];
        integer_step step = integer_step_for(state->stream, &state->plane.coders[axis], MIN(sizes, 19),
                                             (uint32_t)median_of_three(state->old.steps[axis]),
                                             GIVEN(state->position_column[axis][index] - *previous), 0);
        code_one_step(&step, 32);
        sizes += step.size_class;
        state->old.steps[axis][state->old.oldest_step] = (int32_t)step.value;
        *previous += step.value;
        DELIVER(state->position_column[axis][index], *previous);
    }
    state->old.oldest_step = (state->old.oldest_step + 1) % 3;
    return sizes / 2;
}

static void code_point_v1(pointwise_state *state, size_t index) {
    laz_stream *stream = state->stream;
    version1_state *old = &state->old;
    unsigned size = code_plane_v1(state, index);
    old->z =
        code_integer(stream, &state->z, 32, MIN(size, 19), old->z, GIVEN(state->position_column[2][index]));
    DELIVER(state->position_column[2][index], old->z);

    unsigned mask = GIVEN((unsigned)(state->intensity_column[index] != old->intensity) << 5 |
                          byte_changed(state, RETURN_BYTE, index) << 4 | attribute_changes(state, index));
    mask = code_rare_byte(stream, &state->mask.head, mask);
    if (mask & 32)
        old->intensity = (uint16_t)code_integer(stream, &state->intensity, 16, 0, old->intensity,
                                                GIVEN(state->intensity_column[index]));
    if (mask & 16)
        code_family_byte(state, &state->returns, RETURN_BYTE, index);
    if (mask & 8)
        code_family_byte(state, &state->classes, CLASS_BYTE, index);
    if (mask & 4)
        state->bytes[ANGLE_BYTE] =
            (uint8_t)code_integer(stream, &old->angle, 8, size < 3, state->bytes[ANGLE_BYTE],
                                  GIVEN(state->byte_column[ANGLE_BYTE][index]));
    if (mask & 2)
        code_family_byte(state, &state->users, USER_BYTE, index);
    if (mask & 1)
        code_source(state, index);
    DELIVER(state->intensity_column[index], old->intensity);
    deliver_attributes(state, index);
}

enum { IDLE_V1_SAME, IDLE_V1_STEP, IDLE_V1_RAW, RUNNING_V1_RAW = 510, RUNNING_V1_SAME };

static void time_v1_reset(time_state *state) {
    model_reset(&state->idle.head, 3, 3);
    model_reset(&state->running.head, 512, 512);
}

static unsigned choose_multiple_v1(int32_t difference, int32_t step) {
    float rounded = (float)difference / (float)step + 0.5F;
    return rounded < 0 || rounded >= 0x1p31F ? 0 : MIN((unsigned)rounded, 509);
}

static void code_running_time_v1(laz_stream *stream, time_state *state, uint64_t time) {
    time_sequence *sequence = &state->sequences[0];
    uint64_t change = time - sequence->time;
    unsigned symbol = GIVEN(change == 0            ? RUNNING_V1_SAME
                            : fits_32_bits(change) ? choose_multiple_v1((int32_t)change, sequence->step)
                                                   : RUNNING_V1_RAW);
    symbol = code_symbol(stream, &state->running.head, 512, symbol);
    if (symbol == RUNNING_V1_RAW)
        sequence->time = code_64_bits(stream, time);
    if (symbol >= RUNNING_V1_RAW)
        return;
    unsigned context = symbol == 0 ? 2 : symbol == 1 ? 1 : symbol < 10 ? 3 : symbol < 50 ? 4 : 5;
    uint32_t prediction = symbol == 0 ? (uint32_t)(sequence->step / 4) : symbol * (uint32_t)sequence->step;
    int32_t difference = (int32_t)code_integer(stream, &state->differences, 32, context, prediction, change);
    sequence->time += (uint64_t)(int64_t)difference;
    if (symbol == 1)
        *sequence = (time_sequence){sequence->time, difference, 0};
    else if (symbol == 0 || symbol == 509)
        count_miss(sequence, difference);
}

static void code_time_v1(laz_stream *stream, time_state *state, uint64_t time) {
    time_sequence *sequence = &state->sequences[0];
    if (sequence->step != 0) {
        code_running_time_v1(stream, state, time);
        return;
    }
    uint64_t change = time - sequence->time;
    unsigned symbol = change == 0 ? IDLE_V1_SAME : fits_32_bits(change) ? IDLE_V1_STEP : IDLE_V1_RAW;
    symbol = code_symbol(stream, &state->idle.head, 3, symbol);
    if (symbol == IDLE_V1_STEP) {
        sequence->step = (int32_t)code_integer(stream, &state->differences, 32, 0, 0, change);
        sequence->time += (uint64_t)(int64_t)sequence->step;
    } else if (symbol == IDLE_V1_RAW) {
        sequence->time = code_64_bits(stream, time);
    }
}

static void color_v1_reset(version1_state *old) {
    model_reset(&old->color_mask.head, 64, 64);
    integer_coder_reset(&old->color, 8, COLOR_BYTES);
}

static void code_color_v1(pointwise_state *state, size_t index) {
    uint8_t color[COLOR_BYTES];
    unsigned mask = 0;
    for (size_t byte = 0; byte < COLOR_BYTES; byte++) {
        color[byte] = GIVEN((uint8_t)(state->color_column[byte / 2][index] >> byte % 2 * 8));
        mask |= (unsigned)(color[byte] != state->color[byte]) << byte;
    }
    mask = code_rare_byte(state->stream, &state->old.color_mask.head, mask);
    for (size_t byte = 0; byte < COLOR_BYTES; byte++)
        if (mask >> byte & 1)
            state->color[byte] = (uint8_t)code_integer(state->stream, &state->old.color, 8, byte,
                                                       state->color[byte], color[byte]);
    for (size_t channel = 0; channel < 3; channel++)
        DELIVER(state->color_column[channel][index], load_u16(state->color + 2 * channel));
}

static bool extra_v1_reset(pointwise_state *state, size_t count, arena *scratch) {
    state->extra_coder = arena_take(scratch, sizeof *state->extra_coder);
    state->extra_size_classes = arena_take(scratch, count * sizeof *state->extra_size_classes);
    if (!state->extra_coder || !state->extra_size_classes)
        return false;
    integer_coder_reset(state->extra_coder, 8, 1);
    for (size_t byte = 0; byte < count; byte++)
        state->extra_size_classes[byte] = state->extra_coder->size_class[0];
    return true;
}

static void code_extra_v1(pointwise_state *state, size_t count, size_t index) {
    for (size_t byte = 0; byte < count; byte++) {
        uint8_t *place = byte_at(&state->extra_columns[byte], index);
        integer_step step =
            integer_step_for(state->stream, state->extra_coder, 0, state->extra[byte], GIVEN(*place), 0);
        step.size_model = &state->extra_size_classes[byte].head;
        code_one_step(&step, 8);
        state->extra[byte] = (uint8_t)step.value;
        DELIVER(*place, state->extra[byte]);
    }
}
