// Red, green and blue as six bytes, each predicted from its predecessor and from how the others changed.
#pragma once

#include "formats/laz/codec/columns.h"

enum { COLOR_BYTES = 6, NOT_GREY = 64 };

typedef struct {
    byte_model mask, steps[COLOR_BYTES];
} color_models;

static void color_reset(color_models *models) {
    model_reset(&models->mask.head, 128, 128);
    model_reset(&models->steps[0].head, 256, 256);
    for (int i = 1; i < COLOR_BYTES; i++)
        models->steps[i] = models->steps[0];
}

// Red low, red high, green low and so on.
typedef struct {
    words bytes[COLOR_BYTES];
} colors;

ALWAYS_INLINE colors unpack_colors(words red_green, words blue) {
    return (colors){{red_green & 255, red_green >> 8 & 255, red_green >> 16 & 255, red_green >> 24,
                     blue & 255, blue >> 8 & 255}};
}

// `previous` names eight bytes for each lane.
ALWAYS_INLINE colors previous_colors(const range_coder *coder, words previous) {
    return unpack_colors(gather(coder->memory, previous), gather(coder->memory, previous + 4));
}

ALWAYS_INLINE colors given_colors(const lane_column *columns, size_t index) {
    return unpack_colors(given(columns, index, 2) | given(columns + 2, index, 2) << 16,
                         given(columns + 4, index, 2));
}

ALWAYS_INLINE words changed_color_bytes(const colors *before, const colors *now) {
    words mask = all(0);
#pragma GCC unroll 6
    for (int byte = 0; byte < COLOR_BYTES; byte++)
        mask |= differ(before->bytes[byte], now->bytes[byte]) & 1U << byte;
    return mask;
}

ALWAYS_INLINE void keep_colors(range_coder *coder, words previous, const lane_column *columns, size_t index,
                               const colors *now) {
    words channels[3];
#pragma GCC unroll 3
    for (size_t channel = 0; channel < 3; channel++) {
        channels[channel] = now->bytes[2 * channel] | now->bytes[2 * channel + 1] << 8;
        deliver(columns + 2 * channel, index, 2, channels[channel]);
    }
    scatter(coder->memory, previous, channels[0] | channels[1] << 16);
    scatter(coder->memory, previous + 4, channels[2]);
}

// `now` is filled in as far as the bytes that are coded before this one.
ALWAYS_INLINE words predict_color_byte(const words *before, const words *now, int byte) {
    int half = byte % 2;
    if (byte < 2)
        return before[byte];
    words change = now[half] - before[half];
    if (byte >= 4)
        change = (words)((signed_words)(change + now[2 + half] - before[2 + half]) / 2);
    return lesser(greater(before[byte] + change, all(0)), all(255));
}

ALWAYS_INLINE void code_colors(range_coder *coder, words models, words previous, const lane_column *columns,
                               size_t index) {
    colors before = previous_colors(coder, previous), now = given_colors(columns, index);
    words colorful = differ(now.bytes[0], now.bytes[2]) | differ(now.bytes[0], now.bytes[4]) |
                     differ(now.bytes[1], now.bytes[3]) | differ(now.bytes[1], now.bytes[5]);
    words mask = GIVEN(changed_color_bytes(&before, &now) | (colorful & NOT_GREY));
    note_changes(coder, mask);
    mask = code_bytes(coder, models + MEMBER(color_models, mask), mask, coder->live);
    colorful = has_bit(mask, NOT_GREY);
    static const int ORDER[COLOR_BYTES] = {0, 1, 2, 4, 3, 5};
#pragma GCC unroll 6
    for (int i = 0; i < COLOR_BYTES; i++) {
        int byte = ORDER[i];
        words wanted = has_bit(mask, 1U << byte) & (byte < 2 ? all(UINT32_MAX) : colorful),
              value = before.bytes[byte];
        if (any(wanted))
            value =
                pick(wanted,
                     code_byte_steps(
                         coder, models + MEMBER(color_models, steps) + (uint32_t)(byte * sizeof(byte_model)),
                         predict_color_byte(before.bytes, now.bytes, byte), now.bytes[byte], wanted),
                     value);
        if (!ENCODING)
            now.bytes[byte] = byte < 2 ? value : pick(colorful, value, now.bytes[byte % 2]);
    }
    keep_colors(coder, previous, columns, index, &now);
}
