#include "window/viewer.h"

#include <stdatomic.h>
#include <string.h>

// The first points should show at once; after that, redrawing must leave the processor to the loading.
enum { FIRST_REFRESH_MS = 20, REFRESH_MS = 200, MOST_REFRESH_MS = 1000 };
enum { FRAME_TIMES_PER_REFRESH = 4, FRAME_TIMES_IN_A_LONG_WAIT = 20, LONG_WAIT_POINTS = 30000000 };

static const char TRACING_FAILED[] = "Tracing is off: ";

typedef struct {
    unsigned changes;
    void (*call)(void *user);
    void *user;
} subscription;

static void on_refresh_due(void *user) {
    viewer_refresh(user);
}

static void on_scene_changed(void *user) {
    viewer_refresh_soon(user);
}

viewer *viewer_create(const settings *chosen, stp_context *context) {
    viewer *self = g_new0(viewer, 1);
    self->given = self->chosen = *chosen;
    g_strlcpy(self->filter, chosen->style.where, sizeof self->filter);
    self->camera = stp_camera_default();
    self->camera.orthographic = chosen->orthographic;
    self->layers = g_array_new(FALSE, FALSE, sizeof(stp_layer_info));
    self->first_poses = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    self->readings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    self->results = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    self->layer_style = stp_layer_style_default();
    self->viewpoints = g_array_new(FALSE, FALSE, sizeof(stp_viewpoint));
    self->tasks = g_ptr_array_new();
    self->notices = g_ptr_array_new_with_free_func(g_free);
    self->listeners = g_array_new(FALSE, FALSE, sizeof(subscription));
    self->reported_layers = g_hash_table_new(NULL, NULL);
    self->refresh = alarm_create(on_refresh_due, self);
    self->refresh_ms = FIRST_REFRESH_MS;
    self->context = context;
    self->scene = stp_scene_create(context, &(stp_scene_options){.changed = on_scene_changed, .user = self});
    return self;
}

void viewer_destroy(viewer *self) {
    stp_volume_close(self->volume);
    stp_scene_destroy(self->scene);
    alarm_destroy(self->refresh);
    g_hash_table_unref(self->reported_layers);
    g_array_unref(self->listeners);
    g_ptr_array_unref(self->notices);
    g_ptr_array_unref(self->tasks);
    g_array_unref(self->viewpoints);
    g_hash_table_unref(self->first_poses);
    g_hash_table_unref(self->readings);
    g_hash_table_unref(self->results);
    g_queue_clear_full(&self->raw_files, g_free);
    g_free(self->scene_path);
    g_free(self->scene_fingerprint);
    g_free(self->last_folder);
    g_array_unref(self->layers);
    g_free(self->news);
    g_free(self);
}

void viewer_listen(viewer *self, unsigned changes, void (*listener)(void *user), void *user) {
    subscription added = {changes, listener, user};
    g_array_append_val(self->listeners, added);
}

void viewer_listen_first(viewer *self, unsigned changes, void (*listener)(void *user), void *user) {
    subscription added = {changes, listener, user};
    g_array_prepend_val(self->listeners, added);
}

void viewer_stop_listeners(viewer *self) {
    g_array_set_size(self->listeners, 0);
}

void viewer_announce(viewer *self, unsigned changes) {
    if (changes & (CHANGED_SCENE | CHANGED_STYLE))
        stp_scene_resolve_color(self->scene, &self->chosen.style, self->color);
    if (changes & CHANGED_CAMERA)
        g_clear_pointer(&self->news, g_free);
    for (guint i = 0; i < self->listeners->len; i++) {
        subscription listener = g_array_index(self->listeners, subscription, i);
        if (listener.changes & changes)
            listener.call(listener.user);
    }
}

bool layer_is_camera(const stp_layer_info *layer) {
    return g_strcmp0(layer->shape, stp_shape_name(STP_SHAPE_CAMERA)) == 0;
}

uint64_t layer_voxel_count(const stp_layer_info *layer) {
    return layer->dims[0] * layer->dims[1] * layer->dims[2] * layer->frames;
}

uint64_t layer_element_count(const stp_layer_info *layer) {
    return layer->points + layer->triangles + layer->lines + layer->labels + layer_voxel_count(layer);
}

// Waits for the end of the reading, since the message says how much is left out.
static void report_problem_once(viewer *self, const stp_layer_info *layer) {
    static const char *const NOTHING[] = {[STP_LAYER_POINTS] = "no points",
                                          [STP_LAYER_MESH] = "no triangles",
                                          [STP_LAYER_LINES] = "nothing to draw",
                                          [STP_LAYER_VOLUME] = "no voxels",
                                          [STP_LAYER_MISSING] = "nothing"};
    bool damaged = layer->problem.code != STP_OK;
    if (layer->loading || layer->paused || (!damaged && layer_element_count(layer) > 0) ||
        !g_hash_table_add(self->reported_layers, GUINT_TO_POINTER(layer->id)))
        return;
    if (damaged)
        viewer_notify(self, NOTICE_WARNING, "%s", layer->problem.message);
    else
        viewer_notify(self, NOTICE_WARNING, "%s: it holds %s", layer->name, NOTHING[layer->kind]);
}

