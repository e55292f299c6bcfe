// The chunks' columns, as the lanes see them.
#pragma once

#include "formats/laz/codec/range_coder.h"

// One byte of the record, and the rest of the field that begins there.
typedef struct {
    uint8_t *lanes[LANES];
    size_t stride;
} lane_column;

typedef struct {
    lane_column *bytes;
    uint8_t *spare; // for the lanes that are not live
} lane_columns;

static bool columns_allocate(lane_columns *columns, const laz_layout *layout, arena *scratch) {
    enum { SPARE_BYTES = 8 * LAZ_STRIDE_POINTS };
    columns->bytes = arena_take(scratch, layout->record_bytes * sizeof *columns->bytes);
    columns->spare = arena_take(scratch, SPARE_BYTES);
    return columns->bytes && columns->spare && memset(columns->spare, 0, SPARE_BYTES);
}

// Makes index 0 the point at `from`, for some bytes of the record.
static void columns_aim(lane_columns *columns, const laz_group *group, unsigned live, size_t from,
                        size_t offset, size_t size) {
    for (size_t byte = offset; byte < offset + size; byte++) {
        lane_column *column = &columns->bytes[byte];
        column->stride = group->chunks[0].columns[byte].stride;
        for (int lane = 0; lane < LANES; lane++) {
            uint8_t *first = live >> lane & 1 ? group->chunks[lane].columns[byte].first : NULL;
            column->lanes[lane] = first ? first + from * column->stride : columns->spare;
        }
    }
}

// A lane with no chunk of its own still needs sound models to idle beside.
static const uint8_t *first_record_of(const laz_group *group, int lane) {
    return group->chunks[lane < group->count ? lane : 0].first_record;
}

// `size` bytes, at most four, of each lane's point. A decoder has none yet, and gets zeros.
ALWAYS_INLINE words given_at(const lane_column *column, size_t position, size_t size) {
    uint32_t values[LANES] = {0};
    FOR_EACH_LANE (lane) {
        const uint8_t *place = column->lanes[lane] + position;
        if (ENCODING)
            values[lane] = size == 4 ? load_u32(place) : size == 2 ? load_u16(place) : *place;
    }
    return join(values);
}

// Where a decoder leaves its values.
ALWAYS_INLINE void deliver_at(const lane_column *column, size_t position, size_t size, words values) {
    if (ENCODING)
        return;
    SPLIT(each, values);
    FOR_EACH_LANE (lane)
        memcpy(column->lanes[lane] + position, &each[lane], size);
}

// For a whole standard field.
ALWAYS_INLINE words given(const lane_column *column, size_t index, size_t size) {
    return given_at(column, index * size, size);
}

ALWAYS_INLINE void deliver(const lane_column *column, size_t index, size_t size, words values) {
    deliver_at(column, index * size, size, values);
}

// For a piece of a field of any size.
ALWAYS_INLINE words given_piece(const lane_column *column, size_t index, size_t size) {
    return given_at(column, index * column->stride, size);
}

ALWAYS_INLINE void deliver_piece(const lane_column *column, size_t index, size_t size, words values) {
    deliver_at(column, index * column->stride, size, values);
}
