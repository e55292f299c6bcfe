#include "window/opening.h"

#include "window/address.h"
#include "window/recent.h"
#include "window/task.h"

typedef struct {
    viewer *model;
    char **names; // paths, or the name of a demo
    stp_error *errors;
    size_t count, current;
    const stp_progress *progress;
} opening;

static opening *begin(viewer *model, const char *const *names) {
    opening *self = g_new0(opening, 1);
    self->model = model;
    self->names = g_strdupv((char **)names);
    self->count = g_strv_length(self->names);
    self->errors = g_new0(stp_error, self->count);
    viewer_clear_notices(model);
    return self;
}

static void free_opening(void *data) {
    opening *self = data;
    g_strfreev(self->names);
    g_free(self->errors);
    g_free(self);
}

static void report_failures(void *data) {
    opening *self = data;
    for (size_t i = 0; i < self->count; i++) {
        if (self->errors[i].code != STP_OK && self->errors[i].code != STP_ERROR_CANCELLED)
            viewer_notify(self->model, NOTICE_ERROR, "%s", self->errors[i].message);
    }
}

static bool report_share(void *user, double fraction) {
    opening *self = user;
    return self->progress->report(self->progress->user,
                                  ((double)self->current + fraction) / (double)self->count);
}

static void read_paths(void *data, const stp_progress *progress) {
    opening *self = data;
    self->progress = progress;
    for (; self->current < self->count; self->current++) {
        stp_error error = {.code = STP_ERROR_CANCELLED};
        if (!report_share(self, 0) || !stp_scene_open(self->model->scene, self->names[self->current],
                                                      &(stp_progress){report_share, self}, &error))
            self->errors[self->current] = error;
    }
}

static void finish_paths(void *data) {
    opening *self = data;
    GPtrArray *inputs = self->model->inputs;
    for (size_t i = 0; i < self->count; i++) {
        guint index = 0;
        if (self->errors[i].code == STP_OK)
            recent_add(self->names[i]);
        else if (g_ptr_array_find_with_equal_func(inputs, self->names[i], g_str_equal, &index))
            g_ptr_array_remove_index(inputs, index);
    }
    report_failures(self);
}

void open_paths(viewer *model, const char *const *paths) {
    static const task_steps STEPS = {read_paths, finish_paths, free_opening};
    if (!paths[0])
        return;
    opening *self = begin(model, paths);
    for (size_t i = 0; i < self->count; i++) {
        if (is_web_address(paths[i]))
            model->used_network = true;
        else
            g_ptr_array_add(model->inputs, g_strdup(paths[i]));
    }
    g_autofree char *name = short_name_of(paths[0]);
    g_autofree char *title = self->count == 1 ? g_strconcat("Opening ", name, NULL)
                                              : g_strdup_printf("Opening %zu files", self->count);
    task_start(model, title, &STEPS, self);
}

static void generate_demo(void *data, const stp_progress *progress) {
    (void)progress;
    opening *self = data;
    stp_error error;
    stp_scene_file *file = stp_scene_file_demo(self->names[0], &error);
    g_autofree stp_presentation *shown = g_new(stp_presentation, 1);
    if (!file || !stp_scene_add_file(self->model->scene, file, shown, NULL, &error))
        self->errors[0] = error;
    stp_scene_file_free(file);
}

void open_demo(viewer *model, const char *name) {
    static const task_steps STEPS = {generate_demo, report_failures, free_opening};
    task_start(model, "Opening the demo", &STEPS, begin(model, (const char *[]){name, NULL}));
}
