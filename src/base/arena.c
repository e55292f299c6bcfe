#include "base/arena.h"

#include <glib.h>
#include <stdint.h>
#include <stdlib.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
#endif

enum { LINE = 64, SMALLEST_PAGE = 1 << 20, LARGEST_KEPT = 160 << 20 };

struct arena_page {
    arena_page *previous;
    size_t capacity;
    _Alignas(LINE) char bytes[];
};

static void add_page(arena *scratch, size_t capacity) {
    arena_page *page = aligned_alloc(LINE, sizeof *page + capacity);
    if (!page)
        return;
    page->previous = scratch->page;
    page->capacity = capacity;
    ASAN_POISON_MEMORY_REGION(page->bytes, capacity);
    scratch->page = page;
    scratch->used = 0;
}

void *arena_take(arena *scratch, size_t bytes) {
    if (bytes > SIZE_MAX / 4)
        return NULL;
    // An odd number of lines keeps columns of equal length out of each other's cache sets.
    size_t taken = ((bytes / LINE + 1) | 1) * LINE;
    if (!scratch->page || taken > scratch->page->capacity - scratch->used) {
        const arena_page *full = scratch->page;
        add_page(scratch, MAX(taken, (size_t)SMALLEST_PAGE));
        if (scratch->page == full)
            return NULL;
    }
    char *piece = scratch->page->bytes + scratch->used;
    scratch->used += taken;
    scratch->total += taken;
    ASAN_UNPOISON_MEMORY_REGION(piece, bytes);
    return piece;
}

void arena_reset(arena *scratch) {
    size_t total = scratch->total;
    if (scratch->page && (scratch->page->previous || total > LARGEST_KEPT)) {
        // One page with room to spare, so that rounds of about this size allocate nothing.
        arena_free(scratch);
        if (total <= LARGEST_KEPT)
            add_page(scratch, (total + total / 4) / LINE * LINE);
    }
    if (scratch->page)
        ASAN_POISON_MEMORY_REGION(scratch->page->bytes, scratch->page->capacity);
    scratch->used = scratch->total = 0;
}

void arena_free(arena *scratch) {
    while (scratch->page) {
        arena_page *previous = scratch->page->previous;
        free(scratch->page);
        scratch->page = previous;
    }
    *scratch = (arena){0};
}
