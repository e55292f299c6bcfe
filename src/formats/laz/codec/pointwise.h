// Chunks of point formats 0 to 5: every item of every point in one stream.
#pragma once

#include "formats/laz/codec/version1.h"

static void point_reset(pointwise_state *state, int lane, const uint8_t *record) {
    state->last.returns[lane] = record[POINT10_RETURNS];
    state->last.class_byte[lane] = record[POINT10_CLASS];
    state->last.angle[lane] = record[POINT10_ANGLE];
    state->last.user[lane] = record[POINT10_USER];
    state->last.source[lane] = load_u16(record + POINT10_SOURCE);
    state->old_z[lane] = load_u32(record + POINT10_Z);
    state->last.intensity[lane] = load_u16(record + POINT10_INTENSITY);

    pointwise_lane *own = (pointwise_lane *)(state->coder.memory + state->lanes[lane]);
    memset(own, 0, offsetof(pointwise_lane, mask));
    model_reset(&own->mask.head, 64, 64);
    model_reset(&own->angle_steps[0].head, 256, 256);
    own->angle_steps[1] = own->angle_steps[0];
    plane_reset(own->plane, record);
    integer_models_reset(&own->z, 32, Z_CONTEXTS);
    integer_models_reset(&own->intensity, 16, 4);
    integer_models_reset(&own->source, 16, 1);
    FAMILY_RESET(own->returns);
    FAMILY_RESET(own->classes);
    FAMILY_RESET(own->users);
}

static void items_reset(pointwise_state *state, int lane, const laz_item *items, const uint8_t *record) {
    pointwise_lane *own = (pointwise_lane *)(state->coder.memory + state->lanes[lane]);
    if (items[LAZ_POINT].version == 1)
        integer_models_reset(&own->old_angle, 8, 2);
    if (items[LAZ_TIME].size) {
        time_reset(&own->time, load_u64(record + items[LAZ_TIME].offset), false);
        if (items[LAZ_TIME].version == 1)
            time_v1_reset(&own->time);
    }
    if (items[LAZ_COLOR].size) {
        memcpy(own->color, record + items[LAZ_COLOR].offset, COLOR_BYTES);
        color_reset(&own->color_steps);
        if (items[LAZ_COLOR].version == 1)
            color_v1_reset(own);
    }
    if (items[LAZ_WAVE].size) {
        memcpy(own->wave, record + items[LAZ_WAVE].offset, WAVE_BYTES);
        wave_reset(&own->wave_steps);
    }
    const laz_item *extra = &items[LAZ_EXTRA];
    for (size_t byte = 0; byte < extra->size; byte++) {
        state->extra[byte][lane] = record[extra->offset + byte];
        if (extra->version == 2)
            model_reset(&((byte_model *)(own + 1))[byte].head, 256, 256);
    }
    if (extra->size && extra->version == 1)
        integer_models_reset(&own->old_extra, 8, extra->size);
}

static bool pointwise_begin(laz_group *group, arena *scratch) {
    const laz_item *items = group->layout->items;
    size_t extra_bytes = items[LAZ_EXTRA].size;
    pointwise_state *state = group->state = arena_take(scratch, sizeof *state);
    if (!state)
        return false;
    *state = (pointwise_state){.extra = arena_take(scratch, extra_bytes * sizeof(words))};
    if (!state->extra || !columns_allocate(&state->columns, group->layout, scratch) ||
        !coder_allocate(&state->coder, sizeof(pointwise_lane) + extra_bytes * sizeof(byte_model), scratch,
                        &state->lanes))
        return false;
    for (int lane = 0; lane < LANES; lane++) {
        point_reset(state, lane, first_record_of(group, lane));
        items_reset(state, lane, items, first_record_of(group, lane));
    }
    return true;
}

// Which predictors a point uses, by its number of returns (rows) and its return number (columns).
ALWAYS_INLINE words return_groups(words returns) {
    static const uint32_t GROUPS[8][8] = {
        {15, 14, 13, 12, 11, 10, 9, 8},  {14, 0, 1, 3, 6, 10, 10, 9},    {13, 1, 2, 4, 7, 11, 11, 10},
        {12, 3, 4, 5, 8, 12, 12, 11},    {11, 6, 7, 8, 9, 13, 13, 12},   {10, 10, 11, 12, 13, 14, 14, 13},
        {9, 10, 11, 12, 13, 14, 15, 14}, {8, 9, 10, 11, 12, 13, 14, 15},
    };
    return gather((const uint8_t *)GROUPS, (returns & 63) * 4);
}

// A value that is predicted by, and then replaces, the one at `places`.
ALWAYS_INLINE words code_from_last(range_coder *coder, unsigned width, words models, words contexts,
                                   words places, words predictions, words values, words wanted) {
    if (!any(wanted))
        return predictions;
    values = code_integers(coder, width, models, contexts, predictions, values, wanted).values;
    scatter(coder->memory, places, values);
    return values;
}

