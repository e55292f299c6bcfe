// The first layer of POINT14: X, Y, channel, returns, and which of time, angle and source changed.
#pragma once

#include "formats/laz/codec/layer.h"
#include "formats/laz/codec/position.h"

// Where the fields lie in a record.
enum {
    POINT14_Z = 8,
    POINT14_INTENSITY = 12,
    POINT14_RETURNS = 14,
    POINT14_FLAGS = 15,
    POINT14_CLASS = 16,
    POINT14_USER = 17,
    POINT14_ANGLE = 18,
    POINT14_SOURCE = 20,
    POINT14_TIME = 22,
    POINT14_BYTES = 30,
    CHANNEL_SHIFT = 4, // in the flags
};

enum { RETURN_SAME, RETURN_NEXT, RETURN_PREVIOUS, RETURN_OTHER, CHANGED_COUNT = 4, CHANGED_CHANNEL = 64 };

// `previous` is a record, of which a decoder keeps only X, Y and the returns up to date.
typedef struct {
    slot_head head;
    unsigned mask_context;
    byte_model masks[8];
    small_model hop, return_skip, return_counts[16], return_numbers[16];
    plane_state plane;
} xy_state;

ALWAYS_INLINE unsigned mask_context_of(unsigned returns, unsigned time_changed) {
    return ((returns & 15) == 1) + 2 * ((returns & 15) >= returns >> 4) + 4 * time_changed;
}

static void xy_reset(slot_head *slot) {
    xy_state *state = (xy_state *)slot;
    state->mask_context = mask_context_of(slot->previous[POINT14_RETURNS], 0);
    for (int i = 0; i < 8; i++)
        model_reset(&state->masks[i].head, 128, 128);
    model_reset(&state->hop.head, 3, 3);
    model_reset(&state->return_skip.head, 13, 13);
    model_reset(&state->return_counts[0].head, 16, 16);
    for (int i = 0; i < 16; i++)
        state->return_numbers[i] = state->return_counts[i] = state->return_counts[0];
    plane_reset(&state->plane, load_u32(slot->previous), load_u32(slot->previous + 4));
}

ALWAYS_INLINE unsigned given_channel(const layer *coded, size_t index) {
    return *byte_at(&coded->columns[POINT14_FLAGS], index) >> CHANNEL_SHIFT & CONTEXT_CHANNEL;
}

ALWAYS_INLINE unsigned field_differs(const layer *coded, const uint8_t *previous, size_t offset, size_t size,
                                     size_t index) {
    return memcmp(coded->columns[offset].first + index * size, previous + offset, size) != 0;
}

ALWAYS_INLINE unsigned choose_changes(const layer *coded, size_t index) {
    unsigned channel = given_channel(coded, index);
    const uint8_t *previous = coded->slot->previous;
    if (UNLIKELY(channel != coded->current) && coded->opened >> channel & 1)
        previous = coded->slots + channel * sizeof(xy_state);
    unsigned before = previous[POINT14_RETURNS], now = coded->columns[POINT14_RETURNS].first[index];
    static const uint8_t KINDS[16] = {RETURN_SAME, RETURN_NEXT, 3, 3, 3, 3, 3, 3,
                                      3,           3,           3, 3, 3, 3, 3, RETURN_PREVIOUS};
    return (channel != coded->current) * CHANGED_CHANNEL |
           field_differs(coded, previous, POINT14_SOURCE, 2, index) * CONTEXT_SOURCE |
           field_differs(coded, previous, POINT14_TIME, 8, index) * CONTEXT_TIME |
           field_differs(coded, previous, POINT14_ANGLE, 2, index) * CONTEXT_ANGLE |
           (now >> 4 != before >> 4) * CHANGED_COUNT | KINDS[(now - before) & 15];
}

static __attribute__((noinline)) void code_channel(layer *coded, size_t index) {
    xy_state *state = (xy_state *)coded->slot;
    unsigned hop = GIVEN((given_channel(coded, index) - coded->current - 1) % CHANNELS);
    hop = code_symbol(coded->stream, &state->hop.head, 3, hop);
    store_u32(state->head.previous, state->plane.previous[0]);
    store_u32(state->head.previous + 4, state->plane.previous[1]);
    switch_slot(coded, (coded->current + hop + 1) % CHANNELS);
}

