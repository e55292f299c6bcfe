#include "base/bulk.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LINE = 64, REGION = 32 << 20 };

#ifdef __SANITIZE_ADDRESS__
static const size_t SMALLEST_MAPPED = SIZE_MAX; // the sanitizer guards only what malloc gives
#else
static const size_t SMALLEST_MAPPED = 64 << 10;
#endif

static size_t round_up(size_t bytes, size_t unit) {
    return (bytes + unit - 1) / unit * unit;
}

static char *map_with_huge_pages(size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

// A frame reads all over memory, and huge pages make that much cheaper. Blocks are smaller than those, so
// they are cut one after another from larger regions. Each is still unmapped on its own.
void *bulk_allocate(size_t bytes) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static char *next;
    static size_t left;
    if (bytes < SMALLEST_MAPPED)
        return aligned_alloc(LINE, round_up(bytes, LINE));
    bytes = round_up(bytes, (size_t)getpagesize());
    if (bytes > REGION / 4)
        return map_with_huge_pages(bytes);
    pthread_mutex_lock(&lock);
    if (left < bytes) {
        if (left > 0)
            munmap(next, left);
        next = map_with_huge_pages(REGION);
        left = next ? REGION : 0;
    }
    char *piece = next;
    if (piece) {
        next += bytes;
        left -= bytes;
    }
    pthread_mutex_unlock(&lock);
    return piece;
}

void bulk_free(void *memory, size_t bytes) {
    if (bytes < SMALLEST_MAPPED)
        free(memory);
    else if (memory && munmap(memory, bytes) != 0) // a process may have only so many holes
        madvise(memory, bytes, MADV_DONTNEED);
}

void bulk_advise(void *memory, size_t bytes) {
    size_t into_page = (uintptr_t)memory % (size_t)getpagesize();
    if (bytes > REGION / 4) // whole pages, or the mapping would be split and could no longer grow in place
        madvise((char *)memory - into_page, bytes + into_page, MADV_HUGEPAGE);
}
