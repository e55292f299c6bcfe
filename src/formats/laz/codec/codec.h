// The LAZ codec, written once for both directions: the including file defines ENCODING as 0 or 1. To
// "code" a value is to write the one that is passed, or to ignore it and read one. Either way it is returned.
#pragma once

#include "formats/laz/codec/layered.h"
#include "formats/laz/codec/pointwise.h"

static bool begin_chunk(laz_chunk *chunk, const uint8_t *first_record, arena *scratch) {
    return chunk->layout->compressor == LAZ_LAYERED ? layered_begin(chunk, first_record, scratch)
                                                    : pointwise_begin(chunk, first_record, scratch);
}

static void code_chunks(laz_chunk *const *chunks, int lanes, uint32_t from, uint32_t to) {
    if (chunks[0]->layout->compressor == LAZ_LAYERED)
        layered_code(chunks, lanes, from, to);
    else
        pointwise_code(chunks, lanes, from, to);
}

static void code_table(laz_stream *stream, laz_table_entry *entries, size_t count, bool with_points) {
    integer_coder coder;
    integer_coder_reset(&coder, 32, 2);
    stream_begin(stream);
    laz_table_entry previous = {0};
    for (laz_table_entry *entry = entries; entry < entries + count && !stream->faulty; previous = *entry++) {
        if (with_points)
            entry->points = code_integer(stream, &coder, 32, 0, previous.points, entry->points);
        entry->bytes = code_integer(stream, &coder, 32, 1, previous.bytes, entry->bytes);
        stream_check(stream);
    }
    stream_end(stream);
}