// A note that a layer opens with is seen in the panel. One that comes later, such as a failed sort, is not.
static void report_late_note(viewer *self, const stp_layer_info *layer, const GArray *before) {
    for (guint i = 0; i < before->len; i++) {
        const stp_layer_info *old = &g_array_index(before, stp_layer_info, i);
        // Only what is added counts, since a distance in a note changes with every move.
        if (old->id == layer->id && strcmp(old->note, layer->note) != 0 &&
            g_str_has_prefix(layer->note, old->note))
            viewer_notify(self, NOTICE_WARNING, "%s: %s", layer->name, layer->note);
    }
}

// In the default style, so that a colour's missing field is not blamed on the filter.
static bool check_filter(const viewer *self, const char *text, stp_error *mistake) {
    stp_style trial = stp_style_default();
    *mistake = (stp_error){0};
    return stp_style_set(&trial, "where", text, mistake) &&
           (self->layers->len == 0 || stp_scene_check_style(self->scene, &trial, mistake));
}

static void apply_filter(viewer *self) {
    bool usable = check_filter(self, self->filter, &self->filter_problem);
    stp_style_set(&self->chosen.style, "where", usable ? self->filter : "", NULL);
    self->filter_problem_reported &= !usable;
    // A file that is still being opened may bring the field.
    if (usable || self->filter_problem_reported || self->tasks->len > 0)
        return;
    self->filter_problem_reported = true;
    viewer_notify(self, NOTICE_WARNING, "The filter is off, because no layer has a field that it names");
}

bool viewer_set_filter(viewer *self, const char *text, stp_error *mistake) {
    if (!check_filter(self, text, mistake))
        return false;
    g_strlcpy(self->filter, text, sizeof self->filter);
    apply_filter(self);
    viewer_announce(self, CHANGED_STYLE);
    return true;
}

static void welcome_layer(viewer *self, const stp_layer_info *layer) {
    self->selected = self->newest = layer->id;
    self->tool = TOOL_ORBIT;
    stp_pose pose;
    if (layer->shape && stp_layer_get_pose(self->scene, layer->id, &pose))
        g_hash_table_insert(self->first_poses, GUINT_TO_POINTER(layer->id), g_memdup2(&pose, sizeof pose));
    // Unlike a cloud's note, a mesh's says that it does not look as it should.
    if (layer->kind == STP_LAYER_MESH && layer->note[0])
        viewer_notify(self, NOTICE_WARNING, "%s: %s", layer->name, layer->note);
}

static void review_selection(viewer *self) {
    if (!viewer_selected(self)) {
        self->selected = self->layers->len > 0 ? viewer_layer(self, self->layers->len - 1)->id : 0;
        self->tool = TOOL_ORBIT;
    }
    stp_layer_get_style(self->scene, self->selected, &self->layer_style);
    stp_volume_close(self->volume);
    self->volume = stp_layer_volume(self->scene, self->selected);
    self->volume_info = self->volume ? stp_volume_describe(self->volume) : (stp_volume_info){0};
    stp_layer_volume_look(self->scene, self->selected, &self->look);
    if (self->summary.sliced) // one volume's slices make all show so
        self->look.mode = STP_VOLUME_SLICES;
}

void viewer_refresh(viewer *self) {
    g_autoptr(GArray) before = g_array_copy(self->layers);
    g_array_set_size(self->layers, 0);
    stp_layer_info layer;
    while (stp_scene_layer(self->scene, self->layers->len, &layer))
        g_array_append_val(self->layers, layer);
    stp_scene_summarize(self->scene, &self->summary);
    bool long_wait =
        self->summary.loading && self->summary.points - self->summary.points_read > LONG_WAIT_POINTS;
    int frame_times = long_wait ? FRAME_TIMES_IN_A_LONG_WAIT : FRAME_TIMES_PER_REFRESH;
    int spaced_ms = (int)CLAMP(self->frame.milliseconds * frame_times, REFRESH_MS, MOST_REFRESH_MS);
    atomic_store(&self->refresh_ms, self->summary.has_content ? spaced_ms : FIRST_REFRESH_MS);
    for (guint i = 0; i < self->layers->len; i++) {
        report_problem_once(self, viewer_layer(self, i));
        report_late_note(self, viewer_layer(self, i), before);
        if (viewer_layer(self, i)->id > self->newest)
            welcome_layer(self, viewer_layer(self, i));
    }
    review_selection(self);
    apply_filter(self);
    viewer_announce(self, CHANGED_SCENE | CHANGED_TASKS);
}

