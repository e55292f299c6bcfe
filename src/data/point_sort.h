// Sorting more points than fit in memory by a key of their position. They are written to scratch space in
// sorted runs, and the points of a range of keys are then collected from all runs.
#pragma once

#include "base/key_sort.h"
#include "base/output_file.h"
#include "data/block.h"
#include "data/scan.h"

typedef struct {
    uint64_t (*key_of)(const void *user, const int32_t position[3]);
    const void *user;
    bool few_keys; // every key gets a fence, so that ranges are exact
    uint64_t memory_bytes;
    const char *last_resort; // a folder for scratch space, or NULL
    pool *workers;           // NULL for the context's
    const stp_progress *progress;
} sort_request;

// The key at a row. Some rows have one, and a run's first and last always do.
typedef struct {
    uint64_t key;
    uint32_t row;
} __attribute__((packed)) sort_fence;

typedef struct {
    uint64_t position, first_record;
    uint32_t rows, fence_count;
    sort_fence *fences;
} sort_run;

// A row is a record, followed by its number less the run's first as 32 bits.
typedef struct {
    sort_request request;
    const schema *layout;
    size_t row_bytes;
    GArray *runs; // of sort_run, in the order of the source
    uint64_t points;
    integer_box bounds;
    byte_source rows;
    bool outgrows_cache; // the system's, so the rows pass through it without staying
} point_sort;

// After either outcome, point_sort_free must be called.
bool point_sort_run(point_sort *sort, stp_source *source, const sort_request *request, stp_error *error);
void point_sort_free(point_sort *sort);

// Both ends are included.
typedef struct {
    uint64_t first, last;
} key_range;

uint64_t point_sort_estimate(const point_sort *sort, key_range keys);

typedef struct {
    size_t count;
    keyed *items; // by key and then by record; their indices are rows, and rise with the record within a key
    keyed *spare; // as many, for the caller's own sorting
    uint8_t *rows;
    uint64_t *records; // of each row
} sorted_points;

// Has the disk start on keys that will be loaded soon.
void point_sort_expect(const point_sort *sort, key_range keys);

// Everything is in `scratch`. Any thread may call this.
bool point_sort_load(const point_sort *sort, key_range keys, arena *scratch, sorted_points *out,
                     stp_error *error);

// Copies the records of some items, back to back.
void point_sort_gather(const point_sort *sort, const sorted_points *points, const keyed *items, size_t count,
                       uint8_t *records);
