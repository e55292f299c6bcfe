#include "formats/volume/byte_stream.h"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <string.h>

enum { FIRST_INPUT_BYTES = 4 << 10, LOCAL_INPUT_BYTES = 256 << 10, REMOTE_INPUT_BYTES = 8 << 20 };
enum { GZIP_FIRST_BYTE = 0x1F, SKIPPED_AT_ONCE = 16 << 10 };

struct byte_stream {
    const byte_source *bytes;
    uint64_t position;
    encoding packing;
    uint8_t *input, *next;
    size_t input_size, left;
    bool in_member, after_member; // parallel compressors write several members, one after another
    struct inflate_state *inflater;
    bz_stream bzip2;
};

byte_stream *stream_open(const byte_source *bytes, uint64_t position, encoding packing) {
    byte_stream *stream = g_new(byte_stream, 1);
    *stream = (byte_stream){.bytes = bytes, .position = MIN(position, bytes->size), .packing = packing};
    return stream;
}

void stream_close(byte_stream *stream) {
    BZ2_bzDecompressEnd(&stream->bzip2);
    g_free(stream->inflater);
    g_free(stream->input);
    g_free(stream);
}

static bool take_bytes(byte_stream *stream, void *out, size_t size, size_t *got, stp_error *error) {
    *got = MIN(size, stream->bytes->size - stream->position);
    stream->position += *got;
    return *got == 0 || byte_source_read(stream->bytes, stream->position - *got, *got, out, error);
}

// The pieces grow, so that a look at a header reads little.
static bool refill(byte_stream *stream, stp_error *error) {
    size_t most = stream->bytes->remote ? REMOTE_INPUT_BYTES : LOCAL_INPUT_BYTES;
    stream->input_size = CLAMP(stream->input_size * 8, FIRST_INPUT_BYTES, most);
    stream->next = stream->input = g_realloc(stream->input, stream->input_size);
    return take_bytes(stream, stream->input, stream->input_size, &stream->left, error);
}

static bool member_follows(const byte_stream *stream) {
    return stream->left > 0 && (!stream->after_member ||
                                *stream->next == (stream->packing == ENCODING_BZIP2 ? 'B' : GZIP_FIRST_BYTE));
}

static bool unpack_deflate(byte_stream *stream, uint8_t *out, unsigned *room) {
    if (!stream->inflater)
        stream->inflater = g_new(struct inflate_state, 1);
    struct inflate_state *inflater = stream->inflater;
    if (!stream->in_member) {
        isal_inflate_init(inflater);
        inflater->crc_flag = stream->packing == ENCODING_BARE_DEFLATE ? ISAL_DEFLATE
                             : *stream->next == GZIP_FIRST_BYTE       ? ISAL_GZIP
                                                                      : ISAL_ZLIB;
    }
    inflater->next_in = stream->next;
    inflater->avail_in = (uint32_t)stream->left;
    inflater->next_out = out;
    inflater->avail_out = *room;
    int outcome = isal_inflate(inflater);
    stream->next = inflater->next_in;
    stream->left = inflater->avail_in;
    stream->in_member = inflater->block_state != ISAL_BLOCK_FINISH;
    *room = inflater->avail_out;
    return outcome == ISAL_DECOMP_OK;
}

static bool unpack_bzip2(byte_stream *stream, uint8_t *out, unsigned *room) {
    bz_stream *bzip2 = &stream->bzip2;
    if (!stream->in_member) {
        BZ2_bzDecompressEnd(bzip2);
        if (BZ2_bzDecompressInit(bzip2, 0, 0) != BZ_OK)
            return false;
    }
    bzip2->next_in = (char *)stream->next;
    bzip2->avail_in = (unsigned)stream->left;
    bzip2->next_out = (char *)out;
    bzip2->avail_out = *room;
    int outcome = BZ2_bzDecompress(bzip2);
    stream->next = (uint8_t *)bzip2->next_in;
    stream->left = bzip2->avail_in;
    stream->in_member = outcome != BZ_STREAM_END;
    *room = bzip2->avail_out;
    return outcome == BZ_OK || outcome == BZ_STREAM_END;
}

