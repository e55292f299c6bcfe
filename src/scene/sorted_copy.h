// In a file with no spatial order every chunk covers everything, so a close view would have to read it
// all. Such a file is drawn from a sorted copy instead.
#pragma once

#include "data/block_store.h"
#include "data/scan.h"

// Judged from the first points of a few chunks. Small files are quick to read whole, and never need it.
bool needs_sorted_copy(stp_source *source);

// The source's fields, and a last column with each point's record number.
void sorted_copy_layout(schema *out, const schema *original);

// In the cache, or else in scratch space. The blocks depend on the source alone. NULL on failure.
block_store *sorted_copy_make(stp_source *source, pool *workers, uint64_t memory_bytes,
                              const stp_progress *progress, stp_error *error);
