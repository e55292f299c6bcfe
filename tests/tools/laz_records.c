#include "tools/laz_records.h"

laz_layout layout_in_version(unsigned point_format, unsigned extra_bytes, unsigned version) {
    static const unsigned BASE_BYTES[] = {20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67};
    laz_layout layout = laz_layout_for(point_format, BASE_BYTES[point_format] + extra_bytes);
    for (int kind = 0; kind < LAZ_ITEM_KINDS; kind++)
        layout.items[kind].version = kind == LAZ_WAVE && version == 2 ? 1 : version;
    return layout;
}

// Each column is an allocation of its own, so that AddressSanitizer sees a step past its end.
static byte_column *make_columns(const laz_layout *layout, size_t points, GPtrArray *owner) {
    // The sizes of each item's fields. Extra bytes are one field each.
    const char *const sizes[LAZ_ITEM_KINDS] = {
        layout->compressor == LAZ_LAYERED ? "44421111228" : "444211112", "8", "2222", "1844444", ""};
    byte_column *columns = g_new0(byte_column, layout->record_bytes);
    g_ptr_array_add(owner, columns);
    for (int kind = 0; kind < LAZ_ITEM_KINDS; kind++) {
        const laz_item *item = &layout->items[kind];
        const char *next = sizes[kind];
        for (size_t at = item->offset; at < item->offset + item->size;) {
            size_t size = *next ? (size_t)(*next++ - '0') : 1;
            uint8_t *values = g_malloc0_n(points, size);
            g_ptr_array_add(owner, values);
            for (size_t byte = 0; byte < size; byte++)
                columns[at++] = (byte_column){values + byte, size};
        }
    }
    return columns;
}

static uint8_t *place_of(const laz_layout *layout, const laz_chunk *chunk, size_t byte_of_records) {
    const byte_column *column = &chunk->columns[byte_of_records % layout->record_bytes];
    return column->first + byte_of_records / layout->record_bytes * column->stride;
}

void encode_records(const laz_layout *layout, GBytes *const *records, int count, GBytes **out) {
    g_autoptr(GPtrArray) owner = g_ptr_array_new_with_free_func(g_free);
    laz_group group = {.layout = layout, .count = count};
    for (int i = 0; i < count; i++) {
        size_t size = 0;
        const uint8_t *bytes = g_bytes_get_data(records[i], &size);
        laz_chunk *chunk = &group.chunks[i];
        chunk->count = size / layout->record_bytes;
        chunk->columns = make_columns(layout, chunk->count, owner);
        for (size_t byte = 0; byte < size; byte++)
            *place_of(layout, chunk, byte) = bytes[byte];
    }
    arena scratch = {0};
    if (!laz_encode(&group, &scratch))
        g_error("out of memory");
    for (int i = 0; i < count; i++)
        out[i] = g_bytes_new(group.bytes + group.chunks[i].position, group.chunks[i].size);
    arena_free(&scratch);
}

static GBytes *join_columns(const laz_layout *layout, const laz_chunk *chunk) {
    size_t size = (size_t)chunk->count * layout->record_bytes;
    uint8_t *bytes = g_malloc(size);
    for (size_t byte = 0; byte < size; byte++)
        bytes[byte] = *place_of(layout, chunk, byte);
    return g_bytes_new_take(bytes, size);
}

void decode_records(const laz_layout *layout, GBytes *const *chunks, const uint32_t *points, int count,
                    GBytes **out) {
    g_autoptr(GPtrArray) owner = g_ptr_array_new_with_free_func(g_free);
    laz_group group = {.layout = layout, .count = count};
    size_t size = 0;
    for (int i = 0; i < count; i++) {
        group.chunks[i] = (laz_chunk){.columns = make_columns(layout, points[i], owner),
                                      .count = points[i],
                                      .position = size,
                                      .size = g_bytes_get_size(chunks[i])};
        size += group.chunks[i].size;
    }
    group.bytes = g_malloc0(size + laz_point_bytes_bound(layout));
    g_ptr_array_add(owner, group.bytes);
    for (int i = 0; i < count; i++)
        memcpy(group.bytes + group.chunks[i].position, g_bytes_get_data(chunks[i], NULL),
               group.chunks[i].size);
    arena scratch = {0};
    if (!laz_decode_begin(&group, &scratch))
        g_error("out of memory");
    laz_code(&group, 1);
    for (int i = 0; i < count; i++)
        out[i] = laz_decode_end(&group, i, true) ? join_columns(layout, &group.chunks[i]) : NULL;
    arena_free(&scratch);
}

GBytes *encode_table(const laz_layout *layout, laz_table_entry *entries, size_t count) {
    arena scratch = {0};
    size_t size = 0;
    const uint8_t *bytes = laz_encode_table(layout, entries, count, &scratch, &size);
    GBytes *table = g_bytes_new(bytes, size);
    arena_free(&scratch);
    return table;
}
