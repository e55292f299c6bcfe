// One pass over all of a source, on all threads. Each takes a stretch of parts at a time: a task.
#pragma once

#include "base/pool.h"
#include "data/source.h"

typedef struct scan_task scan_task;

typedef struct {
    const column_set *columns;
    pool *workers;        // NULL for the context's
    uint64_t task_points; // at most; 0 for as many as are read in one call
    // Gets a task's runs in the order of the file. `finish` may be NULL, and follows the task's last run.
    bool (*receive)(void *user, const point_run *run, scan_task *task, stp_error *error);
    bool (*finish)(void *user, scan_task *task, stp_error *error);
    bool takes_turns; // the two call scan_take_turn
    void *user;
    const stp_progress *progress;
} scan_request;

bool source_scan(stp_source *source, const scan_request *request, stp_error *error);

// Below the context's `reading_threads`, and used by one thread at a time.
int scan_worker(const scan_task *task);

// Waits until all earlier tasks have passed the turn on, which a task does at its end at the latest.
// False if the scan has failed meanwhile.
bool scan_take_turn(scan_task *task);
void scan_pass_turn(scan_task *task);
