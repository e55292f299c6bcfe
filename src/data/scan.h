// One pass over all of a source, on all threads.
#pragma once

#include "data/source.h"

typedef struct {
    const column_set *columns;
    bool in_order; // one run at a time, in the order of the file; decoding still runs in parallel
    bool (*receive)(void *user, const point_run *run, int worker, stp_error *error);
    void *user;
    const stp_progress *progress;
} scan_request;

bool source_scan(stp_source *source, const scan_request *request, stp_error *error);
