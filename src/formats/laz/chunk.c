#include "formats/laz/chunk.h"

// The encoder stores bytes from four before its position.
enum { ENCODER_MARGIN = 8, TABLE_ENTRY_BOUND = 20 };

int laz_group_size(size_t waiting) {
    int lanes = SIMD_CHOOSE(laz_decoder_wide)->lanes;
    // Idle lanes cost as much as busy ones, so a couple of chunks are faster one after the other.
    return waiting < 3 ? 1 : (int)MIN(waiting, (size_t)lanes);
}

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

static bool make_room(laz_chunk *chunk, const laz_layout *layout, arena *scratch) {
    chunk->streams = arena_take(scratch, laz_stream_count(layout) * sizeof *chunk->streams);
    chunk->first_record = arena_take(scratch, layout->record_bytes);
    return chunk->streams && chunk->first_record;
}

static laz_stream open_input(const uint8_t *bytes, uint32_t begin, uint32_t size) {
    laz_stream stream = {
        .range = UINT32_MAX, .at = begin + MIN(size, 4), .begin = begin, .end = begin + size};
    stream.code = __builtin_bswap32(load_u32(bytes + begin));
    stream.faulty = size < 4 || stream.code == UINT32_MAX; // all else relies on a code below the range
    return stream;
}

// The ending depends on how wide the range is. It is one last interval, and some zero bytes.
static bool ends_wide(const laz_stream *stream) {
    return stream->range > 1U << 25;
}

// The last four bytes are the interval's start with the end cut off, so the code lies just below it. LAZ
// has no checksum; this and the length are what gives damage away.
static bool input_ends_well(const laz_stream *stream) {
    uint32_t start = ends_wide(stream) ? 1U << 24 : 1U << 23;
    return !stream->faulty && stream->code <= start &&
           start - stream->code < (ends_wide(stream) ? 1U << 24 : 1U << 16);
}

static void end_output(uint8_t *bytes, laz_stream *stream) {
    bool wide = ends_wide(stream);
    if (__builtin_add_overflow(stream->low, wide ? 1U << 24 : 1U << 23, &stream->low))
        laz_carry(bytes + stream->at);
    store_u64(bytes + stream->at - 4, __builtin_bswap64(stream->low));
    memset(bytes + stream->at + (wide ? 1 : 2), 0, wide ? 3 : 2);
    stream->end = stream->at += 4;
}

static void open_chunk(const laz_group *group, laz_chunk *chunk) {
    const laz_layout *layout = group->layout;
    const uint8_t *head = group->bytes + chunk->position;
    bool layered = layout->compressor == LAZ_LAYERED, sound = chunk->size >= laz_head_bytes(layout);
    if (sound && layered)
        sound = laz_layered_extent(layout, head).bytes == chunk->size &&
                (chunk->count == 1 || layer_bytes(layout, head, 0) > 0);
    uint32_t at = chunk->position + (sound ? (uint32_t)laz_head_bytes(layout) : 0);
    for (size_t i = 0; i < laz_stream_count(layout); i++) {
        uint32_t length = !sound    ? 0
                          : layered ? layer_bytes(layout, head, i)
                                    : chunk->size - layout->record_bytes;
        bool empty = sound && layered && length == 0;
        chunk->streams[i] = empty ? (laz_stream){.skipped = true} : open_input(group->bytes, at, length);
        at += length;
    }
    memcpy(chunk->first_record, head, layout->record_bytes);
    for (size_t i = 0; i < layout->record_bytes; i++)
        if (chunk->columns[i].first)
            chunk->columns[i].first[0] = head[i];
}

bool laz_decode_begin(laz_group *group, arena *scratch) {
    for (laz_chunk *chunk = group->chunks; chunk < group->chunks + group->count; chunk++) {
        if (!make_room(chunk, group->layout, scratch))
            return false;
        open_chunk(group, chunk);
    }
    group->codec = group->count == 1 ? SIMD_CHOOSE(laz_decoder_narrow) : SIMD_CHOOSE(laz_decoder_wide);
    return group->codec->begin(group, scratch);
}

bool laz_chunk_faulty(const laz_group *group, int chunk) {
    for (size_t i = 0; i < laz_stream_count(group->layout); i++)
        if (group->chunks[chunk].streams[i].faulty)
            return true;
    return false;
}

void laz_code(laz_group *group, uint32_t from) {
    for (;;) {
        unsigned live = 0;
        uint32_t count = LAZ_STRIDE_POINTS;
        for (int i = 0; i < group->count; i++) {
            if (group->chunks[i].count <= from || laz_chunk_faulty(group, i))
                continue;
            live |= 1U << i;
            count = MIN(count, group->chunks[i].count - from);
        }
        if (!live)
            return;
        group->codec->code(group, live, from, count);
        from += count;
    }
}

