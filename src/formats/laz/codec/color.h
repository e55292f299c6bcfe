// Red, green and blue as six bytes, each predicted from its predecessor and from how the others changed.
#pragma once

#include "formats/laz/codec/range_coder.h"

enum { COLOR_BYTES = 6, NOT_GREY = 64 };

typedef struct {
    byte_model mask, steps[COLOR_BYTES];
} color_state;

static void color_reset(color_state *state) {
    model_reset(&state->mask.head, 128, 128);
    model_reset(&state->steps[0].head, 256, 256);
    for (int i = 1; i < COLOR_BYTES; i++)
        state->steps[i] = state->steps[0];
}

typedef struct {
    laz_stream *stream;
    color_state *state;
    uint8_t *previous;
    uint16_t *const *columns; // red, green and blue
} color_step;

ALWAYS_INLINE int clamp_to_byte(int value) {
    value = value < 0 ? 0 : value;
    return value > 255 ? 255 : value;
}

// `now` is filled in as far as the bytes that are coded before this one.
ALWAYS_INLINE uint8_t predict_color_byte(const uint8_t *before, const uint8_t *now, int byte) {
    int half = byte % 2, red_change = now[half] - before[half];
    if (byte < 2)
        return before[byte];
    if (byte < 4)
        return (uint8_t)clamp_to_byte(before[byte] + red_change);
    return (uint8_t)clamp_to_byte(before[byte] + (red_change + now[2 + half] - before[2 + half]) / 2);
}

ALWAYS_INLINE void code_color_byte(const color_step *points, int lanes, const unsigned *masks,
                                   uint8_t (*colors)[8], int byte) {
    unsigned needed = 1U << byte | (byte < 2 ? 0 : NOT_GREY);
    FOR_EACH_LANE (lane, lanes) {
        const color_step *point = &points[lane];
        if ((masks[lane] & needed) == needed)
            colors[lane][byte] =
                code_byte_step(point->stream, &point->state->steps[byte],
                               predict_color_byte(point->previous, colors[lane], byte), colors[lane][byte]);
    }
}

ALWAYS_INLINE void code_colors(const color_step *points, int lanes, size_t index) {
    unsigned masks[LAZ_LANES];
    uint8_t colors[LAZ_LANES][8];
    FOR_EACH_LANE (lane, lanes) {
        const color_step *point = &points[lane];
        uint16_t *const *columns = point->columns;
        unsigned mask = 0;
        for (int byte = 0; byte < COLOR_BYTES; byte++) {
            colors[lane][byte] =
                ENCODING ? (uint8_t)(columns[byte / 2][index] >> byte % 2 * 8) : point->previous[byte];
            mask |= (unsigned)(colors[lane][byte] != point->previous[byte]) << byte;
        }
        if (ENCODING) {
            mask |= ((columns[0][index] != columns[1][index]) | (columns[0][index] != columns[2][index])) *
                    NOT_GREY;
            point->stream->changed |= mask != 0;
        }
        masks[lane] = code_symbol(point->stream, &point->state->mask.head, 128, mask);
    }
    code_color_byte(points, lanes, masks, colors, 0);
    code_color_byte(points, lanes, masks, colors, 1);
    code_color_byte(points, lanes, masks, colors, 2);
    code_color_byte(points, lanes, masks, colors, 4);
    code_color_byte(points, lanes, masks, colors, 3);
    code_color_byte(points, lanes, masks, colors, 5);
    FOR_EACH_LANE (lane, lanes) {
        for (size_t channel = 0; channel < 3; channel++) {
            const uint8_t *bytes = colors[lane] + (masks[lane] & NOT_GREY ? 2 * channel : 0);
            // Byte by byte, as they were stored: one wider load would wait for both stores.
            uint16_t value = (uint16_t)(*(const volatile uint8_t *)bytes | bytes[1] << 8);
            store_u16(points[lane].previous + 2 * channel, value);
            DELIVER(points[lane].columns[channel][index], value);
        }
    }
}
