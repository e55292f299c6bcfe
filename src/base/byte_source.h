// The bytes of a file or a URL, which can be read at any position, from any thread.
#pragma once

#include "base/error.h"

enum { BYTE_SOURCE_VERSION_SIZE = 128 };

typedef struct http_file http_file;

typedef struct {
    char *path; // absolute, or the URL
    char *name; // as the user gave it, without a URL's secrets
    uint64_t size;
    char version[BYTE_SOURCE_VERSION_SIZE]; // changes with the contents; "" if a server gives none
    int64_t modified_ns;
    http_file *remote;
    bool held; // the file stays open, as `descriptor`, and can be read even after it is deleted
    int descriptor;
} byte_source;

typedef struct {
    uint64_t position;
    size_t size;
    void *out;
} byte_piece;

// After either outcome, byte_source_close must be called.
bool byte_source_open(byte_source *bytes, const char *path, stp_error *error);
void byte_source_close(byte_source *bytes);

// Keeps a file open from now on, or takes one that is open already and may have no name.
bool byte_source_hold(byte_source *bytes, stp_error *error);
bool byte_source_adopt(byte_source *bytes, int descriptor, const char *name, stp_error *error);

// Reads exactly the pieces. Fails if the file is no longer the one that was opened.
bool byte_source_read_pieces(const byte_source *bytes, const byte_piece *pieces, size_t count,
                             stp_error *error);

static inline bool byte_source_read(const byte_source *bytes, uint64_t position, size_t size, void *out,
                                    stp_error *error) {
    return byte_source_read_pieces(bytes, &(byte_piece){position, size, out}, 1, error);
}
