#include "window/run_task.h"

#include "window/results.h"
#include "window/task.h"

#include <glib/gstdio.h>
#include <jansson.h>

static bool report(void *user, double fraction) {
    run_task *self = user;
    atomic_store(&self->fraction, fraction);
    return self->progress->report(self->progress->user, fraction) && !atomic_load(&self->cancelled);
}

static void run_on(run_task *self, const char *input, const stp_progress *progress) {
    g_auto(GStrv) arguments = run_request_arguments(&self->request, self->model, input, self->path);
    child_outcome_clear(&self->outcome);
    self->outcome = child_run((const char *const *)arguments, NULL, progress, &self->stage);
}

// The town is the only cloud that has no file.
static void run_on_demo(run_task *self, const stp_progress *progress) {
    g_autofree char *input = g_strconcat(self->path, ".input.laz", NULL);
    self->outcome =
        child_run((const char *[]){"demo", "town", "-o", input, NULL}, NULL, progress, &self->stage);
    if (self->outcome.end == CHILD_DONE)
        run_on(self, input, progress);
    g_unlink(input);
}

static void open_result(run_task *self, const stp_progress *progress) {
    stp_error error;
    self->layer = stp_scene_open(self->model->scene, self->path, progress, &error);
    if (self->layer) {
        stp_scene_set_aside(self->model->scene, self->layer);
        return;
    }
    self->outcome.end = error.code == STP_ERROR_CANCELLED ? CHILD_CANCELLED : CHILD_FAILED;
    g_free(self->outcome.messages);
    self->outcome.messages = g_strdup(error.message);
}

static void work(void *data, const stp_progress *outer) {
    run_task *self = data;
    const stp_progress progress = {report, self};
    self->progress = outer;
    if (self->request.input.path[0])
        run_on(self, self->request.input.path, &progress);
    else
        run_on_demo(self, &progress);
    if (self->outcome.end == CHILD_DONE &&
        algorithm_product_of(&self->request.algorithm).use != PRODUCT_IS_ONLY_A_FILE)
        open_result(self, &progress);
}

static void finish(void *data) {
    run_task *self = data;
    if (atomic_load(&self->cancelled))
        self->outcome.end = CHILD_CANCELLED;
    self->ended(self->user, self);
}

static void free_task(void *data) {
    run_task *self = data;
    if (!self->taken && self->layer)
        stp_scene_remove(self->model->scene, self->layer);
    if (!self->taken)
        result_delete(self->model, self->path);
    child_outcome_clear(&self->outcome);
    g_free(self->path);
    g_free(self);
}

run_task *run_task_start(viewer *model, const run_request *request, char *path,
                         void (*ended)(void *user, run_task *task), void *user) {
    static const task_steps STEPS = {work, finish, free_task, true};
    run_task *self = g_new0(run_task, 1);
    self->model = model;
    self->request = *request;
    self->path = path;
    self->ended = ended;
    self->user = user;
    g_autofree char *title = g_strconcat("Running ", request->algorithm.name, NULL);
    return task_start(model, title, &STEPS, self) ? self : NULL;
}

char *run_task_report(const run_task *self) {
    enum { DIGITS = 6, MATRIX_DIGITS = 15 };
    GString *text = g_string_new(NULL);
    json_auto_t *numbers = json_loads(self->outcome.output, 0, NULL);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(numbers, name, value) {
        g_autofree char *digits = json_dumps(
            value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(json_is_array(value) ? MATRIX_DIGITS : DIGITS));
        g_string_append_printf(text, "%s: %s\n", name, digits);
    }
    if (self->request.input.posed)
        g_string_append(text, "Positions are those in the file, without the layer's move.\n");
    g_string_append(text, self->outcome.messages);
    return g_strchomp(g_string_free(text, FALSE));
}
