// Memory for points and pixels. It can fail, and it goes back to the system when freed.
#pragma once

#include <stddef.h>

// Aligned to a cache line, not cleared. Meant for memory that is filled at once. NULL when there is none.
void *bulk_allocate(size_t bytes);
void bulk_free(void *memory, size_t bytes);

// For a large array from elsewhere that is about to be filled: huge pages make that much cheaper.
void bulk_advise(void *memory, size_t bytes);
