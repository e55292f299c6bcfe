// A file that appears under its name only when it is complete. Until then it has no name at all, so even
// a kill leaves nothing behind.
#pragma once

#include "base/error.h"

typedef struct {
    int descriptor;
    char *name;      // as the user gave it
    char *path;      // with links resolved
    char *temporary; // the name it has meanwhile, on file systems that insist on one
    uint64_t size;
} output_file;

// After either outcome, output_close must be called.
bool output_open(output_file *output, const char *path, stp_error *error);
bool output_append(output_file *output, const void *bytes, size_t size, stp_error *error);
bool output_overwrite(output_file *output, uint64_t position, const void *bytes, size_t size,
                      stp_error *error);

// Gives the file its name, replacing what had it.
bool output_commit(output_file *output, stp_error *error);
void output_close(output_file *output);
