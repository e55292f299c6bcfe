// The program `stippel` as a child process. Plug-ins run only there, so that their crashes cost nothing.
#pragma once

#include "window/viewer.h"

typedef struct {
    enum { CHILD_FAILED, CHILD_DONE, CHILD_CANCELLED } end;
    char *output;   // its last line on standard output
    char *messages; // all else that it printed, as UTF-8; after a failure never ""
} child_outcome;

// What it is doing, interned; its progress starts again with each.
typedef _Atomic(const char *) child_stage;

// Waits for it, so it is not for the main thread. `arguments` end with NULL, and `folder` and `stage`
// may be NULL.
child_outcome child_run(const char *const *arguments, const char *folder, const stp_progress *progress,
                        child_stage *stage);
void child_outcome_clear(child_outcome *outcome);

// The same as a task. `subject` is copied and handed back, and may be NULL.
typedef void child_receiver(void *user, const char *subject, const child_outcome *outcome);
typedef struct {
    const char *title;
    const char *const *arguments;
    const char *folder, *subject;
    child_receiver *receive;
    void *user;
} child_errand;

void child_start(viewer *model, child_errand errand);
