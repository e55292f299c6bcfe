#include "formats/laz/chunk.h"

#include "base/endian.h"

// The encoder stores eight bytes at a time, from four before its position.
enum { ENCODER_MARGIN = 8, TABLE_ENTRY_BOUND = 20 };

size_t laz_head_bytes(const laz_layout *layout) {
    return layout->record_bytes + (layout->compressor == LAZ_LAYERED ? 4 + 4 * laz_stream_count(layout) : 0);
}

static uint32_t layer_bytes(const laz_layout *layout, const uint8_t *head, size_t layer) {
    return load_u32(head + layout->record_bytes + 4 + 4 * layer);
}

laz_table_entry laz_layered_extent(const laz_layout *layout, const uint8_t *head) {
    laz_table_entry extent = {.bytes = laz_head_bytes(layout),
                              .points = load_u32(head + layout->record_bytes)};
    for (size_t layer = 0; layer < laz_stream_count(layout); layer++)
        extent.bytes += layer_bytes(layout, head, layer);
    return extent;
}

static bool make_streams(laz_chunk *chunk, arena *scratch) {
    chunk->stream_count = laz_stream_count(chunk->layout);
    chunk->streams = arena_take(scratch, chunk->stream_count * sizeof *chunk->streams);
    return chunk->streams != NULL;
}

bool laz_decode_begin(laz_chunk *chunk, uint8_t *bytes, size_t size, uint64_t points, arena *scratch) {
    const laz_layout *layout = chunk->layout;
    if (!make_streams(chunk, scratch))
        return false;
    bool layered = layout->compressor == LAZ_LAYERED, sound = size >= laz_head_bytes(layout);
    if (sound && layered) {
        laz_table_entry extent = laz_layered_extent(layout, bytes);
        sound = extent.bytes == size && (points == 1 || layer_bytes(layout, bytes, 0) > 0);
    }
    uint8_t *at = sound ? bytes + laz_head_bytes(layout) : bytes;
    for (size_t i = 0; i < chunk->stream_count; i++) {
        size_t length = !sound ? 0 : layered ? layer_bytes(layout, bytes, i) : size - layout->record_bytes;
        chunk->streams[i] = (laz_stream){.at = at, .begin = at, .end = at + length, .faulty = !sound};
        at += length;
    }
    for (size_t i = 0; i < layout->record_bytes; i++)
        if (chunk->columns[i].first)
            chunk->columns[i].first[0] = bytes[i];
    return SIMD_CHOOSE(laz_decoder)->begin(chunk, bytes, scratch);
}

bool laz_chunk_faulty(const laz_chunk *chunk) {
    for (size_t i = 0; i < chunk->stream_count; i++)
        if (chunk->streams[i].faulty)
            return true;
    return false;
}

void laz_code_together(const laz_codec *codec, laz_chunk *chunks, int count, uint32_t from) {
    for (;;) {
        laz_chunk *lanes[LAZ_LANES];
        int active = 0;
        uint32_t to = from + (1 << 16); // a look at the faults now and then ends nonsense early
        for (laz_chunk *chunk = chunks; chunk < chunks + count; chunk++) {
            if (chunk->count <= from || laz_chunk_faulty(chunk))
                continue;
            lanes[active++] = chunk;
            to = MIN(to, chunk->count);
        }
        if (active == 0)
            return;
        codec->code(lanes, active, from, to);
        from = to;
    }
}

bool laz_decode_end(laz_chunk *chunk, bool exact) {
    for (laz_stream *stream = chunk->streams; stream < chunk->streams + chunk->stream_count; stream++) {
        if (stream->skipped)
            continue;
        SIMD_CHOOSE(laz_decoder)->end(stream);
        stream->faulty |= exact && stream->at != stream->end;
    }
    return !laz_chunk_faulty(chunk);
}