bool laz_decode_end(laz_group *group, int chunk, bool exact) {
    for (size_t i = 0; i < laz_stream_count(group->layout); i++) {
        laz_stream *stream = &group->chunks[chunk].streams[i];
        stream->faulty |=
            !stream->skipped && (!input_ends_well(stream) || (exact && stream->at != stream->end));
    }
    return !laz_chunk_faulty(group, chunk);
}

bool laz_decode_table(const laz_layout *layout, uint8_t *bytes, uint32_t size, laz_table_entry *entries,
                      size_t count) {
    laz_stream stream = open_input(bytes, 0, size);
    laz_group group = {layout, bytes, {{.streams = &stream}}, 1, NULL, NULL};
    if (!stream.faulty)
        SIMD_CHOOSE(laz_decoder_narrow)->code_table(&group, entries, count);
    return count == 0 || input_ends_well(&stream);
}

// A symbol takes 15 bits at most. An extra byte is one symbol, and no other layer but the wave packets has
// more than twelve.
static size_t stream_bytes_bound(const laz_layout *layout, size_t stream, size_t points) {
    size_t last_standard = laz_stream_count(layout) - layout->items[LAZ_EXTRA].size - 1;
    size_t per_point = layout->compressor != LAZ_LAYERED ? laz_point_bytes_bound(layout)
                       : stream > last_standard          ? 2
                       : stream == last_standard && layout->items[LAZ_WAVE].size ? 64
                                                                                 : 24;
    return per_point * points + 4 + ENCODER_MARGIN;
}

static laz_stream open_output(size_t position) {
    return (laz_stream){.range = UINT32_MAX, .at = (uint32_t)position, .begin = (uint32_t)position};
}

static bool begin_encoding(laz_group *group, arena *scratch) {
    const laz_layout *layout = group->layout;
    size_t size = 2 * (size_t)ENCODER_MARGIN; // idle lanes write here
    for (laz_chunk *chunk = group->chunks; chunk < group->chunks + group->count; chunk++) {
        if (!make_room(chunk, layout, scratch))
            return false;
        for (size_t i = 0; i < layout->record_bytes; i++)
            chunk->first_record[i] = chunk->columns[i].first[0];
        size += laz_head_bytes(layout) + ENCODER_MARGIN;
        for (size_t i = 0; i < laz_stream_count(layout); i++) {
            chunk->streams[i] = open_output(size);
            chunk->streams[i].changed = i < 2; // XY and Z are always stored
            size += stream_bytes_bound(layout, i, chunk->count);
        }
    }
    group->bytes = size <= LAZ_MOST_GROUP_BYTES ? arena_take(scratch, size) : NULL;
    group->codec = group->count == 1 ? SIMD_CHOOSE(laz_encoder_narrow) : SIMD_CHOOSE(laz_encoder_wide);
    return group->bytes && group->codec->begin(group, scratch);
}

// Moves the chunk's streams down to `position`, behind its head.
static void assemble(const laz_group *group, laz_chunk *chunk, uint32_t position) {
    const laz_layout *layout = group->layout;
    uint8_t *head = group->bytes + position;
    chunk->position = position;
    chunk->size = (uint32_t)laz_head_bytes(layout);
    for (size_t i = 0; i < laz_stream_count(layout); i++) {
        laz_stream *stream = &chunk->streams[i];
        end_output(group->bytes, stream);
        uint32_t length = stream->changed ? stream->end - stream->begin : 0;
        memmove(head + chunk->size, group->bytes + stream->begin, length);
        chunk->size += length;
        if (layout->compressor == LAZ_LAYERED)
            store_u32(head + layout->record_bytes + 4 + 4 * i, length);
    }
    memcpy(head, chunk->first_record, layout->record_bytes);
    if (layout->compressor == LAZ_LAYERED)
        store_u32(head + layout->record_bytes, chunk->count);
}

bool laz_encode(laz_group *group, arena *scratch) {
    if (!begin_encoding(group, scratch))
        return false;
    laz_code(group, 1);
    uint32_t position = 0;
    for (laz_chunk *chunk = group->chunks; chunk < group->chunks + group->count; position += chunk++->size)
        assemble(group, chunk, position);
    return true;
}

uint8_t *laz_encode_table(const laz_layout *layout, laz_table_entry *entries, size_t count, arena *scratch,
                          size_t *size) {
    laz_stream stream = open_output(ENCODER_MARGIN);
    laz_group group = {
        layout, arena_take(scratch, TABLE_ENTRY_BOUND * (count + 2)), {{.streams = &stream}}, 1, NULL, NULL};
    if (!group.bytes)
        return NULL;
    if (count > 0) {
        SIMD_CHOOSE(laz_encoder_narrow)->code_table(&group, entries, count);
        end_output(group.bytes, &stream);
    }
    store_u32(group.bytes, 0);
    store_u32(group.bytes + 4, (uint32_t)count);
    *size = stream.at;
    return group.bytes;
}
