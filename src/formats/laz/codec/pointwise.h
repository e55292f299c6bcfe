// Chunks of point formats 0 to 5: every item of every point in one stream.
#pragma once

#include "formats/laz/codec/version1.h"

static void point_at_columns(pointwise_state *state, const laz_chunk *chunk) {
    const byte_column *columns = chunk->columns;
    const laz_item *items = chunk->layout->items;
    for (size_t axis = 0; axis < 3; axis++) {
        state->position_column[axis] = field_array(columns, 4 * axis);
        if (items[LAZ_COLOR].size)
            state->color_column[axis] = field_array(columns, items[LAZ_COLOR].offset + 2 * axis);
    }
    state->intensity_column = field_array(columns, 12);
    for (size_t field = 0; field < POINT10_BYTE_FIELDS; field++)
        state->byte_column[field] = field_array(columns, 14 + field);
    state->source_column = field_array(columns, 18);
    if (items[LAZ_TIME].size)
        state->time_column = field_array(columns, items[LAZ_TIME].offset);
    state->wave_columns = columns + items[LAZ_WAVE].offset;
    state->extra_columns = columns + items[LAZ_EXTRA].offset;
}

static void point_reset(pointwise_state *state, const uint8_t *record) {
    memcpy(state->bytes, record + 14, sizeof state->bytes);
    state->source = load_u16(record + 18);
    memset(state->last_intensity, 0, sizeof state->last_intensity);
    memset(state->last_z, 0, sizeof state->last_z);
    model_reset(&state->mask.head, 64, 64);
    model_reset(&state->angle_steps[0].head, 256, 256);
    state->angle_steps[1] = state->angle_steps[0];
    plane_reset(&state->plane, load_u32(record), load_u32(record + 4));
    integer_coder_reset(&state->z, 32, Z_CONTEXTS);
    integer_coder_reset(&state->intensity, 16, 4);
    integer_coder_reset(&state->source_coder, 16, 1);
    family_reset(&state->returns);
    family_reset(&state->classes);
    family_reset(&state->users);
}

static bool extra_reset(pointwise_state *state, const uint8_t *bytes, const laz_item *item, arena *scratch) {
    state->extra = arena_take(scratch, item->size);
    if (!state->extra)
        return false;
    memcpy(state->extra, bytes, item->size);
    if (item->version == 1)
        return extra_v1_reset(state, item->size, scratch);
    state->extra_steps = arena_take(scratch, item->size * sizeof *state->extra_steps);
    for (size_t byte = 0; state->extra_steps && byte < item->size; byte++)
        model_reset(&state->extra_steps[byte].head, 256, 256);
    return state->extra_steps != NULL;
}

static bool pointwise_begin(laz_chunk *chunk, const uint8_t *record, arena *scratch) {
    const laz_item *items = chunk->layout->items;
    pointwise_state *state = chunk->state = arena_take(scratch, sizeof *state);
    if (!state)
        return false;
    state->stream = chunk->streams;
    state->stream->changed = true;
    stream_begin(state->stream);
    point_at_columns(state, chunk);
    point_reset(state, record);
    if (items[LAZ_POINT].version == 1)
        point_v1_reset(state, record);
    if (items[LAZ_TIME].size) {
        time_reset(&state->time, load_u64(record + items[LAZ_TIME].offset), false);
        if (items[LAZ_TIME].version == 1)
            time_v1_reset(&state->time);
    }
    if (items[LAZ_COLOR].size) {
        memcpy(state->color, record + items[LAZ_COLOR].offset, COLOR_BYTES);
        color_reset(&state->color_models);
        if (items[LAZ_COLOR].version == 1)
            color_v1_reset(&state->old);
    }
    if (items[LAZ_WAVE].size) {
        memcpy(state->wave, record + items[LAZ_WAVE].offset, WAVE_BYTES);
        wave_reset(&state->wave_models);
    }
    return extra_reset(state, record + items[LAZ_EXTRA].offset, &items[LAZ_EXTRA], scratch);
}

