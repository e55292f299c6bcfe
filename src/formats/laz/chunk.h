// One chunk of LAZ on its way to or from columns.
//
// A symbol waits for a division, a search and a multiplication that all wait for the symbol before it. So
// several chunks are coded side by side, step by step, as lanes: the processor overlaps their waits.
#pragma once

#include "base/arena.h"
#include "base/simd.h"
#include "formats/laz/layout.h"

#ifndef LAZ_LANES
#define LAZ_LANES 4
#endif

// Where one byte of the record lies for each point. The bytes of a standard field must be neighbours in
// an array of just that field. A layered decoder skips a layer whose `first` is NULL.
typedef struct {
    uint8_t *first;
    size_t stride;
} byte_column;

// The state of the range coder on one stream.
typedef struct {
    uint32_t range;
    uint32_t code; // decoding
    uint64_t low;  // encoding: the last four bytes written, above the low end of the interval
    uint8_t *at, *begin, *end;
    bool faulty;  // decoding: it ran out, or held what no encoder writes
    bool changed; // encoding: the layer has to be stored
    bool skipped; // decoding: nobody wants the layer
} laz_stream;

typedef struct {
    const laz_layout *layout;
    const byte_column *columns; // one for each byte of the record
    laz_stream *streams;
    size_t stream_count;
    uint32_t capacity; // of the columns
    uint32_t count;    // of points in the columns that are to be coded
    void *state;       // the codec's
} laz_chunk;

typedef struct {
    uint64_t position, bytes, points;
} laz_table_entry;

typedef struct {
    // Makes fresh models from the chunk's first record. False when memory runs out.
    bool (*begin)(laz_chunk *chunk, const uint8_t *first_record, arena *scratch);
    // Codes the points from index `from` to before `to` of up to LAZ_LANES chunks of one layout.
    void (*code)(laz_chunk *const *chunks, int lanes, uint32_t from, uint32_t to);
    // Ends the stream. A decoder marks it as faulty unless it is in the state that an encoder leaves.
    void (*end)(laz_stream *stream);
    // The chunk table's stream, from beginning to end. Positions are left alone.
    void (*code_table)(laz_stream *stream, laz_table_entry *entries, size_t count, bool with_points);
} laz_codec;

SIMD_DECLARE(laz_codec, laz_decoder);
SIMD_DECLARE(laz_codec, laz_encoder);

// No point takes more than this in any valid or invalid stream. Input needs as many readable bytes after
// its end, because the end is checked once for each point.
static inline size_t laz_point_bytes_bound(const laz_layout *layout) {
    return 4 * (size_t)layout->record_bytes + 64;
}

// The bytes of a chunk before its first stream.
size_t laz_head_bytes(const laz_layout *layout);

// The length and the count that the head of a layered chunk states.
laz_table_entry laz_layered_extent(const laz_layout *layout, const uint8_t *head);

// Prepares to decode `size` bytes, and puts the first point at index 0. The caller has set layout, columns
// and capacity. False when memory runs out; a head that makes no sense leaves a stream faulty.
bool laz_decode_begin(laz_chunk *chunk, uint8_t *bytes, size_t size, uint64_t points, arena *scratch);

// Codes each chunk from index `from` up to its own count.
void laz_code_together(const laz_codec *codec, laz_chunk *chunks, int count, uint32_t from);

bool laz_chunk_faulty(const laz_chunk *chunk);

// Whether the chunk was whole. With `exact`, every stream must also have been used to its last byte.
bool laz_decode_end(laz_chunk *chunk, bool exact);

// Encodes up to LAZ_LANES chunks, whose layout, columns and count are set. The bytes are in `scratch`.
bool laz_encode(laz_chunk *chunks, int count, arena *scratch, uint8_t **bytes, size_t *sizes);

// The chunk table with its version and count, in `scratch`.
uint8_t *laz_encode_table(const laz_layout *layout, laz_table_entry *entries, size_t count, arena *scratch,
                          size_t *size);
