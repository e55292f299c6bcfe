// The batches that the card holds, with their colours, in pages of equal places. Any batch fits any place,
// so memory never fragments.
#pragma once

#include "render/gl/context.h"
#include "render/plan.h"

// A page is 128 MiB, the largest storage buffer that OpenGL promises.
enum { PAGE_BATCHES = 16384 };

typedef struct batch_cache batch_cache;

batch_cache *batch_cache_create(pool *workers, uint64_t most_bytes);
void batch_cache_destroy(batch_cache *cache);

// Puts the plan's batches from `first` on onto the card, as many as fit at once, and writes the place of
// each to `places` at its own index. Returns the end, or `first` on failure.
size_t batch_cache_load(batch_cache *cache, const plan *drawn, size_t first, uint32_t *places,
                        stp_error *error);

size_t batch_cache_page_count(const batch_cache *cache);
GLuint batch_cache_page(const batch_cache *cache, size_t page);
