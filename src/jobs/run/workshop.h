// What all steps of a pipeline share: the space in metres, memory, and the way to the caller.
#pragma once

#include "data/source.h"
#include "jobs/run/memo.h"
#include "jobs/run/spill.h"
#include "stippel/run.h"

#include <stdatomic.h>

typedef struct {
    stp_context *context;
    stp_pipeline_options options;
    stp_source *first;           // whose system the metres are of
    double origin[3], factor[3]; // metres = (coordinate - origin) * factor
    double rounder;              // adding and subtracting it rounds metres to far below the files' steps
    spill_store spills;
    memo made;
    stp_progress progress; // the caller's, for any thread at any time

    pthread_mutex_t lock;
    atomic_bool failed;
    stp_error failure; // the first
} workshop;

// It must stay where it is.
void workshop_init(workshop *shop, stp_context *context, stp_source *const *sources, size_t count,
                   const stp_pipeline_options *options);
void workshop_free(workshop *shop);

// Stops all work. Both are false.
bool workshop_fail(workshop *shop, const stp_error *error);

bool workshop_fail_with(workshop *shop, stp_error_code code, const char *format, ...) G_GNUC_PRINTF(3, 4);

void workshop_stage(workshop *shop, const char *name);
void workshop_note(workshop *shop, const char *text);

// From a file's integers to metres along one axis. The same point gives the same number in files with any
// offset.
typedef struct {
    double scale, offset, rounder;
} metric_axis;

metric_axis workshop_axis(const workshop *shop, const schema *layout, int axis);

static inline double metres_of(const metric_axis *axis, int32_t stored) {
    return (stored * axis->scale + axis->offset + axis->rounder) - axis->rounder;
}

affine workshop_to_metres(const workshop *shop);
box workshop_box(const workshop *shop, const box *coordinates);
