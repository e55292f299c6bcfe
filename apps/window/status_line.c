#include "window/status_line.h"

#include "window/actions.h"
#include "window/cursor_position.h"
#include "window/layer_list.h"
#include "window/task.h"
#include "window/volume_text.h"
#include "window/widgets.h"

#include <math.h>

// New text lays the window out again, which is too dear for every frame and too fast to read.
enum { FIGURES_INTERVAL_MS = 250 };

static const char *const TOOL_HINTS[] = {
    [TOOL_ORBIT] = "Drag to orbit, right-drag to pan, scroll to zoom",
    [TOOL_MOVE] = "Drag to move the layer, with Shift up and down; Esc ends",
    [TOOL_ROTATE] = "Drag to rotate the layer, with Shift freely; Esc ends",
    [TOOL_SCALE] = "Drag to scale the layer, with Shift its height; Esc ends",
};

typedef struct {
    viewer *model;
    steering *camera;
    GtkWidget *message, *tracing, *bar, *cancel, *resume;
    GtkWidget *figures, *points, *chunks, *geometry, *voxels, *rate, *zoom;
    alarm_clock *figures_due;
} status_line;

static double share_read(const viewer *model) {
    uint64_t read = 0, all = 0;
    for (guint i = 0; i < model->layers->len; i++) {
        read += viewer_layer(model, i)->points_read;
        all += viewer_layer(model, i)->points;
    }
    return (double)read / (double)MAX(all, 1);
}

static void update_tracing(status_line *self) {
    const stp_frame_result *frame = &self->model->frame;
    bool rays = viewer_uses_rays(self->model) && self->model->layers->len > 0;
    bool refining = frame->samples < frame->samples_wanted;
    if (frame->samples_wanted == 0)
        label_update(self->tracing, "Preparing to trace");
    else if (refining)
        label_printf(self->tracing, "Tracing %d of %d samples", frame->samples, frame->samples_wanted);
    else
        label_printf(self->tracing, "Traced with %d sample%s", frame->samples,
                     frame->samples == 1 ? "" : "s");
    gtk_widget_set_visible(self->tracing, rays);
}

static void update_activity(void *user) {
    status_line *self = user;
    const viewer *model = self->model;
    double fraction = share_read(model);
    const char *activity = tasks_current(model, &fraction);
    bool busy = viewer_is_busy(model), paused = !busy && viewer_is_paused(model);
    if (!activity && (busy || paused))
        activity = busy ? "Loading" : "Loading stopped at";
    if (!activity && model->summary.has_points && model->frame.completeness < 1) {
        activity = "Adding detail";
        fraction = model->frame.completeness;
    }
    update_tracing(self);
    if (model->hint)
        label_update(self->message, model->hint);
    else if (activity)
        label_printf(self->message, "%s %.0f%%", activity, floor(fraction * 100));
    else if (model->news)
        label_update(self->message, model->news);
    else if (viewer_uses_rays(model) && model->tool == TOOL_ORBIT)
        label_update(self->message, "");
    else if (model->summary.sliced && model->tool == TOOL_ORBIT)
        label_update(self->message, "Click for the crosshair, scroll for slices, right-drag for contrast");
    else
        label_update(self->message, model->summary.has_content ? TOOL_HINTS[model->tool] : "");
    if (busy || paused)
        gtk_progress_bar_set_fraction(GTK_PROGRESS_BAR(self->bar), fraction);
    gtk_widget_set_visible(self->bar, busy || paused);
    gtk_widget_set_visible(self->cancel, busy);
    gtk_widget_set_visible(self->resume, paused);
}

// With the separator before it.
static void show_figure(GtkWidget *label, bool shown) {
    gtk_widget_set_visible(gtk_widget_get_parent(label), shown);
}

static void update_geometry(status_line *self) {
    stp_layer_info visible = {.triangles = self->model->summary.triangles};
    for (guint i = 0; i < self->model->layers->len; i++)
        visible.lines += viewer_layer(self->model, i)->visible ? viewer_layer(self->model, i)->lines : 0;
    g_autofree char *text = geometry_counts(&visible);
    label_update(self->geometry, text);
    show_figure(self->geometry, text[0]);
}

