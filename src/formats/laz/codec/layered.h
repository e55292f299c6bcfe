// Chunks of point formats 6 to 10: a stream for each field, coded one after another.
#pragma once

#include "formats/laz/codec/layer_fields.h"

typedef struct {
    words contexts[LAZ_STRIDE_POINTS];
    lane_columns columns;
    layer layers[];
} layered_state;

typedef struct {
    const layer_kind *kind;
    size_t offset, size;
    laz_item_kind item;
} layer_plan;

static layer_plan plan_layer(const laz_layout *layout, size_t number) {
    static const layer_plan POINT_LAYERS[] = {
        {&XY_LAYER, 0, POINT14_BYTES, LAZ_POINT},
        {&Z_LAYER, POINT14_Z, 4, LAZ_POINT},
        {&CLASS_LAYER, POINT14_CLASS, 1, LAZ_POINT},
        {&FLAGS_LAYER, POINT14_FLAGS, 1, LAZ_POINT},
        {&INTENSITY_LAYER, POINT14_INTENSITY, 2, LAZ_POINT},
        {&ANGLE_LAYER, POINT14_ANGLE, 2, LAZ_POINT},
        {&USER_LAYER, POINT14_USER, 1, LAZ_POINT},
        {&SOURCE_LAYER, POINT14_SOURCE, 2, LAZ_POINT},
        {&TIME_LAYER, POINT14_TIME, 8, LAZ_POINT},
    };
    if (number < G_N_ELEMENTS(POINT_LAYERS))
        return POINT_LAYERS[number];
    number -= G_N_ELEMENTS(POINT_LAYERS);
    const laz_item *items = layout->items;
    if (items[LAZ_COLOR].size > 0 && number-- == 0)
        return (layer_plan){&COLOR_LAYER, items[LAZ_COLOR].offset, COLOR_BYTES, LAZ_COLOR};
    if (items[LAZ_COLOR].size > COLOR_BYTES && number-- == 0)
        return (layer_plan){&INFRARED_LAYER, items[LAZ_COLOR].offset + COLOR_BYTES, 2, LAZ_COLOR};
    if (items[LAZ_WAVE].size > 0 && number-- == 0)
        return (layer_plan){&WAVE_LAYER, items[LAZ_WAVE].offset, WAVE_BYTES, LAZ_WAVE};
    return (layer_plan){&EXTRA_LAYER, items[LAZ_EXTRA].offset + number, 1, LAZ_EXTRA};
}

static bool begin_layer(laz_group *group, size_t number, arena *scratch) {
    const laz_layout *layout = group->layout;
    layered_state *state = group->state;
    layer_plan plan = plan_layer(layout, number);
    layer *coded = &state->layers[number];
    *coded = (layer){.keeps_channel = plan.item == LAZ_POINT || layout->items[LAZ_POINT].version == 4,
                     .swaps_late = plan.item != LAZ_POINT && layout->items[plan.item].version == 3,
                     .contexts = state->contexts,
                     .columns = state->columns.bytes + plan.offset,
                     .offset = plan.offset,
                     .size = plan.size,
                     .kind = plan.kind};
    bool needed = false;
    for (const laz_chunk *chunk = group->chunks; chunk < group->chunks + group->count; chunk++) {
        chunk->streams[number].skipped |= !chunk->columns[plan.offset].first;
        needed |= !chunk->streams[number].skipped;
    }
    if (!needed)
        return true;
    if (!coder_allocate(&coded->coder, CHANNELS * plan.kind->slot_size, scratch, &coded->first_slots))
        return false;
    for (unsigned lane = 0; lane < LANES; lane++) {
        const uint8_t *record = first_record_of(group, (int)lane);
        coded->current[lane] = record[POINT14_FLAGS] >> CHANNEL_SHIFT & CONTEXT_CHANNEL;
        coded->slots[lane] = coded->first_slots[lane] + coded->current[lane] * (uint32_t)plan.kind->slot_size;
        open_slot(coded, lane, record + plan.offset);
    }
    return true;
}

static bool layered_begin(laz_group *group, arena *scratch) {
    size_t layers = laz_stream_count(group->layout);
    layered_state *state = group->state = arena_take(scratch, sizeof *state + layers * sizeof(layer));
    if (!state || !columns_allocate(&state->columns, group->layout, scratch))
        return false;
    for (size_t number = 0; number < layers; number++)
        if (!begin_layer(group, number, scratch))
            return false;
    return true;
}

// An empty layer means that every point has the first point's value.
static void repeat_first_value(const layer *coded, const laz_chunk *chunk, size_t from, size_t count) {
    for (size_t byte = coded->offset; byte < coded->offset + coded->size;) {
        size_t stride = chunk->columns[byte].stride;
        uint8_t *start = chunk->columns[byte].first + from * stride;
        if (stride > coded->size) { // one byte of a wider extra field
            for (size_t index = 0; index < count; index++)
                start[index * stride] = chunk->first_record[byte];
            return;
        }
        memcpy(start, chunk->first_record + byte, stride);
        for (size_t done = stride; done < count * stride; done *= 2)
            memcpy(start + done, start, MIN(done, count * stride - done));
        byte += stride;
    }
}

// The channel lies among the flags, but comes from the XY layer.
static void add_channels(const words *contexts, const laz_group *group, unsigned live, size_t from,
                         size_t count) {
    words seen = all(0);
    for (size_t index = 0; index < count; index++)
        seen |= contexts[index] & CONTEXT_CHANNEL;
    for (int lane = 0; lane < group->count; lane++) {
        const laz_chunk *chunk = &group->chunks[lane];
        uint8_t *flags = chunk->columns[POINT14_FLAGS].first;
        if (!(live >> lane & 1) || !flags ||
            !(seen[lane] | (chunk->first_record[POINT14_FLAGS] >> CHANNEL_SHIFT & CONTEXT_CHANNEL)))
            continue;
        for (size_t index = 0; index < count; index++)
            flags[from + index] = (uint8_t)((flags[from + index] & ~(CONTEXT_CHANNEL << CHANNEL_SHIFT)) |
                                            (contexts[index][lane] & CONTEXT_CHANNEL) << CHANNEL_SHIFT);
    }
}

static void layered_code(laz_group *group, unsigned live, uint32_t from, uint32_t count) {
    layered_state *state = group->state;
    for (size_t number = 0; number < laz_stream_count(group->layout); number++) {
        layer *coded = &state->layers[number];
        unsigned stored = 0;
        for (int lane = 0; lane < group->count; lane++) {
            const laz_chunk *chunk = &group->chunks[lane];
            if (live >> lane & 1 && !chunk->streams[number].skipped)
                stored |= 1U << lane;
            else if (live >> lane & 1 && chunk->columns[coded->offset].first)
                repeat_first_value(coded, chunk, from, count);
        }
        if (!stored)
            continue;
        columns_aim(&state->columns, group, stored, from, coded->offset, coded->size);
        coder_load(&coded->coder, group, number, stored);
        coded->kind->code(coded, count);
        coder_store(&coded->coder, group, number);
    }
    if (!ENCODING)
        add_channels(state->contexts, group, live, from, count);
}
