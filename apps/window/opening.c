#include "window/opening.h"

#include "window/address.h"
#include "window/document.h"
#include "window/editing.h"
#include "window/recent.h"
#include "window/task.h"

typedef struct {
    char *name; // a path, or the name of a demo
    bool is_demo, needs_layout;
    stp_layer_id layer;      // unless it is a scene
    stp_presentation *shown; // NULL unless it is a scene whose layers have been added
    char *fingerprint;       // of a scene file
    stp_error error, style_error;
} input;

typedef struct {
    viewer *model;
    input *inputs;
    size_t count, current;
    bool into_empty_window;
    settings asked;        // the command line's, with these inputs' options for volumes
    stp_layer_id replaced; // goes once they are open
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

static bool add_layers(const opening *self, input *source, const stp_progress *progress, stp_error *error) {
    stp_scene *scene = self->model->scene;
    stp_file_kind kind = source->is_demo ? STP_FILE_SCENE : settings_identify(&self->asked, source->name);
    source->needs_layout =
        kind == STP_FILE_VOLUME && !self->asked.volume.raw && stp_volume_needs_layout(source->name);
    if (source->needs_layout)
        return true;
    if (kind != STP_FILE_SCENE) {
        source->layer = settings_open(&self->asked, scene, source->name, progress, error);
        return source->layer != 0;
    }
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
        if (!report_share(self, 0) || !add_layers(self, source, &(stp_progress){report_share, self}, &error))
            source->error = error;
        settings_style_layers(&self->asked, scene, before, &source->style_error);
    }
}

static void report_failure(viewer *model, const stp_error *error) {
    if (error->code != STP_OK && error->code != STP_ERROR_CANCELLED)
        viewer_notify(model, NOTICE_ERROR, "%s", error->message);
}

static void replace_layer(viewer *model, stp_layer_id id) {
    viewer_refresh(model);
    if (viewer_find(model, id))
        edit_remove(model, id);
    viewer_reset_crosshair(model);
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
        if (source->needs_layout)
            g_queue_push_tail(&model->raw_files, g_strdup(source->name));
        if (source->error.code != STP_OK || source->needs_layout)
            continue;
        if (source->layer)
            g_hash_table_insert(model->readings, GUINT_TO_POINTER(source->layer),
                                g_memdup2(&self->asked.volume, sizeof self->asked.volume));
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
    if (added && self->replaced)
        replace_layer(model, self->replaced);
    viewer_announce(model, CHANGED_RAW_FILES);
}

static void add_input(opening *self, const char *name, bool is_demo) {
    self->inputs[self->count++] = (input){.name = g_strdup(name), .is_demo = is_demo};
    if (is_web_address(name))
        self->model->used_network = true;
    else if (!is_demo)
        document_remember_folder(self->model, name);
}

static void start(viewer *model, const char *demo, const char *const *paths, const settings *asked,
                  stp_layer_id replaced) {
    static const task_steps STEPS = {read_inputs, finish, free_opening, false};
    if (!demo && !paths[0])
        return;
    opening *self = g_new0(opening, 1);
    self->model = model;
    self->asked = *asked;
    self->replaced = replaced;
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

void open_demo_and_paths(viewer *model, const char *demo, const char *const *paths,
                         const stp_volume_options *reading) {
    settings asked = model->given;
    asked.volume = reading ? *reading : (stp_volume_options){0};
    start(model, demo, paths, &asked, 0);
}

void open_paths(viewer *model, const char *const *paths) {
    open_demo_and_paths(model, NULL, paths, NULL);
}

void open_other_series(viewer *model, int series) {
    g_autofree char *path = g_strdup(viewer_selected(model)->path);
    settings asked = model->given;
    asked.volume = viewer_reading(model, model->selected);
    asked.volume.series = series;
    asked.layer_values[stp_option_find(stp_layer_options(), "volume-mode") - stp_layer_options()] =
        g_intern_string(model->layer_style.volume_mode);
    start(model, NULL, (const char *[]){path, NULL}, &asked, model->selected);
}