static bool fail_short(const byte_stream *stream, stp_error *error) {
    return FAIL(error, STP_ERROR_FORMAT, "%s: the file is cut short", stream->bytes->name);
}

// Small reads go through the buffer, and large ones past it.
static bool read_plain(byte_stream *stream, uint8_t *out, size_t size, size_t *got, stp_error *error) {
    if (stream->left == 0 && size < FIRST_INPUT_BYTES && !refill(stream, error))
        return false;
    const size_t buffered = MIN(size, stream->left);
    if (buffered > 0) {
        memcpy(out, stream->next, buffered);
        stream->next += buffered;
        stream->left -= buffered;
    }
    const bool read = take_bytes(stream, out + buffered, size - buffered, got, error);
    *got += buffered;
    return read;
}

bool stream_read_some(byte_stream *stream, void *out, size_t size, size_t *got, stp_error *error) {
    if (stream->packing == ENCODING_NONE)
        return read_plain(stream, out, size, got, error);
    for (*got = 0; *got < size;) {
        if (stream->left == 0 && !refill(stream, error))
            return false;
        if (!stream->in_member && !member_follows(stream))
            return true;
        const size_t left = stream->left;
        unsigned offered = (unsigned)MIN(size - *got, 1U << 30), room = offered;
        if (!(stream->packing == ENCODING_BZIP2 ? unpack_bzip2
                                                : unpack_deflate)(stream, (uint8_t *)out + *got, &room))
            return FAIL(error, STP_ERROR_FORMAT, "%s: its compressed data is damaged", stream->bytes->name);
        *got += offered - room;
        stream->after_member = true;
        if (stream->in_member && room == offered && stream->left == left)
            return fail_short(stream, error);
    }
    return true;
}

bool stream_read(byte_stream *stream, void *out, size_t size, stp_error *error) {
    size_t got = 0;
    return stream_read_some(stream, out, size, &got, error) && (got == size || fail_short(stream, error));
}

bool stream_skip(byte_stream *stream, uint64_t size, stp_error *error) {
    if (stream->packing == ENCODING_NONE) {
        if (size < stream->left) {
            stream->next += size;
            stream->left -= size;
            return true;
        }
        if (size - stream->left > stream->bytes->size - stream->position)
            return fail_short(stream, error);
        stream->position += size - stream->left;
        stream->left = stream->input_size = 0;
        return true;
    }
    uint8_t skipped[SKIPPED_AT_ONCE];
    for (; size > 0; size -= MIN(size, sizeof skipped))
        if (!stream_read(stream, skipped, MIN(size, sizeof skipped), error))
            return false;
    return true;
}

bool stream_verify(byte_stream *stream, stp_error *error) {
    uint8_t surplus[SKIPPED_AT_ONCE];
    for (size_t got = 0; stream->in_member;)
        if (!stream_read_some(stream, surplus, sizeof surplus, &got, error))
            return false;
    return true;
}

bool stream_measure(const byte_source *bytes, uint64_t position, encoding packing, uint64_t *size,
                    stp_error *error) {
    *size = packing == ENCODING_NONE ? bytes->size - MIN(position, bytes->size) : 0;
    g_autoptr(byte_stream) stream = stream_open(bytes, position, packing);
    g_autofree uint8_t *piece = g_malloc(LOCAL_INPUT_BYTES);
    for (size_t got = packing != ENCODING_NONE; got > 0; *size += got)
        if (!stream_read_some(stream, piece, LOCAL_INPUT_BYTES, &got, error))
            return false;
    return true;
}

encoding stream_guess_encoding(const byte_source *bytes) {
    char start[3];
    return byte_source_read(bytes, 0, sizeof start, start, NULL) && memcmp(start, "\x1F\x8B\x08", 3) == 0
               ? ENCODING_GZIP
               : ENCODING_NONE;
}
