// Stores of blocks in the user's cache folder, one for each source. Nothing here can fail in a way that
// matters: without the cache, things only take longer.
#pragma once

#include "data/block_store.h"

// NULL if there is none for the source as it is now.
block_store *cache_find(const stp_source *source);

// Sets the header's key and name.
void cache_describe_source(const stp_source *source, store_header *header);

// Opens the file for a store of about that size. After either outcome, output_close must be called.
bool cache_begin(output_file *file, const stp_source *source, uint64_t bytes);

// Puts the finished file in place, and removes the least recently used ones if the cache is then too large.
void cache_commit(output_file *file);

void cache_forget(const stp_source *source);
