#include "window/clip_editor.h"

#include "window/editing.h"
#include "window/numbers.h"
#include "window/slider.h"
#include "window/widgets.h"

#include <float.h>
#include <math.h>

enum { DEPTH, TURN, TILT, PLANE_NUMBERS };
static const double RADIANS_PER_DEGREE = G_PI / 180;

typedef struct {
    viewer *model;
    GtkWidget *uses_box, *uses_plane, *box_rows, *plane_rows;
    GtkWidget *sides[6]; // as in the style's box
    GtkWidget *plane_sliders[PLANE_NUMBERS];
    double plane[PLANE_NUMBERS]; // a level plane has no turn of its own, so the last one is kept
} clip_editor;

// With room for the outer halves of the outer voxels.
static void whole_box(const stp_volume_info *info, double box[6]) {
    double margin = fmax(fmax(info->spacing[0], info->spacing[1]), info->spacing[2]);
    for (int axis = 0; axis < 3; axis++) {
        box[axis] = info->min[axis] - margin;
        box[axis + 3] = info->max[axis] + margin;
    }
}

static double middle_along(const stp_volume_info *info, const double normal[3]) {
    double along = 0;
    for (int axis = 0; axis < 3; axis++)
        along += normal[axis] * (info->min[axis] + info->max[axis]) / 2;
    return along;
}

static void on_box_switched(GtkWidget *check, clip_editor *self) {
    stp_layer_style style = self->model->layer_style;
    whole_box(&self->model->volume_info, style.clip_box);
    for (int side = 0; side < 6 && !is_checked(check); side++)
        style.clip_box[side] = NAN;
    edit_layer_style(self->model, self->model->selected, &style);
}

static void on_side(void *user, GtkWidget *slider, double value) {
    clip_editor *self = user;
    stp_layer_style style = self->model->layer_style;
    double *box = style.clip_box;
    for (int axis = 0; axis < 3; axis++) {
        double low = fmin(box[axis], box[axis + 3]), high = fmax(box[axis], box[axis + 3]);
        box[axis] = slider == self->sides[axis] ? fmin(value, high) : low;
        box[axis + 3] = slider == self->sides[axis + 3] ? fmax(value, low) : high;
    }
    edit_layer_style(self->model, self->model->selected, &style);
}

// The normal points to what is cut away, and the depth counts from the middle.
static void set_plane(clip_editor *self, const double normal[3], double depth) {
    stp_layer_style style = self->model->layer_style;
    double length = hypot(hypot(normal[0], normal[1]), normal[2]);
    for (int axis = 0; axis < 3; axis++)
        style.clip_plane[axis] = normal[axis] / length;
    style.clip_plane[3] = middle_along(&self->model->volume_info, style.clip_plane) - depth;
    edit_layer_style(self->model, self->model->selected, &style);
}

static void face_view(clip_editor *self) {
    double right[3], up[3], back[3], to_world[4][4], normal[3] = {0};
    stp_camera_axes(&self->model->camera, right, up, back);
    stp_layer_matrix(self->model->scene, self->model->selected, to_world);
    for (int i = 0; i < 9; i++)
        normal[i % 3] += to_world[i / 3][i % 3] * back[i / 3];
    set_plane(self, normal, 0);
}

static void on_plane_switched(GtkWidget *check, clip_editor *self) {
    if (is_checked(check))
        face_view(self);
    else
        edit_layer_option(self->model, stp_option_find(stp_layer_options(), "clip-plane"), "none");
}

static void on_plane(void *user, GtkWidget *slider, double value) {
    clip_editor *self = user;
    for (int i = 0; i < PLANE_NUMBERS; i++)
        self->plane[i] = slider == self->plane_sliders[i] ? value : self->plane[i];
    double turn = self->plane[TURN] * RADIANS_PER_DEGREE, tilt = self->plane[TILT] * RADIANS_PER_DEGREE;
    set_plane(self, (double[3]){sin(turn) * cos(tilt), cos(turn) * cos(tilt), sin(tilt)}, self->plane[DEPTH]);
}

