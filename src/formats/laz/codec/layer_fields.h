// The layers after XY. Each needs only the contexts that XY left, so each is a short loop of its own,
// whose models stay in the first-level cache.
#pragma once

#include "formats/laz/codec/color.h"
#include "formats/laz/codec/layer_xy.h"

typedef struct {
    slot_head head;
    uint32_t last[8];
    integer_coder coder;
} integer_state;

static void z_reset(slot_head *slot) {
    integer_state *state = (integer_state *)slot;
    for (int i = 0; i < 8; i++)
        state->last[i] = load_u32(slot->previous);
    integer_coder_reset(&state->coder, 32, Z_CONTEXTS);
}

static void short_reset(slot_head *slot) {
    integer_state *state = (integer_state *)slot;
    for (int i = 0; i < 8; i++)
        state->last[i] = load_u16(slot->previous);
    integer_coder_reset(&state->coder, 16, 4);
}

// Z (32 bits) and intensity (16) are predicted from the last point at the same place in its pulse.
ALWAYS_INLINE void code_by_place(layer *const *layers, int lanes, size_t index, unsigned width) {
    integer_step steps[LAZ_LANES];
    uint32_t *last[LAZ_LANES];
    FOR_EACH_LANE (lane, lanes) {
        layer *coded = layers[lane];
        unsigned context = coded->contexts[index], place = context >> CONTEXT_PLACE_SHIFT & 3;
        enter_slot(coded, context);
        integer_state *state = (integer_state *)coded->slot;
        last[lane] = &state->last[width == 32 ? context >> CONTEXT_LEVEL_SHIFT & 7
                                              : 2 * place + (context / CONTEXT_TIME & 1)];
        uint32_t value = 0;
        if (ENCODING) {
            memcpy(&value, coded->columns->first + index * (width / 8), width / 8);
            coded->stream->changed |= memcmp(&value, state->head.previous, width / 8) != 0;
        }
        steps[lane] =
            integer_step_for(coded->stream, &state->coder, width == 32 ? context >> CONTEXT_Z_SHIFT : place,
                             *last[lane], value, lane);
        code_size_class(&steps[lane], width);
    }
    FOR_EACH_LANE (lane, lanes) {
        code_body(&steps[lane], width);
        uint32_t value = *last[lane] = steps[lane].value;
        memcpy(layers[lane]->slot->previous, &value, width / 8);
        if (!ENCODING)
            memcpy(layers[lane]->columns->first + index * (width / 8), &value, width / 8);
    }
}

ALWAYS_INLINE void code_z(layer *const *layers, int lanes, size_t index) {
    code_by_place(layers, lanes, index, 32);
}

ALWAYS_INLINE void code_intensity(layer *const *layers, int lanes, size_t index) {
    code_by_place(layers, lanes, index, 16);
}

// Scan angle and point source are coded only where the XY layer said that they changed.
ALWAYS_INLINE void code_if_changed(layer *const *layers, int lanes, size_t index, unsigned changed_bit) {
    FOR_EACH_LANE (lane, lanes) {
        layer *coded = layers[lane];
        unsigned context = coded->contexts[index];
        uint8_t *previous = enter_slot(coded, context);
        uint16_t *column = field_array(coded->columns, 0);
        if (context & changed_bit) {
            integer_step step = integer_step_for(coded->stream, &((integer_state *)coded->slot)->coder,
                                                 changed_bit == CONTEXT_ANGLE && context & CONTEXT_TIME,
                                                 load_u16(previous), GIVEN(column[index]), lane);
            code_integers(&step, 1, 16);
            store_u16(previous, (uint16_t)step.value);
            coded->stream->changed = true;
        }
        DELIVER(column[index], load_u16(previous));
    }
}

ALWAYS_INLINE void code_angle(layer *const *layers, int lanes, size_t index) {
    code_if_changed(layers, lanes, index, CONTEXT_ANGLE);
}

ALWAYS_INLINE void code_point_source(layer *const *layers, int lanes, size_t index) {
    code_if_changed(layers, lanes, index, CONTEXT_SOURCE);
}

typedef struct {
    slot_head head;
    model_family family;
} family_state;