// Which predictors a point uses, by its number of returns and its return number.
ALWAYS_INLINE unsigned return_group(unsigned return_byte) {
    static const uint8_t GROUPS[64] = {
        15, 14, 13, 12, 11, 10, 9,  8,  14, 0,  1,  3,  6, 10, 10, 9,  13, 1,  2,  4,  7,  11,
        11, 10, 12, 3,  4,  5,  8,  12, 12, 11, 11, 6,  7, 8,  9,  13, 13, 12, 10, 10, 11, 12,
        13, 14, 14, 13, 9,  10, 11, 12, 13, 14, 15, 14, 8, 9,  10, 11, 12, 13, 14, 15,
    };
    return GROUPS[return_byte % 64];
}

static __attribute__((noinline)) void code_rare_attributes(pointwise_state *state, unsigned mask,
                                                           size_t index) {
    if (mask & 4)
        state->bytes[ANGLE_BYTE] =
            code_byte_step(state->stream, &state->angle_steps[state->bytes[RETURN_BYTE] >> 6 & 1],
                           state->bytes[ANGLE_BYTE], GIVEN(state->byte_column[ANGLE_BYTE][index]));
    if (mask & 2)
        code_family_byte(state, &state->users, USER_BYTE, index);
    if (mask & 1)
        code_source(state, index);
}

ALWAYS_INLINE void code_attributes(pointwise_state *const *states, int lanes, size_t index,
                                   plane_step *planes) {
    unsigned masks[LAZ_LANES];
    int new_returns[LAZ_LANES], count = 0;
    FOR_EACH_LANE (lane, lanes) {
        pointwise_state *state = states[lane];
        unsigned mask = 0;
        if (ENCODING) {
            unsigned group = return_group(state->byte_column[RETURN_BYTE][index]);
            mask = byte_changed(state, RETURN_BYTE, index) << 5 | attribute_changes(state, index) |
                   (unsigned)(state->intensity_column[index] != state->last_intensity[group]) << 4;
        }
        masks[lane] = code_symbol(state->stream, &state->mask.head, 64, mask);
    }
    FOR_EACH_LANE (lane, lanes) {
        new_returns[count] = lane;
        count += (int)(masks[lane] >> 5);
    }
    FOR_EACH_LANE (i, count)
        code_family_byte(states[new_returns[i]], &states[new_returns[i]]->returns, RETURN_BYTE, index);

    integer_step steps[LAZ_LANES];
    count = 0;
    FOR_EACH_LANE (lane, lanes) {
        pointwise_state *state = states[lane];
        unsigned group = return_group(state->bytes[RETURN_BYTE]);
        planes[lane] = (plane_step){state->stream,
                                    &state->plane,
                                    state->position_column,
                                    group,
                                    (state->bytes[RETURN_BYTE] >> 3 & 7) == 1,
                                    0};
        steps[count] =
            integer_step_for(state->stream, &state->intensity, MIN(group, 3), state->last_intensity[group],
                             GIVEN(state->intensity_column[index]), lane);
        count += (int)(masks[lane] >> 4 & 1);
    }
    FOR_EACH_LANE (i, count)
        code_size_class(&steps[i], 16);
    FOR_EACH_LANE (i, count) {
        code_body(&steps[i], 16);
        states[steps[i].lane]->last_intensity[planes[steps[i].lane].tracker] = (uint16_t)steps[i].value;
    }
    FOR_EACH_LANE (lane, lanes) {
        pointwise_state *state = states[lane];
        if (masks[lane] & 8)
            code_family_byte(state, &state->classes, CLASS_BYTE, index);
        if (masks[lane] & 7)
            code_rare_attributes(state, masks[lane], index);
        DELIVER(state->intensity_column[index], state->last_intensity[planes[lane].tracker]);
        deliver_attributes(state, index);
    }
}

