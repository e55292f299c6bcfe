// The bytes of a file in order, unpacked a piece at a time.
#pragma once

#include "base/byte_source.h"

// Programs mix up gzip and zlib, so for either the first byte decides.
typedef enum { ENCODING_NONE, ENCODING_GZIP, ENCODING_ZLIB, ENCODING_BARE_DEFLATE, ENCODING_BZIP2 } encoding;

typedef struct byte_stream byte_stream;

// `bytes` must outlive the stream.
byte_stream *stream_open(const byte_source *bytes, uint64_t position, encoding packing);
void stream_close(byte_stream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(byte_stream, stream_close)

// `got` is less than `size` only at the end.
bool stream_read_some(byte_stream *stream, void *out, size_t size, size_t *got, stp_error *error);

// These fail at the end.
bool stream_read(byte_stream *stream, void *out, size_t size, stp_error *error);
bool stream_skip(byte_stream *stream, uint64_t size, stp_error *error);

// Reads on to the checksum, if one follows.
bool stream_verify(byte_stream *stream, stp_error *error);

// How many bytes a stream would give, which for a compressed file takes unpacking it.
bool stream_measure(const byte_source *bytes, uint64_t position, encoding packing, uint64_t *size,
                    stp_error *error);

// ENCODING_GZIP for a file that begins as gzip does.
encoding stream_guess_encoding(const byte_source *bytes);