static void family_state_reset(slot_head *slot) {
    family_reset(&((family_state *)slot)->family);
}

// The flags without the channel, which the XY layer holds.
ALWAYS_INLINE unsigned pack_flags(unsigned byte) {
    return (byte & 15) | byte >> 6 << 4;
}

// Class, flags and user data: one symbol, with a model that the previous value selects.
ALWAYS_INLINE void code_by_family(layer *const *layers, int lanes, size_t index, int field) {
    FOR_EACH_LANE (lane, lanes) {
        layer *coded = layers[lane];
        unsigned context = coded->contexts[index];
        uint8_t *previous = enter_slot(coded, context);
        unsigned value = GIVEN(coded->columns->first[index]), before = *previous, member = before / 4;
        if (field == POINT14_CLASS)
            member = 2 * (before % 32) + ((context >> CONTEXT_PLACE_SHIFT & 3) == 3);
        if (field == POINT14_FLAGS) {
            value = pack_flags(value);
            member = before = pack_flags(before);
        }
        if (ENCODING)
            coded->stream->changed |= value != before;
        unsigned symbols = field == POINT14_FLAGS ? 64 : 256;
        value =
            code_symbol(coded->stream, family_member(&((family_state *)coded->slot)->family, member, symbols),
                        symbols, value);
        *previous = (uint8_t)(field == POINT14_FLAGS ? (value & 15) | value >> 4 << 6 : value);
        DELIVER(coded->columns->first[index], *previous);
    }
}

ALWAYS_INLINE void code_class(layer *const *layers, int lanes, size_t index) {
    code_by_family(layers, lanes, index, POINT14_CLASS);
}

ALWAYS_INLINE void code_flags(layer *const *layers, int lanes, size_t index) {
    code_by_family(layers, lanes, index, POINT14_FLAGS);
}

ALWAYS_INLINE void code_user_data(layer *const *layers, int lanes, size_t index) {
    code_by_family(layers, lanes, index, POINT14_USER);
}

typedef struct {
    slot_head head;
    time_state time;
} time_slot;

static void time_slot_reset(slot_head *slot) {
    time_reset(&((time_slot *)slot)->time, load_u64(slot->previous), true);
}

ALWAYS_INLINE void code_time_layer(layer *const *layers, int lanes, size_t index) {
    time_step times[LAZ_LANES];
    int count = 0;
    FOR_EACH_LANE (lane, lanes) {
        layer *coded = layers[lane];
        enter_slot(coded, coded->contexts[index]);
        times[count] = (time_step){coded->stream, &((time_slot *)coded->slot)->time,
                                   GIVEN(((uint64_t *)field_array(coded->columns, 0))[index])};
        count += coded->contexts[index] / CONTEXT_TIME & 1;
        if (ENCODING)
            coded->stream->changed |= coded->contexts[index] / CONTEXT_TIME & 1;
    }
    code_times(times, count, true);
    FOR_EACH_LANE (lane, lanes) {
        time_slot *slot = (time_slot *)layers[lane]->slot;
        store_u64(slot->head.previous, current_time(&slot->time));
        DELIVER(((uint64_t *)field_array(layers[lane]->columns, 0))[index], current_time(&slot->time));
    }
}

typedef struct {
    slot_head head;
    color_state color;
} color_slot;

static void color_slot_reset(slot_head *slot) {
    color_reset(&((color_slot *)slot)->color);
}

ALWAYS_INLINE void code_color_layer(layer *const *layers, int lanes, size_t index) {
    color_step colors[LAZ_LANES];
    uint16_t *columns[LAZ_LANES][3];
    FOR_EACH_LANE (lane, lanes) {
        layer *coded = layers[lane];
        uint8_t *previous = enter_slot(coded, coded->contexts[index]);
        for (size_t channel = 0; channel < 3; channel++)
            columns[lane][channel] = field_array(coded->columns, 2 * channel);
        colors[lane] =
            (color_step){coded->stream, &((color_slot *)coded->slot)->color, previous, columns[lane]};
    }
    code_colors(colors, lanes, index);
}

typedef struct {
    slot_head head;
    small_model mask;
    byte_model steps[2];
} infrared_state;

