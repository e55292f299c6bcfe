// One algorithm at work on a list of files: its passes, its tiles and their results.
#pragma once

#include "data/mesh_search.h"
#include "jobs/run/product.h"
#include "jobs/run/results.h"
#include "jobs/run/searcher.h"

typedef struct {
    pthread_mutex_t lock;
    bool done, reduced; // the last pass
    file_results results;
    char *partials; // of that, for each cell
    size_t partial_count;
} step_file;

typedef struct step step;

struct step {
    stp_run run; // first, so that the host finds the rest from it
    workshop *shop;
    const stp_algorithm *algorithm;
    size_t number;
    step *before; // or NULL
    dataset inputs[2];
    result_layout layout;
    int64_t block_owner; // another for each pass
    bool has_last_pass;  // that is run file by file, when each is needed
    step_file *files;
    stp_source **outputs; // one for each file
    size_t file_count;
    const stp_step *given;
    mesh_search *mesh;  // the reference, or NULL
    stp_volume *volume; // the input with even slices, or NULL
    stp_voxels voxels;
    product made;
    bool finished;
};

// The host's side of a tile, which one thread uses for one tile after another.
typedef struct {
    stp_tile tile; // first, likewise
    step *owner;
    const neighbor_kernels *kernels;
    searcher searchers[2];
    GArray *blocks; // of held_block
    int level;      // of the block that it makes, or INT_MAX
    uint64_t task;  // its index, where it has no points
} tile_work;

// Begins the algorithm, and runs its passes that need all the data. After either outcome, step_free must be
// called.
bool step_start(step *self, workshop *shop, const stp_step *given, step *before, stp_source *const *sources,
                size_t count);
void step_free(step *self);

// Any thread may ask for a file's results. Reducing is for the caller's, in the order of the files.
bool step_compute(step *self, size_t file);
bool step_reduce(step *self, size_t file);
bool step_finish(step *self);

// While nothing runs: lets go of the files that lie beside none `to_come`, here and in the steps before. They
// are read and computed again if they are asked for after all.
void step_keep_for(step *self, const bool *to_come);
