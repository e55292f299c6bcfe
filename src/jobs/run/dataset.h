// One input of a step: files whose points have been dealt into cells of some thousands, so that those around
// any place can be loaded quickly. A file is indexed when it is first needed.
#pragma once

#include "base/endian.h"
#include "data/filter.h"
#include "data/space_cuts.h"
#include "jobs/run/workshop.h"
#include "jobs/target.h"

// A row holds a point's three integers, its place in its run as 16 bits, and then the fields.
enum { ROW_PLACE = 3 * sizeof(int32_t), ROW_FIELDS = ROW_PLACE + sizeof(uint16_t) };

typedef struct {
    const char *name;
    size_t slot;     // among the algorithm's fields
    unsigned offset; // in a row
    bool wide;       // a double, and not a float
} row_field;

static inline void store_row_value(uint8_t *row, const row_field *place, double value) {
    if (place->wide)
        memcpy(row + place->offset, &value, sizeof value);
    else
        memcpy(row + place->offset,
               &(float){fabs(value) > G_MAXFLOAT ? (float)copysign(INFINITY, value) : (float)value},
               sizeof(float));
}

static inline double row_value(const uint8_t *row, const row_field *place) {
    return place->wide ? load_f64(row + place->offset) : load_f32(row + place->offset);
}

// The rows of a run of the file, in the order of their cells.
typedef struct {
    uint64_t first_record;
    uint32_t count;
    spill rows;
} indexed_run;

typedef struct {
    uint32_t run, first, count;
} cell_piece;

typedef struct {
    box bounds; // of its points
    size_t count;
    GArray *pieces; // in the order of the runs
} indexed_cell;

typedef struct {
    stp_source *source; // in the workshop's system
    target *moved;      // how it got there, or NULL
    uint64_t first_id;
    box bounds; // no point lies outside

    pthread_mutex_t lock;
    atomic_bool ready;  // the rest is there
    size_t *first_runs; // of each part
    indexed_run *runs;
    size_t run_count;
    space_cuts space;
    indexed_cell *cells;
} indexed_file;

typedef struct {
    workshop *shop;
    int64_t owner; // of what is made from it
    indexed_file *files;
    size_t file_count;
    box bounds;
    filter where;
    const char *crop;
    row_field fields[STP_MOST_FIELDS];
    size_t field_count, row_bytes;
    // Makes a file ready to be read. It may be NULL.
    bool (*prepare)(void *user, size_t file);
    void *user;
} dataset;

typedef struct {
    stp_source *const *sources;
    size_t count;
    const char *where, *crop;
    const stp_field_use *fields;
    bool is_reference;
    bool (*prepare)(void *user, size_t file);
    void *user;
} dataset_request;

// Here and in the other parts of a pipeline, a failure goes to the workshop. After either outcome,
// dataset_free must be called.
bool dataset_init(dataset *data, workshop *shop, const dataset_request *request);
void dataset_free(dataset *data);

// Any thread may call these two. The second is for the files that reach into a box.
bool dataset_need(dataset *data, size_t file);
bool dataset_need_around(dataset *data, const box *bounds);

// While nothing uses it.
void dataset_forget(dataset *data, size_t index);

// Where each part's runs start, and at the end their number. Free it with g_free.
size_t *number_runs(const stp_source *source);

static inline size_t file_cell_count(const indexed_file *file) {
    return file->space.cells->len;
}
