// Chunks of point formats 6 to 10: a stream for each field, coded one after another.
#pragma once

#include "formats/laz/codec/layer_fields.h"

typedef struct {
    uint8_t *first_record;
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

static bool layered_begin(laz_chunk *chunk, const uint8_t *record, arena *scratch) {
    const laz_layout *layout = chunk->layout;
    layered_state *state = chunk->state =
        arena_take(scratch, sizeof *state + chunk->stream_count * sizeof(layer));
    uint16_t *contexts = arena_take(scratch, chunk->capacity * sizeof *contexts);
    uint8_t *first_record = arena_take(scratch, layout->record_bytes);
    if (!state || !contexts || !first_record)
        return false;
    state->first_record = memcpy(first_record, record, layout->record_bytes);
    unsigned channel = record[POINT14_FLAGS] >> CHANNEL_SHIFT & CONTEXT_CHANNEL;

    for (size_t number = 0; number < chunk->stream_count; number++) {
        layer_plan plan = plan_layer(layout, number);
        layer *coded = &state->layers[number];
        laz_stream *stream = &chunk->streams[number];
        *coded = (layer){.stream = stream,
                         .current = channel,
                         .keeps_channel = plan.item == LAZ_POINT || layout->items[LAZ_POINT].version == 4,
                         .swaps_late = plan.item != LAZ_POINT && layout->items[plan.item].version == 3,
                         .contexts = contexts,
                         .columns = chunk->columns + plan.offset,
                         .size = plan.size,
                         .kind = plan.kind};
        stream->changed = plan.kind == &XY_LAYER || plan.kind == &Z_LAYER;
        stream->skipped = !coded->columns->first || stream->begin == stream->end;
        if (stream->skipped)
            continue;
        coded->slots = arena_take(scratch, CHANNELS * plan.kind->state_size);
        if (!coded->slots)
            return false;
        open_slot(coded, channel, record + plan.offset);
        coded->slot = (slot_head *)(coded->slots + channel * plan.kind->state_size);
        stream_begin(stream);
    }
    return true;
}

// An empty layer means that every point has the first point's value.
static void repeat_first_value(const layer *coded, const uint8_t *value, size_t from, size_t to) {
    for (size_t byte = 0; byte < coded->size;) {
        const byte_column *column = &coded->columns[byte];
        if (column->stride > coded->size) { // one byte of a wider extra field
            for (size_t index = from; index < to; index++)
                *byte_at(column, index) = value[byte];
            byte++;
            continue;
        }
        uint8_t *start = byte_at(column, from);
        memcpy(start, value + byte, column->stride);
        for (size_t done = column->stride, all = (to - from) * column->stride; done < all; done *= 2)
            memcpy(start + done, start, MIN(done, all - done));
        byte += column->stride;
    }
}

static void add_channels(const layer *coded, size_t from, size_t to) {
    uint8_t *restrict flags = coded->columns->first;
    const uint16_t *restrict contexts = coded->contexts;
    for (size_t index = from; index < to; index++)
        flags[index] = (uint8_t)((flags[index] & ~(CONTEXT_CHANNEL << CHANNEL_SHIFT)) |
                                 (contexts[index] & CONTEXT_CHANNEL) << CHANNEL_SHIFT);
}

static void layered_code(laz_chunk *const *chunks, int lanes, uint32_t from, uint32_t to) {
    for (size_t number = 0; number < chunks[0]->stream_count; number++) {
        layer *all[LAZ_LANES], *stored[LAZ_LANES];
        int count = 0;
        FOR_EACH_LANE (lane, lanes) {
            layered_state *state = chunks[lane]->state;
            layer *coded = all[lane] = &state->layers[number];
            if (!coded->stream->skipped)
                stored[count++] = coded;
            else if (coded->columns->first)
                repeat_first_value(coded, state->first_record + (coded->columns - chunks[lane]->columns),
                                   from, to);
        }
        if (count > 0)
            stored[0]->kind->code(stored, count, from, to);
        FOR_EACH_LANE (lane, lanes)
            if (!ENCODING && all[lane]->kind == &FLAGS_LAYER && all[lane]->columns->first)
                add_channels(all[lane], from, to);
    }
}