void viewer_refresh_soon(viewer *self) {
    alarm_set_once(self->refresh, atomic_load(&self->refresh_ms));
}

const stp_layer_info *viewer_layer(const viewer *self, size_t index) {
    return &g_array_index(self->layers, stp_layer_info, index);
}

const stp_layer_info *viewer_find(const viewer *self, stp_layer_id id) {
    for (guint i = 0; i < self->layers->len; i++) {
        if (viewer_layer(self, i)->id == id)
            return viewer_layer(self, i);
    }
    return NULL;
}

const stp_layer_info *viewer_selected(const viewer *self) {
    return viewer_find(self, self->selected);
}

stp_volume_options viewer_reading(const viewer *self, stp_layer_id id) {
    const stp_volume_options *reading = g_hash_table_lookup(self->readings, GUINT_TO_POINTER(id));
    return reading ? *reading : (stp_volume_options){0};
}

void viewer_select(viewer *self, stp_layer_id id) {
    self->selected = id;
    review_selection(self);
    viewer_announce(self, CHANGED_SELECTION);
}

void viewer_set_tool(viewer *self, drag_tool tool) {
    self->tool = tool;
    viewer_set_news(self, NULL);
    viewer_announce(self, CHANGED_SELECTION);
}

bool viewer_has_layer_of(const viewer *self, stp_layer_kind kind) {
    for (guint i = 0; i < self->layers->len; i++) {
        if (viewer_layer(self, i)->kind == kind)
            return true;
    }
    return false;
}

bool viewer_is_busy(const viewer *self) {
    return self->summary.loading || self->tasks->len > 0;
}

bool viewer_is_paused(const viewer *self) {
    for (guint i = 0; i < self->layers->len; i++) {
        if (viewer_layer(self, i)->paused)
            return true;
    }
    return false;
}

void viewer_pause_loading(viewer *self, bool paused) {
    stp_scene_pause_loading(self->scene, paused);
    viewer_refresh(self);
}

void viewer_set_style(viewer *self, const char *option, const char *value) {
    stp_error error;
    if (!stp_style_set(&self->chosen.style, option, value, &error))
        viewer_notify(self, NOTICE_ERROR, "%s", error.message);
    viewer_announce(self, CHANGED_STYLE);
}

static void withdraw_notice(viewer *self, const char *start) {
    for (guint i = self->notices->len; i-- > 0;) {
        if (g_str_has_prefix(self->notices->pdata[i], start))
            g_ptr_array_remove_index(self->notices, i);
    }
    viewer_announce(self, CHANGED_NOTICES);
}

void viewer_set_tracing(viewer *self, bool on) {
    withdraw_notice(self, TRACING_FAILED);
    self->chosen.style.trace = on;
    stp_style_set(&self->chosen.style, "grids", "none", NULL);
    viewer_set_style(self, "shade", "none");
}

void viewer_give_up_tracing(viewer *self, const stp_error *cause) {
    viewer_set_tracing(self, false);
    viewer_notify(self, NOTICE_ERROR, "%s%s", TRACING_FAILED, cause->message);
}

bool viewer_uses_rays(const viewer *self) {
    return stp_style_uses_rays(&self->chosen.style);
}

// Fields come first, since "red" is one.
uint32_t viewer_plain_color(const viewer *self) {
    char **fields = stp_scene_fields(self->scene);
    stp_style trial = {0};
    if (!g_strv_contains((const char *const *)fields, self->color))
        stp_style_set(&trial, "background", self->color, NULL);
    stp_free_list(fields);
    return trial.background;
}

void viewer_reset_crosshair(viewer *self) {
    memcpy(self->chosen.style.crosshair, self->given.style.crosshair, sizeof self->given.style.crosshair);
    viewer_announce(self, CHANGED_STYLE);
}

void viewer_notify(viewer *self, notice_kind kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = g_utf8_make_valid(raw, -1);
    if (g_ptr_array_find_with_equal_func(self->notices, text, g_str_equal, NULL))
        return;
    self->worst_notice = self->notices->len ? MAX(self->worst_notice, kind) : kind;
    g_ptr_array_add(self->notices, g_steal_pointer(&text));
    viewer_announce(self, CHANGED_NOTICES);
}

void viewer_clear_notices(viewer *self) {
    g_ptr_array_set_size(self->notices, 0);
    viewer_announce(self, CHANGED_NOTICES);
}

void viewer_set_hint(viewer *self, const char *hint) {
    self->hint = hint;
    viewer_announce(self, CHANGED_HINT);
}

void viewer_set_news(viewer *self, const char *news) {
    g_free(self->news);
    self->news = g_strdup(news);
    viewer_announce(self, CHANGED_HINT);
}
