// Chunks of LAZ on their way to or from columns.
//
// A symbol waits for a division, a search and a multiplication that all wait for the symbol before it, so
// one chunk cannot go fast. A group of chunks is coded in step instead, each in one lane of the vectors.
#pragma once

#include "base/arena.h"
#include "base/endian.h"
#include "base/simd.h"
#include "formats/laz/layout.h"

enum {
    LAZ_MOST_LANES = 8,
    LAZ_STRIDE_POINTS = 2048, // are coded in one call
    LAZ_MOST_GROUP_BYTES = INT32_MAX,
};

// Where one byte of the record lies for each point. The bytes of a standard field must be neighbours in
// an array of just that field. A layered decoder skips a layer whose `first` is NULL.
typedef struct {
    uint8_t *first;
    size_t stride;
} byte_column;

// The state of the range coder on one stream.
typedef struct {
    uint32_t range;
    uint32_t code;           // decoding
    uint64_t low;            // encoding: the last four bytes written, above the low end of the interval
    uint32_t at, begin, end; // in the group's bytes
    bool faulty;             // decoding: it ran out, or held what no encoder writes
    bool changed;            // encoding: the layer has to be stored
    bool skipped;            // decoding: the layer is empty, or nobody wants it
} laz_stream;

typedef struct {
    const byte_column *columns; // one for each byte of the record
    uint32_t count;             // of points in the columns that are to be coded
    uint32_t position, size;    // of its bytes, among the group's
    uint8_t *first_record;
    laz_stream *streams;
} laz_chunk;

typedef struct laz_codec laz_codec;

typedef struct {
    const laz_layout *layout;
    uint8_t *bytes;
    laz_chunk chunks[LAZ_MOST_LANES];
    int count;
    const laz_codec *codec;
    void *state; // the codec's
} laz_group;

typedef struct {
    uint64_t position, bytes, points;
} laz_table_entry;

struct laz_codec {
    int lanes;
    // Makes fresh models from the chunks' first records. False when memory runs out.
    bool (*begin)(laz_group *group, arena *scratch);
    // Codes up to LAZ_STRIDE_POINTS points, from index `from` on, of the chunks whose bit is set in `live`.
    void (*code)(laz_group *group, unsigned live, uint32_t from, uint32_t count);
    // The entries of the chunk table, as the stream of the group's one chunk. Positions are left alone.
    void (*code_table)(laz_group *group, laz_table_entry *entries, size_t count);
};

SIMD_DECLARE(laz_codec, laz_decoder_narrow);
SIMD_DECLARE(laz_codec, laz_decoder_wide);
SIMD_DECLARE(laz_codec, laz_encoder_narrow);
SIMD_DECLARE(laz_codec, laz_encoder_wide);

// How many of so many waiting chunks the next group should take.
int laz_group_size(size_t waiting);

// No point takes more than this in any valid or invalid stream. Input needs as many readable bytes after
// its end, because the end is checked once for each point.
static inline size_t laz_point_bytes_bound(const laz_layout *layout) {
    return 4 * (size_t)layout->record_bytes + 64;
}

// The bytes of a chunk before its first stream.
size_t laz_head_bytes(const laz_layout *layout);

// The length and the count that the head of a layered chunk states.
laz_table_entry laz_layered_extent(const laz_layout *layout, const uint8_t *head);

// Prepares to decode, and puts each first point at index 0. The caller has set the group's layout, bytes
// and count, and each chunk's columns, count, position and size. False when memory runs out; a head that
// makes no sense leaves the chunk faulty.
bool laz_decode_begin(laz_group *group, arena *scratch);

// Codes each chunk from index `from` up to its own count.
void laz_code(laz_group *group, uint32_t from);

bool laz_chunk_faulty(const laz_group *group, int chunk);

// Whether the chunk was whole. With `exact`, every stream must also have been used to its last byte.
bool laz_decode_end(laz_group *group, int chunk, bool exact);

// Fills in the entries' lengths, and their counts where those vary. False if the stream is damaged.
bool laz_decode_table(const laz_layout *layout, uint8_t *bytes, uint32_t size, laz_table_entry *entries,
                      size_t count);

// Encodes a group whose layout and count, and whose chunks' columns and counts, are set. Afterwards its
// bytes, in `scratch`, hold the chunks back to back. False when memory runs out.
bool laz_encode(laz_group *group, arena *scratch);

// The chunk table with its version and count, in `scratch`.
uint8_t *laz_encode_table(const laz_layout *layout, laz_table_entry *entries, size_t count, arena *scratch,
                          size_t *size);

// An encoder keeps the last four bytes of its output above the low end of its interval, so that one
// addition carries into them. This is for a carry that passes them too. `at` is its position.
static inline void laz_carry(uint8_t *at) {
    for (uint8_t *byte = at - 5; ++*byte == 0;)
        byte--;
}
