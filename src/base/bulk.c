#include "base/bulk.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { LINE = 64, HUGE_PAGE = 2 << 20 };

#ifdef __SANITIZE_ADDRESS__
static const size_t SMALLEST_MAPPED = -1; // the sanitizer guards only what malloc gives
#else
static const size_t SMALLEST_MAPPED = 128 << 10;
#endif

void *bulk_allocate(size_t bytes) {
    if (bytes < SMALLEST_MAPPED)
        return aligned_alloc(LINE, (bytes + LINE - 1) / LINE * LINE);
    // Asking for all pages at once, or for huge ones, is several times cheaper than a fault for each.
    int populate = bytes < HUGE_PAGE ? MAP_POPULATE : 0;
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | populate, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    if (!populate)
        madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

void bulk_free(void *memory, size_t bytes) {
    if (bytes < SMALLEST_MAPPED)
        free(memory);
    else if (memory)
        munmap(memory, bytes);
}
