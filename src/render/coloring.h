// What colour each point gets. Both back ends use this one function.
#pragma once

#include "base/simd.h"
#include "render/palette.h"
#include "scene/point_filter.h"

typedef enum { COLOR_RGB, COLOR_CLASS, COLOR_MAP, COLOR_PLAIN } color_kind;

// A style's colour, settled for one state of a scene. All zeros is one that has not been settled yet.
typedef struct {
    char name[STP_NAME_SIZE], map[STP_NAME_SIZE];
    color_kind kind;
    double range[2];
    bool automatic_range, whole_numbers;
    uint64_t surveys; // stands for those that the range came from
    uint32_t table[PALETTE_SIZE];
    uint64_t stamp; // changes whenever any point's colour may
} color_scheme;

// Call it with the scene's lock held. Fails if no layer has the field.
bool color_scheme_update(color_scheme *scheme, const stp_scene *scene, const stp_style *style,
                         const point_filter *shown, stp_error *error);

enum { PAINT_RGB = TYPE_COUNT, PAINT_CLASS, PAINT_PLAIN };
static const uint32_t NO_VALUE_COLOR = 0xFF8C8C8C;

// The scheme, applied to the columns of one block.
typedef struct {
    int method;        // one of the above, or the value_type of a mapped field
    size_t columns[3]; // the first, or red, green and blue
    unsigned value_bytes, shift, mask;
    double factor, offset, no_data; // from a stored value to its place in the table
    const uint32_t *table;
} painter;

painter painter_for(const color_scheme *scheme, const stp_scene *scene, const cloud_slot *slot);

ALWAYS_INLINE uint32_t paint_value(const painter *paint, double stored) {
    double place = stored * paint->factor + paint->offset;
    if (UNLIKELY(stored == paint->no_data || place != place))
        return NO_VALUE_COLOR;
    place = place > 0 ? place : 0;
    return paint->table[(int)(place < PALETTE_SIZE - 1 ? place : PALETTE_SIZE - 1)];
}

ALWAYS_INLINE void prefetch_paint(const painter *paint, const block *points, size_t index) {
    for (int i = 0; i < (paint->method == PAINT_RGB ? 3 : 1); i++)
        __builtin_prefetch((const uint8_t *)points->columns[paint->columns[i]] + index * paint->value_bytes);
}

ALWAYS_INLINE uint32_t paint_channel(const painter *paint, const block *points, size_t index, int channel) {
    uint32_t value = ((const uint16_t *)points->columns[paint->columns[channel]])[index] >> paint->shift;
    return value < UINT8_MAX ? value : UINT8_MAX;
}

ALWAYS_INLINE uint32_t paint_point(const painter *paint, const block *points, size_t index) {
    const void *column = points->columns[paint->columns[0]];
    switch (paint->method) {
    case PAINT_RGB:
        return 0xFF000000 | paint_channel(paint, points, index, 0) << 16 |
               paint_channel(paint, points, index, 1) << 8 | paint_channel(paint, points, index, 2);
    case PAINT_CLASS:
        return paint->table[((const uint8_t *)column)[index] >> paint->shift & paint->mask];
#define PAINT_TYPE(enumerator, type)                                                                         \
    case enumerator:                                                                                         \
        return paint_value(paint, (enumerator) == TYPE_U8                                                    \
                                      ? ((const uint8_t *)column)[index] >> paint->shift & paint->mask       \
                                      : (double)((const type *)column)[index]);
        FOR_EACH_VALUE_TYPE(PAINT_TYPE)
    default:
        return paint->table[0];
    }
}
