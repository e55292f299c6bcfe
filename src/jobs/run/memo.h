// Things that are made when first asked for, shared by threads, and forgotten when memory is short.
#pragma once

#include "base/error.h"

#include <pthread.h>

typedef struct {
    int64_t owner, kind, place[2];
} memo_key;

typedef struct memo_entry memo_entry;

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t made;
    GHashTable *entries;
    GQueue idle; // the least recently used first
    uint64_t bytes, most_bytes;
    _Atomic int64_t last_owner;
} memo;

typedef struct {
    void *(*make)(void *user, size_t *bytes); // NULL on failure
    void (*free)(void *value);
    void *user;
} memo_maker;

void memo_init(memo *self, uint64_t most_bytes);
void memo_free(memo *self);

// Waits if another thread is making it. It stays until `*hold` is released. NULL, with nothing held, on
// failure.
void *memo_get(memo *self, memo_key key, memo_maker maker, memo_entry **hold);
void memo_release(memo *self, memo_entry *hold);