ALWAYS_INLINE void code_points(pointwise_state *const *states, int lanes, size_t index) {
    plane_step planes[LAZ_LANES];
    code_attributes(states, lanes, index, planes);
    code_planes(planes, lanes, index);

    integer_step steps[LAZ_LANES];
    uint32_t *last_z[LAZ_LANES];
    FOR_EACH_LANE (lane, lanes) {
        pointwise_state *state = states[lane];
        int returns = state->bytes[RETURN_BYTE];
        last_z[lane] = &state->last_z[abs((returns >> 3 & 7) - (returns & 7))];
        steps[lane] = integer_step_for(state->stream, &state->z, planes[lane].z_context, *last_z[lane],
                                       GIVEN(state->position_column[2][index]), lane);
        code_size_class(&steps[lane], 32);
    }
    FOR_EACH_LANE (lane, lanes) {
        code_body(&steps[lane], 32);
        *last_z[lane] = steps[lane].value;
        DELIVER(states[lane]->position_column[2][index], steps[lane].value);
    }
}

ALWAYS_INLINE void code_time_items(pointwise_state *const *states, int lanes, size_t index,
                                   unsigned version) {
    time_step times[LAZ_LANES];
    FOR_EACH_LANE (lane, lanes)
        times[lane] =
            (time_step){states[lane]->stream, &states[lane]->time, GIVEN(states[lane]->time_column[index])};
    if (LIKELY(version == 2)) {
        code_times(times, lanes, false);
    } else {
        FOR_EACH_LANE (lane, lanes)
            code_time_v1(times[lane].stream, times[lane].state, times[lane].time);
    }
    FOR_EACH_LANE (lane, lanes)
        DELIVER(states[lane]->time_column[index], current_time(times[lane].state));
}

static __attribute__((noinline)) void code_color_items(pointwise_state *const *states, int lanes,
                                                       size_t index, unsigned version) {
    color_step colors[LAZ_LANES];
    FOR_EACH_LANE (lane, lanes) {
        pointwise_state *state = states[lane];
        colors[lane] = (color_step){state->stream, &state->color_models, state->color, state->color_column};
        if (UNLIKELY(version == 1))
            code_color_v1(state, index);
    }
    if (LIKELY(version == 2))
        code_colors(colors, lanes, index);
}

static __attribute__((noinline)) void code_extra_items(pointwise_state *const *states, int lanes,
                                                       size_t index, const laz_item *item) {
    if (UNLIKELY(item->version == 1)) {
        FOR_EACH_LANE (lane, lanes)
            code_extra_v1(states[lane], item->size, index);
        return;
    }
    for (size_t byte = 0; byte < item->size; byte++) {
        FOR_EACH_LANE (lane, lanes) {
            pointwise_state *state = states[lane];
            uint8_t *place = byte_at(&state->extra_columns[byte], index);
            state->extra[byte] =
                code_byte_step(state->stream, &state->extra_steps[byte], state->extra[byte], GIVEN(*place));
            DELIVER(*place, state->extra[byte]);
        }
    }
}

ALWAYS_INLINE void code_records(pointwise_state *const *states, int lanes, const laz_item *items, size_t from,
                                size_t to) {
    for (size_t index = from; index < to; index++) {
        if (LIKELY(items[LAZ_POINT].version == 2)) {
            code_points(states, lanes, index);
        } else {
            FOR_EACH_LANE (lane, lanes)
                code_point_v1(states[lane], index);
        }
        if (items[LAZ_TIME].size)
            code_time_items(states, lanes, index, items[LAZ_TIME].version);
        if (items[LAZ_COLOR].size)
            code_color_items(states, lanes, index, items[LAZ_COLOR].version);
        if (UNLIKELY(items[LAZ_WAVE].size)) {
            FOR_EACH_LANE (lane, lanes)
                code_wave(states[lane]->stream, &states[lane]->wave_models, states[lane]->wave,
                          states[lane]->wave_columns, index);
        }
        if (items[LAZ_EXTRA].size)
            code_extra_items(states, lanes, index, &items[LAZ_EXTRA]);
        FOR_EACH_LANE (lane, lanes)
            stream_check(states[lane]->stream);
    }
}

static void pointwise_code(laz_chunk *const *chunks, int lanes, uint32_t from, uint32_t to) {
    pointwise_state *states[LAZ_LANES];
    FOR_EACH_LANE (lane, lanes)
        states[lane] = chunks[lane]->state;
    WITH_LANES(lanes, code_records(states, lanes, chunks[0]->layout->items, from, to));
}
