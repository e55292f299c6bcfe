// One pass of a step over the cells of one file, on all threads.
#pragma once

#include "jobs/run/step.h"

// Leaves the file's results and partials.
bool pass_over_file(step *self, size_t file);

// As stp_spread.
bool pass_over_tasks(const stp_run *run, size_t count, stp_task *task, void *user);

// How far around a file its neighbours are read beforehand.
double pass_margin(const step *self, const box *bounds);

static inline size_t partial_stride(const stp_algorithm *algorithm) {
    return (algorithm->partial_bytes + 63) / 64 * 64;
}
