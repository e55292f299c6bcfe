// A job that writes one file for each tile into a folder. It can be split into shards that need no word with
// each other, and skips the tiles that the same job has finished before.
#pragma once

#include "common/settings.h"

typedef struct {
    char *shard_text;
    GChecksum *job; // of all that the outputs depend on
    unsigned shard, shard_count;
    const char *folder;
    GPtrArray *names; // of each tile's output, within the folder
    GArray *turns;    // of size_t: this shard's tiles that are still to do, neighbours after each other
    size_t finished;  // of this shard's, before this run
} batch;

bool names_folder(const char *output);

// Takes the arguments as they were given. Afterwards it has to be freed.
void batch_init(batch *self, char *const *arguments);
void batch_free(batch *self);

// The entry for --shard, and an end after it.
const GOptionEntry *batch_options(batch *self, GOptionEntry entries[2]);

// The outputs depend on this file too: on its size and time, or on its bytes where each machine has its own
// copy.
void batch_depend_on(batch *self, const char *path);
void batch_depend_on_contents(batch *self, const char *path);

// `paths` are what the sources came from. With no `extension`, each output has its source's. These two return
// an exit status.
int batch_plan(batch *self, char *const *paths, stp_source *const *sources, size_t count, const char *folder,
               const char *extension);
int batch_check_unused(const batch *self);

static inline size_t batch_tile(const batch *self, size_t turn) {
    return g_array_index(self->turns, size_t, turn);
}

// Returns the path to write. Free it with g_free.
char *batch_begin_tile(const batch *self, size_t tile, stp_error *error);
// The tile counts as finished for as long as that file stays as it is.
bool batch_finish_tile(const batch *self, size_t tile, const char *output, stp_error *error);
void batch_report(const batch *self);