static bool make_output(laz_stream *stream, size_t capacity, arena *scratch) {
    uint8_t *bytes = arena_take(scratch, capacity + 2 * (size_t)ENCODER_MARGIN);
    if (!bytes)
        return false;
    bytes += ENCODER_MARGIN;
    *stream = (laz_stream){.at = bytes, .begin = bytes, .end = bytes + capacity};
    return true;
}

static uint8_t *begin_encoding(laz_chunk *chunk, arena *scratch) {
    const laz_layout *layout = chunk->layout;
    uint8_t *first = arena_take(scratch, layout->record_bytes);
    if (!first || !make_streams(chunk, scratch))
        return NULL;
    for (size_t i = 0; i < layout->record_bytes; i++)
        first[i] = chunk->columns[i].first[0];
    chunk->capacity = chunk->count;
    size_t wave_layer = chunk->stream_count - layout->items[LAZ_EXTRA].size - 1;
    for (size_t i = 0; i < chunk->stream_count; i++) {
        // A symbol takes 15 bits at most. An extra byte is one symbol; no layer before them has over 12.
        size_t per_point = layout->compressor != LAZ_LAYERED ? laz_point_bytes_bound(layout)
                           : i > wave_layer                  ? 2
                           : i == wave_layer && layout->items[LAZ_WAVE].size != 0 ? 64
                                                                                  : 24;
        if (!make_output(&chunk->streams[i], per_point * chunk->count + 8, scratch))
            return NULL;
    }
    return SIMD_CHOOSE(laz_encoder)->begin(chunk, first, scratch) ? first : NULL;
}

static uint8_t *assemble(laz_chunk *chunk, const uint8_t *first, arena *scratch, size_t *size) {
    const laz_layout *layout = chunk->layout;
    *size = laz_head_bytes(layout);
    for (laz_stream *stream = chunk->streams; stream < chunk->streams + chunk->stream_count; stream++) {
        SIMD_CHOOSE(laz_encoder)->end(stream);
        stream->end = stream->changed ? stream->at : stream->begin;
        *size += (size_t)(stream->end - stream->begin);
    }
    uint8_t *bytes = arena_take(scratch, *size);
    if (!bytes)
        return NULL;
    memcpy(bytes, first, layout->record_bytes);
    uint8_t *at = bytes + laz_head_bytes(layout);
    if (layout->compressor == LAZ_LAYERED)
        store_u32(bytes + layout->record_bytes, chunk->count);
    for (size_t i = 0; i < chunk->stream_count; i++) {
        size_t length = (size_t)(chunk->streams[i].end - chunk->streams[i].begin);
        if (layout->compressor == LAZ_LAYERED)
            store_u32(bytes + layout->record_bytes + 4 + 4 * i, (uint32_t)length);
        memcpy(at, chunk->streams[i].begin, length);
        at += length;
    }
    return bytes;
}

bool laz_encode(laz_chunk *chunks, int count, arena *scratch, uint8_t **bytes, size_t *sizes) {
    for (int i = 0; i < count; i++) {
        bytes[i] = begin_encoding(&chunks[i], scratch);
        if (!bytes[i])
            return false;
    }
    laz_code_together(SIMD_CHOOSE(laz_encoder), chunks, count, 1);
    for (int i = 0; i < count; i++) {
        bytes[i] = assemble(&chunks[i], bytes[i], scratch, &sizes[i]);
        if (!bytes[i])
            return false;
    }
    return true;
}

uint8_t *laz_encode_table(const laz_layout *layout, laz_table_entry *entries, size_t count, arena *scratch,
                          size_t *size) {
    laz_stream stream;
    if (!make_output(&stream, TABLE_ENTRY_BOUND * (count + 1), scratch))
        return NULL;
    if (count > 0)
        SIMD_CHOOSE(laz_encoder)->code_table(&stream, entries, count, layout->chunk_points == 0);
    uint8_t *table = stream.begin - ENCODER_MARGIN;
    store_u32(table, 0);
    store_u32(table + 4, (uint32_t)count);
    *size = (size_t)(stream.at - table);
    return table;
}
