// Room on a disk for work that does not fit in memory.
#pragma once

#include "base/context.h"
#include "base/output_file.h"

// The user's cache folder for stippel, which may not exist yet. Free it with g_free.
char *cache_folder(void);

// What an ordinary user may still write there. 0 if the folder cannot be written.
uint64_t folder_free_bytes(const char *folder);

// Opens a file that never gets a name, after checking that `bytes` fit. It lies in the context's scratch
// folder, or else in the first that is on a disk and has room: the cache, the system's, and `last_resort`,
// which may be NULL. After either outcome, output_close must be called.
bool scratch_open(output_file *file, const stp_context *context, uint64_t bytes, const char *last_resort,
                  stp_error *error);

// Sends a stretch to the disk and forgets what came well before it. Left to itself, the system would make
// the writer wait while it looks for memory.
void scratch_write_behind(const output_file *file, uint64_t position, uint64_t bytes);
