// The cache that makes a second opening instant. It holds nothing that cannot be made again.
#pragma once

#include "stippel/base.h"

typedef struct {
    char source[1024]; // the file or URL that it stands for; "" if the entry is of no more use
    uint64_t points, bytes;
    int64_t last_used; // in seconds since 1970
} stp_cache_entry;

typedef struct {
    char *folder;
    uint64_t bytes, limit_bytes; // the limit is the environment's STIPPEL_CACHE_SIZE, or 10G
    size_t count;
    stp_cache_entry *entries; // the last used first
} stp_cache_info;

stp_cache_info stp_cache_describe(void);
void stp_cache_info_free(stp_cache_info *info);

// Safe while other processes use the cache.
bool stp_cache_clear(stp_error *error);