static void update_figures(void *user) {
    status_line *self = user;
    const viewer *model = self->model;
    const drawn_frame *shown = view_shown(self->camera->view);
    char part[STP_COUNT_TEXT_SIZE], whole[STP_COUNT_TEXT_SIZE];
    label_printf(self->points, "%s of %s points", stp_format_count(part, shown->result.points_drawn),
                 stp_format_count(whole, model->summary.points));
    label_printf(self->chunks, "%s of %s chunks", stp_format_count(part, shown->result.chunks_drawn),
                 stp_format_count(whole, model->summary.chunks));
    show_figure(self->points, viewer_has_layer_of(model, STP_LAYER_POINTS));
    show_figure(self->chunks, viewer_has_layer_of(model, STP_LAYER_POINTS) && !viewer_uses_rays(model));
    update_geometry(self);
    g_autofree char *dims = describe_dims(model->volume_info.dims, model->volume_info.frames);
    label_update(self->voxels, dims);
    show_figure(self->voxels, model->volume != NULL);
    double frame_ms = self->camera->view->timings->recent_frame_ms;
    if (frame_ms > 0)
        label_printf(self->rate, "%.0f fps", 1000 / frame_ms);
    g_autofree char *explanation =
        g_strconcat("Frames per second during the last movement, drawn by: ", shown->renderer, NULL);
    tooltip_update(self->rate, explanation);
    double zoom = steering_magnification(self->camera);
    label_printf(self->zoom, "Zoom %.*f×", zoom < 10 ? 2 : zoom < 100 ? 1 : 0, zoom);
    gtk_widget_set_visible(self->figures, model->layers->len > 0);
    update_activity(self);
}

static void update_figures_soon(void *user) {
    status_line *self = user;
    if (self->camera->view->moving)
        alarm_set_once(self->figures_due, FIGURES_INTERVAL_MS);
    else
        alarm_set(self->figures_due, 0);
}

static GtkWidget *add_figure(status_line *self, const char *text) {
    GtkWidget *label = label_new(text, NULL), *figure = box_new(GTK_ORIENTATION_HORIZONTAL, 10, NULL);
    box_add(figure, gtk_separator_new(GTK_ORIENTATION_VERTICAL), false);
    box_add(figure, label, false);
    box_add(self->figures, figure, false);
    return label;
}

static GtkWidget *add_button(GtkWidget *line, const char *command, const char *text) {
    GtkWidget *button = command_button(command, text, NULL);
    add_style_classes(button, "small");
    gtk_widget_set_valign(button, GTK_ALIGN_CENTER);
    box_add(line, button, false);
    return button;
}

GtkWidget *status_line_new(steering *camera, const flight *flying) {
    GtkWidget *line = box_new(GTK_ORIENTATION_HORIZONTAL, 10, "status-line");
    status_line *self = widget_state(line, sizeof *self);
    self->model = camera->model;
    self->camera = camera;
    self->figures_due = widget_alarm(line, update_figures, self);

    // The button comes first, where the changing text does not move it from under the pointer.
    self->cancel = add_button(line, "cancel", "Cancel");
    self->resume = add_button(line, "resume", "Resume");
    self->bar = gtk_progress_bar_new();
    gtk_widget_set_valign(self->bar, GTK_ALIGN_CENTER);
    box_add(line, self->bar, false);
    self->tracing = gtk_label_new("");
    box_add(line, self->tracing, false);
    self->message = label_new("", NULL);
    gtk_label_set_max_width_chars(GTK_LABEL(self->message), 12);
    box_add(line, self->message, true);

    self->figures = box_new(GTK_ORIENTATION_HORIZONTAL, 10, NULL);
    GtkWidget *position = cursor_position_new(camera->view, flying);
    box_add(self->figures, position, false);
    self->points = add_figure(self, "");
    self->chunks = add_figure(self, "");
    self->geometry = add_figure(self, "");
    self->voxels = add_figure(self, "");
    self->rate = add_figure(self, "– fps");
    self->zoom = add_figure(self, "");
    box_add(line, self->figures, false);

    viewer_listen(self->model, CHANGED_TASKS | CHANGED_HINT | CHANGED_STYLE, update_activity, self);
    viewer_listen(self->model, CHANGED_FRAME | CHANGED_SCENE | CHANGED_SELECTION, update_figures_soon, self);
    // Whatever it holds, it never pushes the window wider.
    return scrolled_new(line, GTK_POLICY_EXTERNAL, GTK_POLICY_NEVER);
}
