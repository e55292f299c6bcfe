// Bytes that stay in memory while there is room, and go to scratch space after that. Any thread may use it.
#pragma once

#include "base/scratch.h"

#include <pthread.h>

typedef struct {
    const stp_context *context;
    uint64_t room;     // that is left in memory
    uint64_t expected; // in all, for choosing a folder
    pthread_mutex_t lock;
    output_file file;
    bool is_open;
} spill_store;

// All zeros is an empty one.
typedef struct {
    char *memory;
    uint64_t position;
    size_t bytes;
} spill;

void spill_store_init(spill_store *store, const stp_context *context, uint64_t room, uint64_t expected);
void spill_store_free(spill_store *store);

bool spill_create(spill_store *store, size_t bytes, spill *out, stp_error *error);
void spill_free(spill_store *store, spill *held);

bool spill_write(spill_store *store, const spill *held, size_t offset, const void *bytes, size_t size,
                 stp_error *error);

// The bytes where they are, or else read into `buffer`. NULL on failure.
const void *spill_read(spill_store *store, const spill *held, size_t offset, size_t size, void *buffer,
                       stp_error *error);