static void show_plane(clip_editor *self, const double plane[4], const double whole[6]) {
    double level = hypot(plane[0], plane[1]), length = fmax(hypot(level, plane[2]), DBL_MIN);
    double radius = hypot(hypot(whole[3] - whole[0], whole[4] - whole[1]), whole[5] - whole[2]) / 2;
    self->plane[DEPTH] = (middle_along(&self->model->volume_info, plane) - plane[3]) / length;
    self->plane[TILT] = atan2(plane[2], level) / RADIANS_PER_DEGREE;
    if (level > 1e-9 * length)
        self->plane[TURN] = atan2(plane[0], plane[1]) / RADIANS_PER_DEGREE;
    slider_show(self->plane_sliders[DEPTH], round_to(self->plane[DEPTH], step_for_span(radius)), -radius,
                radius, 0);
    slider_show(self->plane_sliders[TURN], round_to(self->plane[TURN], 0.1), -180, 180, 1);
    slider_show(self->plane_sliders[TILT], round_to(self->plane[TILT], 0.1), -90, 90, 1);
}

static void update(void *user) {
    clip_editor *self = user;
    if (!self->model->volume)
        return;
    const double *box = self->model->layer_style.clip_box, *plane = self->model->layer_style.clip_plane;
    double whole[6];
    whole_box(&self->model->volume_info, whole);
    check_quietly(self->uses_box, !isnan(box[0]), self);
    check_quietly(self->uses_plane, !isnan(plane[0]), self);
    gtk_widget_set_visible(self->box_rows, !isnan(box[0]));
    gtk_widget_set_visible(self->plane_rows, !isnan(plane[0]));
    for (int side = 0; side < 6 && !isnan(box[0]); side++) {
        int axis = side % 3;
        slider_show(self->sides[side], (side < 3 ? fmin : fmax)(box[axis], box[axis + 3]), whole[axis],
                    whole[axis + 3], 0);
    }
    if (!isnan(plane[0]))
        show_plane(self, plane, whole);
}

static void add_box_rows(clip_editor *self, GtkSizeGroup *labels) {
    static const char *const AXES[] = {"X", "Y", "Z"};
    for (int axis = 0; axis < 3; axis++) {
        GtkWidget *pair = box_new(GTK_ORIENTATION_HORIZONTAL, 0, NULL);
        for (int end = 0; end < 2; end++) {
            g_autofree char *name = g_strconcat("Clip ", AXES[axis], end ? " to" : " from", NULL);
            if (end)
                box_add(pair, gtk_label_new("to"), false);
            box_add(pair, self->sides[axis + 3 * end] = slider_new(name, on_side, self), true);
        }
        g_autofree char *text = g_strconcat(AXES[axis], " from", NULL);
        add_labelled(self->box_rows, labels, text, pair);
    }
}

static void add_plane_rows(clip_editor *self, GtkSizeGroup *labels) {
    static const char *const NAMES[PLANE_NUMBERS] = {"Depth", "Turn", "Tilt"};
    for (int i = 0; i < PLANE_NUMBERS; i++) {
        self->plane_sliders[i] = slider_with_entry_new(self->model, NAMES[i], on_plane, self);
        add_labelled(self->plane_rows, labels, NAMES[i], self->plane_sliders[i]);
    }
    GtkWidget *face = gtk_button_new_with_label("Cut away the near half");
    add_style_classes(face, "compact");
    gtk_widget_set_focus_on_click(face, FALSE);
    g_signal_connect_swapped(face, "clicked", G_CALLBACK(face_view), self);
    add_labelled(self->plane_rows, labels, "", face);
}

GtkWidget *add_clip_editor(GtkWidget *page, viewer *model) {
    GtkWidget *heading = NULL, *section = add_section(page, "Clipping", &heading);
    GtkSizeGroup *labels = widget_keep(section, gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL));
    clip_editor *self = widget_state(section, sizeof *self);
    *self = (clip_editor){.model = model,
                          .uses_box = check_box_new("Box", G_CALLBACK(on_box_switched), self),
                          .uses_plane = check_box_new("Plane", G_CALLBACK(on_plane_switched), self),
                          .box_rows = box_new(GTK_ORIENTATION_VERTICAL, 2, NULL),
                          .plane_rows = box_new(GTK_ORIENTATION_VERTICAL, 2, NULL)};
    box_add(heading, self->uses_box, false);
    box_add(heading, self->uses_plane, false);
    box_add(section, self->box_rows, false);
    box_add(section, self->plane_rows, false);
    add_box_rows(self, labels);
    add_plane_rows(self, labels);
    viewer_listen(model, CHANGED_SCENE | CHANGED_SELECTION, update, self);
    return section;
}
