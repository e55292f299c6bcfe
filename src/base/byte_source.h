// Bytes that can be read at any position, from any thread.
#pragma once

#include "base/error.h"

typedef struct {
    char *path; // absolute
    char *name; // as the user gave it
    uint64_t size;
    int64_t modified_ns;
} byte_source;

bool byte_source_open(byte_source *bytes, const char *path, stp_error *error);
void byte_source_close(byte_source *bytes);

// Reads exactly `size` bytes. Fails if the file is no longer the one that was opened.
bool byte_source_read(const byte_source *bytes, uint64_t position, size_t size, void *out, stp_error *error);