static void infrared_reset(slot_head *slot) {
    infrared_state *state = (infrared_state *)slot;
    model_reset(&state->mask.head, 4, 4);
    model_reset(&state->steps[0].head, 256, 256);
    state->steps[1] = state->steps[0];
}

ALWAYS_INLINE void code_infrared(layer *const *layers, int lanes, size_t index) {
    uint8_t *previous[LAZ_LANES];
    unsigned masks[LAZ_LANES];
    FOR_EACH_LANE (lane, lanes) {
        layer *coded = layers[lane];
        previous[lane] = enter_slot(coded, coded->contexts[index]);
        const uint8_t *given = coded->columns->first + 2 * index;
        unsigned mask = GIVEN((given[0] != previous[lane][0]) + 2U * (given[1] != previous[lane][1]));
        if (ENCODING)
            coded->stream->changed |= mask != 0;
        masks[lane] = code_symbol(coded->stream, &((infrared_state *)coded->slot)->mask.head, 4, mask);
    }
    for (size_t byte = 0; byte < 2; byte++) {
        FOR_EACH_LANE (lane, lanes) {
            layer *coded = layers[lane];
            uint8_t *place = coded->columns->first + 2 * index + byte;
            if (masks[lane] >> byte & 1)
                previous[lane][byte] =
                    code_byte_step(coded->stream, &((infrared_state *)coded->slot)->steps[byte],
                                   previous[lane][byte], GIVEN(*place));
            DELIVER(*place, previous[lane][byte]);
        }
    }
}

typedef struct {
    slot_head head;
    wave_state wave;
} wave_slot;

static void wave_slot_reset(slot_head *slot) {
    wave_reset(&((wave_slot *)slot)->wave);
}

ALWAYS_INLINE void code_wave_layer(layer *const *layers, int lanes, size_t index) {
    FOR_EACH_LANE (lane, lanes) {
        layer *coded = layers[lane];
        uint8_t *previous = enter_slot(coded, coded->contexts[index]);
        code_wave(coded->stream, &((wave_slot *)coded->slot)->wave, previous, coded->columns, index);
    }
}

typedef struct {
    slot_head head;
    byte_model steps;
} extra_state;

static void extra_state_reset(slot_head *slot) {
    model_reset(&((extra_state *)slot)->steps.head, 256, 256);
}

ALWAYS_INLINE void code_extra_byte(layer *const *layers, int lanes, size_t index) {
    FOR_EACH_LANE (lane, lanes) {
        layer *coded = layers[lane];
        uint8_t *previous = enter_slot(coded, coded->contexts[index]),
                *place = byte_at(coded->columns, index);
        if (ENCODING)
            coded->stream->changed |= *place != *previous;
        *previous =
            code_byte_step(coded->stream, &((extra_state *)coded->slot)->steps, *previous, GIVEN(*place));
        DELIVER(*place, *previous);
    }
}

DEFINE_LAYER_KIND(Z_LAYER, integer_state, z_reset, code_z);
DEFINE_LAYER_KIND(CLASS_LAYER, family_state, family_state_reset, code_class);
DEFINE_LAYER_KIND(FLAGS_LAYER, family_state, family_state_reset, code_flags);
DEFINE_LAYER_KIND(INTENSITY_LAYER, integer_state, short_reset, code_intensity);
DEFINE_LAYER_KIND(ANGLE_LAYER, integer_state, short_reset, code_angle);
DEFINE_LAYER_KIND(USER_LAYER, family_state, family_state_reset, code_user_data);
DEFINE_LAYER_KIND(SOURCE_LAYER, integer_state, short_reset, code_point_source);
DEFINE_LAYER_KIND(TIME_LAYER, time_slot, time_slot_reset, code_time_layer);
DEFINE_LAYER_KIND(COLOR_LAYER, color_slot, color_slot_reset, code_color_layer);
DEFINE_LAYER_KIND(INFRARED_LAYER, infrared_state, infrared_reset, code_infrared);
DEFINE_LAYER_KIND(WAVE_LAYER, wave_slot, wave_slot_reset, code_wave_layer);
DEFINE_LAYER_KIND(EXTRA_LAYER, extra_state, extra_state_reset, code_extra_byte);