ALWAYS_INLINE void code_points(pointwise_state *state, size_t index) {
    range_coder *coder = &state->coder;
    const lane_column *record = state->columns.bytes;
    attributes now = given_attributes(record, index), *last = &state->last;
    // An encoder knows the point's group before the mask, and a decoder only after it.
    words groups = GIVEN(return_groups(now.returns));
    words intensities = GIVEN(gather(coder->memory, LANE_MEMBER(state, last_intensity) + 4 * groups));
    words masks = GIVEN((differ(now.returns, last->returns) & 32) |
                        (differ(now.intensity, intensities) & 16) | attribute_changes(last, &now));
    masks = code_bytes(coder, LANE_MEMBER(state, mask), masks, coder->live);
    code_changed_bytes(coder, LANE_MEMBER(state, returns), &last->returns, now.returns, masks, 32);
    if (!ENCODING) {
        groups = return_groups(last->returns);
        intensities = gather(coder->memory, LANE_MEMBER(state, last_intensity) + 4 * groups);
    }
    last->intensity = code_from_last(coder, 16, LANE_MEMBER(state, intensity), lesser(groups, all(3)),
                                     LANE_MEMBER(state, last_intensity) + 4 * groups, intensities,
                                     now.intensity, has_bit(masks, 16));
    code_changed_bytes(coder, LANE_MEMBER(state, classes), &last->class_byte, now.class_byte, masks, 8);
    if (any(has_bit(masks, 4)))
        last->angle = code_byte_steps(
            coder, LANE_MEMBER(state, angle_steps) + (has_bit(last->returns, 64) & sizeof(byte_model)),
            last->angle, now.angle, has_bit(masks, 4));
    finish_attributes(state, &now, index, masks);

    words count = last->returns >> 3 & 7, number = last->returns & 7;
    words z_contexts =
        code_plane(coder, LANE_MEMBER(state, plane), groups, equal(count, 1) & 1, record, index);
    words levels = LANE_MEMBER(state, last_z) + 4 * greater(count - number, number - count);
    deliver(record + POINT10_Z, index, 4,
            code_from_last(coder, 32, LANE_MEMBER(state, z), z_contexts, levels,
                           gather(coder->memory, levels), given(record + POINT10_Z, index, 4), coder->live));
}

ALWAYS_INLINE void code_extra_bytes(pointwise_state *state, const laz_item *item, size_t index) {
    range_coder *coder = &state->coder;
    for (uint32_t byte = 0; byte < item->size; byte++) {
        const lane_column *column = state->columns.bytes + item->offset + byte;
        words *previous = &state->extra[byte], value = given_piece(column, index, 1);
        if (LIKELY(item->version == 2))
            *previous = code_byte_steps(
                coder, state->lanes + (uint32_t)(sizeof(pointwise_lane) + byte * sizeof(byte_model)),
                *previous, value, coder->live);
        else
            *previous = code_rare_integers(coder, 8, LANE_MEMBER(state, old_extra), all(byte), *previous,
                                           value, coder->live);
        deliver_piece(column, index, 1, *previous);
    }
}

static void pointwise_code(laz_group *group, unsigned live, uint32_t from, uint32_t count) {
    pointwise_state *state = group->state;
    range_coder *coder = &state->coder;
    const laz_item *items = group->layout->items;
    const lane_column *record = state->columns.bytes;
    columns_aim(&state->columns, group, live, from, 0, group->layout->record_bytes);
    coder_load(coder, group, 0, live);
    for (size_t index = 0; index < count; index++) {
        if (LIKELY(items[LAZ_POINT].version == 2))
            code_points(state, index);
        else
            code_points_v1(state, index);
        if (items[LAZ_TIME].size && items[LAZ_TIME].version == 2)
            code_times(coder, LANE_MEMBER(state, time), record + items[LAZ_TIME].offset, index, coder->live,
                       false);
        else if (items[LAZ_TIME].size)
            code_times_v1(coder, LANE_MEMBER(state, time), record + items[LAZ_TIME].offset, index);
        if (items[LAZ_COLOR].size && items[LAZ_COLOR].version == 2)
            code_colors(coder, LANE_MEMBER(state, color_steps), LANE_MEMBER(state, color),
                        record + items[LAZ_COLOR].offset, index);
        else if (items[LAZ_COLOR].size)
            code_colors_v1(state, record + items[LAZ_COLOR].offset, index);
        if (items[LAZ_WAVE].size)
            code_waves(coder, LANE_MEMBER(state, wave_steps), LANE_MEMBER(state, wave),
                       record + items[LAZ_WAVE].offset, index);
        code_extra_bytes(state, &items[LAZ_EXTRA], index);
        coder_check(coder);
    }
    coder_store(coder, group, 0);
}
