// Long work on a thread of its own, with progress and cancel in the status line.
#pragma once

#include "window/viewer.h"

typedef struct {
    void (*work)(void *data, const stp_progress *progress); // on the task's thread
    void (*finish)(void *data);                             // on the main thread, unless the window closes
    void (*free)(void *data);
    bool elsewhere; // its progress changes nothing in the scene, which then need not be drawn again
} task_steps;

// `title` reads like "Opening dike.laz". False, after a notice and `free`, if there is no thread for it.
bool task_start(viewer *model, const char *title, const task_steps *steps, void *data);

// The title and the progress of the oldest task, or NULL.
const char *tasks_current(const viewer *model, double *fraction);

void tasks_cancel(viewer *model);

// Cancels every task and waits for its thread.
void tasks_abandon(viewer *model);
