// One run in the background: the child writes a result, which is then opened as a layer that is set aside.
#pragma once

#include "window/child.h"
#include "window/run_request.h"

#include <stdatomic.h>

typedef struct run_task run_task;

struct run_task {
    viewer *model;
    run_request request;
    char *path;              // of the result
    _Atomic double fraction; // of the stage
    child_stage stage;
    atomic_bool cancelled;

    // These are for `ended`. Unless that sets `taken`, the layer and the file go with the task.
    child_outcome outcome;
    stp_layer_id layer;
    bool taken;

    void (*ended)(void *user, run_task *task);
    void *user;
    const stp_progress *progress;
};

// It takes `path`, and lives until `ended` returns.
run_task *run_task_start(viewer *model, const run_request *request, char *path,
                         void (*ended)(void *user, run_task *task), void *user);

// The numbers, a line each, and then the notes. Free it with g_free.
char *run_task_report(const run_task *self);
