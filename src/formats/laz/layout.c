#include "formats/laz/layout.h"

#include "base/endian.h"

enum { FIXED_BYTES = 34, ITEM_BYTES = 6, POINT14_LAYERS = 9 };

laz_layout laz_layout_for(unsigned point_format, unsigned record_bytes) {
    static const uint8_t SIZES[11][LAZ_EXTRA] = {
        {20, 0, 0, 0}, {20, 8, 0, 0}, {20, 0, 6, 0}, {20, 8, 6, 0},  {20, 8, 0, 29}, {20, 8, 6, 29},
        {30, 0, 0, 0}, {30, 0, 6, 0}, {30, 0, 8, 0}, {30, 0, 0, 29}, {30, 0, 8, 29},
    };
    bool layered = point_format >= 6;
    laz_layout layout = {.compressor = layered ? LAZ_LAYERED : LAZ_CHUNKED,
                         .chunk_points = LAZ_DEFAULT_CHUNK_POINTS,
                         .record_bytes = record_bytes};
    unsigned offset = 0;
    for (int kind = 0; kind < LAZ_ITEM_KINDS; kind++) {
        unsigned size = kind == LAZ_EXTRA ? record_bytes - offset : SIZES[point_format][kind];
        layout.items[kind] = (laz_item){offset, size, layered ? 3 : kind == LAZ_WAVE ? 1 : 2};
        offset += size;
    }
    return layout;
}

static unsigned item_type(const laz_layout *layout, int kind) {
    static const uint8_t POINTWISE[] = {6, 7, 8, 9, 0}, LAYERED[] = {10, 0, 11, 13, 14};
    if (layout->compressor != LAZ_LAYERED)
        return POINTWISE[kind];
    return kind == LAZ_COLOR && layout->items[kind].size == 8 ? 12 : LAYERED[kind];
}

static bool parse_items(laz_layout *layout, const uint8_t *entry, const uint8_t *end, const char *name,
                        stp_error *error) {
    bool layered = layout->compressor == LAZ_LAYERED;
    int kind = 0;
    for (; kind < LAZ_ITEM_KINDS; kind++) {
        laz_item *item = &layout->items[kind];
        if (item->size == 0)
            continue;
        if (entry == end || load_u16(entry) != item_type(layout, kind) || load_u16(entry + 2) != item->size)
            break;
        unsigned version = load_u16(entry + 4);
        // A prototype marked layered items as version 2.
        item->version = layered && version == 2 ? 3 : version;
        unsigned oldest = layered ? 3 : 1, newest = layered ? 4 : kind == LAZ_WAVE ? 1 : 2;
        if (item->version < oldest || item->version > newest)
            return FAIL(error, STP_ERROR_FORMAT, "%s: unknown LAZ variant: item type %u in version %u", name,
                        load_u16(entry), version);
        entry += ITEM_BYTES;
    }
    if (entry != end)
        return FAIL(error, STP_ERROR_FORMAT,
                    "%s: unknown LAZ variant: item type %u of %u bytes does not fit the point format", name,
                    load_u16(entry), load_u16(entry + 2));
    if (kind < LAZ_ITEM_KINDS)
        return FAIL(error, STP_ERROR_FORMAT, "%s: the LASzip record describes only part of a point", name);
    return true;
}

bool laz_layout_parse(laz_layout *layout, const uint8_t *payload, size_t size, unsigned point_format,
                      unsigned record_bytes, const char *name, stp_error *error) {
    if (size < FIXED_BYTES || size != FIXED_BYTES + (size_t)ITEM_BYTES * load_u16(payload + 32))
        return FAIL(error, STP_ERROR_FORMAT, "%s: the LASzip record has the wrong length", name);
    *layout = laz_layout_for(point_format, record_bytes);
    unsigned compressor = load_u16(payload), coder = load_u16(payload + 2);
    if (compressor > LAZ_LAYERED || coder != 0)
        return FAIL(error, STP_ERROR_FORMAT, "%s: unknown LAZ variant: compressor %u with coder %u", name,
                    compressor, coder);
    if (compressor != LAZ_NONE && (compressor == LAZ_LAYERED) != (point_format >= 6))
        return FAIL(error, STP_ERROR_FORMAT, "%s: unknown LAZ variant: compressor %u with point format %u",
                    name, compressor, point_format);
    layout->compressor = compressor;
    layout->chunk_points = load_u32(payload + 12) == UINT32_MAX ? 0 : load_u32(payload + 12);
    return compressor == LAZ_NONE || parse_items(layout, payload + FIXED_BYTES, payload + size, name, error);
}

size_t laz_layout_write(const laz_layout *layout, uint8_t payload[LAZ_LAYOUT_MAX_BYTES]) {
    memset(payload, 0, FIXED_BYTES);
    store_u16(payload, layout->compressor);
    payload[4] = 3; // the LASzip release whose format this is
    payload[5] = 4;
    store_u32(payload + 12, layout->chunk_points ? layout->chunk_points : UINT32_MAX);
    memset(payload + 16, 0xFF, 16); // no spatial index
    uint16_t count = 0;
    for (int kind = 0; kind < LAZ_ITEM_KINDS; kind++) {
        if (layout->items[kind].size == 0)
            continue;
        uint8_t *entry = payload + FIXED_BYTES + (size_t)ITEM_BYTES * count++;
        store_u16(entry, item_type(layout, kind));
        store_u16(entry + 2, layout->items[kind].size);
        store_u16(entry + 4, layout->items[kind].version);
    }
    store_u16(payload + 32, count);
    return FIXED_BYTES + (size_t)ITEM_BYTES * count;
}

size_t laz_stream_count(const laz_layout *layout) {
    if (layout->compressor != LAZ_LAYERED)
        return 1;
    const laz_item *items = layout->items;
    return POINT14_LAYERS + (items[LAZ_COLOR].size > 0) + (items[LAZ_COLOR].size == 8) +
           (items[LAZ_WAVE].size > 0) + items[LAZ_EXTRA].size;
}
