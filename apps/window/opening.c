#include "window/opening.h"

#include "window/address.h"
#include "window/document.h"
#include "window/recent.h"
#include "window/task.h"

typedef struct {
    char *name; // a path, or the name of a demo
    bool is_demo;
    stp_presentation *shown; // NULL unless it is a scene whose layers have been added
    char *fingerprint;       // of a scene file
    stp_error error, style_error;
} input;

typedef struct {
    viewer *model;
    input *inputs;
    size_t count, current;
    bool into_empty_window;
    const stp_progress *progress;
} opening;

static void free_opening(void *data) {
    opening *self = data;
    self->model->openings--;
    for (size_t i = 0; i < self->count; i++) {
        g_free(self->inputs[i].name);
        g_free(self->inputs[i].shown);
        g_free(self->inputs[i].fingerprint);
    }
    g_free(self->inputs);
    g_free(self);
}

static bool report_share(void *user, double fraction) {
    opening *self = user;
    return self->progress->report(self->progress->user,
                                  ((double)self->current + fraction) / (double)self->count);
}

static bool add_layers(stp_scene *scene, input *source, const stp_progress *progress, stp_error *error) {
    if (!source->is_demo && stp_identify(source->name) != STP_FILE_SCENE)
        return stp_scene_open(scene, source->name, progress, error);
    source->fingerprint = source->is_demo ? NULL : file_fingerprint(source->name);
    stp_scene_file *file = (source->is_demo ? stp_scene_file_demo : stp_scene_file_read)(source->name, error);
    source->shown = file ? g_new0(stp_presentation, 1) : NULL;
    bool added = file && stp_scene_add_file(scene, file, source->shown, progress, error);
    stp_scene_file_free(file);
    return added;
}

static stp_layer_id last_layer(stp_scene *scene) {
    stp_layer_id last = 0;
    stp_layer_info layer;
    for (size_t i = 0; stp_scene_layer(scene, i, &layer); i++)
        last = layer.id;
    return last;
}

static void read_inputs(void *data, const stp_progress *progress) {
    opening *self = data;
    stp_scene *scene = self->model->scene;
    self->progress = progress;
    for (; self->current < self->count; self->current++) {
        input *source = &self->inputs[self->current];
        stp_layer_id before = last_layer(scene);
        stp_error error = {.code = STP_ERROR_CANCELLED};
        if (!report_share(self, 0) || !add_layers(scene, source, &(stp_progress){report_share, self}, &error))
            source->error = error;
        settings_style_layers(&self->model->given, scene, before, &source->style_error);
    }
}

static void report_failure(viewer *model, const stp_error *error) {
    if (error->code != STP_OK && error->code != STP_ERROR_CANCELLED)
        viewer_notify(model, NOTICE_ERROR, "%s", error->message);
}

// Only a scene that has come whole is adopted, or saving it would drop the layers that were left out.
static void finish(void *data) {
    opening *self = data;
    viewer *model = self->model;
    bool may_adopt = self->into_empty_window, added = false;
    for (const input *source = self->inputs; source < self->inputs + self->count; source++) {
        report_failure(model, &source->error);
        report_failure(model, &source->style_error);
        model->read_a_scene_file |= source->shown && !source->is_demo;
        if (source->error.code != STP_OK)
            continue;
        if (!source->is_demo)
            recent_add(source->name);
        if (source->shown && may_adopt)
            document_adopt(model, source->shown, source->is_demo ? NULL : source->name, source->fingerprint);
        else if (source->shown)
            document_take_viewpoints(model, source->shown);
        added |= !source->shown || !may_adopt;
        may_adopt &= !source->shown;
    }
    if (added)
        document_layers_listed(model);
}

static void add_input(opening *self, const char *name, bool is_demo) {
    self->inputs[self->count++] = (input){.name = g_strdup(name), .is_demo = is_demo};
    if (is_web_address(name))
        self->model->used_network = true;
    else if (!is_demo)
        document_remember_folder(self->model, name);
}

void open_demo_and_paths(viewer *model, const char *demo, const char *const *paths) {
    static const task_steps STEPS = {read_inputs, finish, free_opening};
    if (!demo && !paths[0])
        return;
    opening *self = g_new0(opening, 1);
    self->model = model;
    self->inputs = g_new0(input, g_strv_length((char **)paths) + 1);
    self->into_empty_window = model->layers->len == 0 && model->openings == 0;
    if (self->into_empty_window)
        document_start_afresh(model);
    if (demo)
        add_input(self, demo, true);
    for (size_t i = 0; paths[i]; i++)
        add_input(self, paths[i], false);
    model->openings++;
    viewer_clear_notices(model);
    g_autofree char *name = demo ? g_strdup("the demo") : short_name_of(paths[0]);
    g_autofree char *title = self->count == 1 ? g_strconcat("Opening ", name, NULL)
                                              : g_strdup_printf("Opening %zu files", self->count);
    task_start(model, title, &STEPS, self);
}

void open_paths(viewer *model, const char *const *paths) {
    open_demo_and_paths(model, NULL, paths);
}