static __attribute__((noinline)) unsigned
code_return_number(laz_stream *stream, xy_state *state, unsigned changes, unsigned before, unsigned number) {
    if (changes & CONTEXT_TIME)
        return code_symbol(stream, &state->return_numbers[before].head, 16, number);
    return before + 2 + code_symbol(stream, &state->return_skip.head, 13, (number - before - 2) & 15);
}

ALWAYS_INLINE unsigned code_returns(layer *coded, unsigned changes, size_t index) {
    xy_state *state = (xy_state *)coded->slot;
    unsigned given = GIVEN(coded->columns[POINT14_RETURNS].first[index]);
    unsigned count = state->head.previous[POINT14_RETURNS] >> 4,
             number = state->head.previous[POINT14_RETURNS] & 15;
    if (changes & CHANGED_COUNT)
        count = code_symbol(coded->stream, &state->return_counts[count].head, 16, given >> 4);
    if ((changes & 3) == RETURN_OTHER)
        number = code_return_number(coded->stream, state, changes, number, given & 15);
    else
        number += (changes & 1) - (changes >> 1 & 1);
    return count << 4 | (number & 15);
}

// Which tracker a point uses, by its number of returns (rows) and its return number (columns).
ALWAYS_INLINE unsigned return_group14(unsigned returns) {
    static const char GROUPS[] = "0123453445555555"
                                 "1013333333333333"
                                 "2124444444433333"
                                 "3345444444444444"
                                 "4344544444444444"
                                 "5344454444444444"
                                 "3344445444444444"
                                 "4344444544444444"
                                 "4344444454444444"
                                 "5344444445444444"
                                 "5344444444544444"
                                 "5334444444455444"
                                 "5334444444455544"
                                 "5334444444445554"
                                 "5334444444444555"
                                 "5334444444444455";
    return (unsigned)(GROUPS[returns] - '0');
}

ALWAYS_INLINE void remember_field(const layer *coded, size_t offset, size_t size, size_t index) {
    memcpy(coded->slot->previous + offset, coded->columns[offset].first + index * size, size);
}

ALWAYS_INLINE void code_xy(layer *const *layers, int lanes, size_t index) {
    unsigned changes[LAZ_LANES], contexts[LAZ_LANES];
    FOR_EACH_LANE (lane, lanes) {
        xy_state *state = (xy_state *)layers[lane]->slot;
        changes[lane] = code_symbol(layers[lane]->stream, &state->masks[state->mask_context].head, 128,
                                    GIVEN(choose_changes(layers[lane], index)));
    }
    plane_step planes[LAZ_LANES];
    uint32_t *columns[LAZ_LANES][2];
    FOR_EACH_LANE (lane, lanes) {
        layer *coded = layers[lane];
        if (UNLIKELY(changes[lane] & CHANGED_CHANNEL))
            code_channel(coded, index);
        xy_state *state = (xy_state *)coded->slot;
        unsigned returns = code_returns(coded, changes[lane], index), count = returns >> 4,
                 number = returns & 15;
        unsigned time_changed = changes[lane] / CONTEXT_TIME & 1;
        state->head.previous[POINT14_RETURNS] = (uint8_t)returns;
        state->mask_context = mask_context_of(returns, time_changed);
        if (ENCODING) {
            remember_field(coded, POINT14_ANGLE, 2, index);
            remember_field(coded, POINT14_SOURCE, 2, index);
            remember_field(coded, POINT14_TIME, 8, index);
        }
        DELIVER(coded->columns[POINT14_RETURNS].first[index], (uint8_t)returns);
        contexts[lane] = coded->current | changes[lane] / CHANGED_CHANNEL * CONTEXT_SWITCHED |
                         (changes[lane] & (CONTEXT_ANGLE | CONTEXT_TIME | CONTEXT_SOURCE)) |
                         (2U * (number == 1) + (number >= count)) << CONTEXT_PLACE_SHIFT |
                         (unsigned)MIN(abs((int)count - (int)number), 7) << CONTEXT_LEVEL_SHIFT;
        columns[lane][0] = field_array(coded->columns, 0);
        columns[lane][1] = field_array(coded->columns, 4);
        planes[lane] = (plane_step){coded->stream, &state->plane,
                                    columns[lane], 2 * return_group14(returns) + time_changed,
                                    count == 1,    0};
    }
    code_planes(planes, lanes, index);
    FOR_EACH_LANE (lane, lanes)
        layers[lane]->contexts[index] =
            (uint16_t)(contexts[lane] | planes[lane].z_context << CONTEXT_Z_SHIFT);
}

DEFINE_LAYER_KIND(XY_LAYER, xy_state, xy_reset, code_xy);
