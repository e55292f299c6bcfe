#include "window/task.h"

#include <pthread.h>
#include <stdatomic.h>

enum { PROGRESS_MS = 200 };

typedef struct {
    viewer *model;
    char *title;
    const task_steps *steps;
    void *data;
    pthread_t thread;
    alarm_clock *done, *progressed;
    _Atomic double fraction;
    atomic_bool cancelled;
} task;

static bool report(void *user, double fraction) {
    task *self = user;
    atomic_store(&self->fraction, fraction);
    if (self->steps->elsewhere)
        alarm_set_once(self->progressed, PROGRESS_MS);
    else
        viewer_refresh_soon(self->model);
    return !atomic_load(&self->cancelled);
}

static void *run(void *user) {
    task *self = user;
    self->steps->work(self->data, &(stp_progress){report, self});
    alarm_set(self->done, 0);
    return NULL;
}

static void discard(task *self) {
    g_ptr_array_remove(self->model->tasks, self);
    self->steps->free(self->data);
    alarm_destroy(self->done);
    alarm_destroy(self->progressed);
    g_free(self->title);
    g_free(self);
}

static void on_progress(void *model) {
    viewer_announce(model, CHANGED_TASKS);
}

static void on_done(void *user) {
    task *self = user;
    viewer *model = self->model;
    pthread_join(self->thread, NULL);
    self->steps->finish(self->data);
    discard(self);
    viewer_refresh(model);
}

bool task_start(viewer *model, const char *title, const task_steps *steps, void *data) {
    task *self = g_new0(task, 1);
    self->model = model;
    self->title = g_strdup(title);
    self->steps = steps;
    self->data = data;
    self->done = alarm_create(on_done, self);
    self->progressed = alarm_create(on_progress, model);
    g_ptr_array_add(model->tasks, self);
    int failure = pthread_create(&self->thread, NULL, run, self);
    if (failure) {
        viewer_notify(model, NOTICE_ERROR, "%s: %s", title, g_strerror(failure));
        discard(self);
    }
    viewer_announce(model, CHANGED_TASKS);
    return !failure;
}

const char *tasks_current(const viewer *model, double *fraction) {
    if (model->tasks->len == 0)
        return NULL;
    task *oldest = model->tasks->pdata[0];
    *fraction = atomic_load(&oldest->fraction);
    return oldest->title;
}

void tasks_cancel(viewer *model) {
    for (guint i = 0; i < model->tasks->len; i++)
        atomic_store(&((task *)model->tasks->pdata[i])->cancelled, true);
}

void tasks_abandon(viewer *model) {
    tasks_cancel(model);
    for (guint left = model->tasks->len; left > 0; left--) {
        task *newest = model->tasks->pdata[left - 1];
        pthread_join(newest->thread, NULL);
        discard(newest);
    }
}
