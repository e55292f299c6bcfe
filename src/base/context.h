#pragma once

#include "base/pool.h"
#include "stippel/base.h"

#include <glib.h>

// What the user says files are in.
typedef struct {
    char *text;            // NULL if nothing was said
    GHashTable *overrides; // the names of the files whose own claim it replaces
} assignment;

struct stp_context {
    pool *workers;
    int reading_threads; // as many of the workers as have room for their buffers
    uint64_t memory_bytes;
    char *scratch_folder; // NULL leaves the choice open
    assignment crs, height_unit;
};

// To this process, now, within its container's limit.
uint64_t available_memory(void);

// What one thread may need for reading, besides the points that are kept.
enum { READING_THREAD_BYTES = 40 << 20 };
