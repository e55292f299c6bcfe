// Scratch memory that is handed out in pieces, given back at once, and kept for the next round.
#pragma once

#include <stddef.h>

typedef struct arena_page arena_page;

// All zeros is an empty arena.
typedef struct {
    arena_page *page;
    size_t used;  // of the newest page
    size_t total; // handed out since the last reset
} arena;

// Aligned to a cache line, not cleared. NULL when memory runs out.
void *arena_take(arena *scratch, size_t bytes);
void arena_reset(arena *scratch);
void arena_free(arena *scratch);
