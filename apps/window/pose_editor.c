#include "window/pose_editor.h"

#include "window/editing.h"
#include "window/numbers.h"
#include "window/value_entry.h"
#include "window/widgets.h"

#include <math.h>

enum { POSITION, ROTATION, SCALE, PARTS };
enum { UPDATE_INTERVAL_MS = 100, POSITION_CHARACTERS = 11, OTHER_CHARACTERS = 5 };
static const char *const TITLES[PARTS] = {"Position", "Rotation", "Scale"};

typedef struct {
    steering *camera;
    stp_layer_id shown;
    GtkWidget *grid, *entries[PARTS][3], *scale_title;
    alarm_clock *due;
} pose_editor;

static void take_apart(const stp_pose *pose, double numbers[PARTS][3]) {
    stp_rotation_to_angles(pose->rotation, numbers[ROTATION]);
    for (int axis = 0; axis < 3; axis++) {
        numbers[POSITION][axis] = pose->position[axis];
        numbers[SCALE][axis] = pose->scale[axis];
    }
}

// Millimetres on a survey, and as many digits on a small object.
static void format(char *text, size_t size, int part, bool in_degrees, double number) {
    double precision = part == ROTATION ? 1e2 : in_degrees ? 1e8 : fabs(number) < 10 ? 1e6 : 1e3;
    if (part == SCALE)
        g_ascii_formatd(text, (int)size, fabs(number) < 1e4 ? "%.4g" : "%.0f", number);
    else
        g_ascii_formatd(text, (int)size, "%.15g", round(number * precision) / precision + 0.0);
}

static void update(void *user) {
    pose_editor *self = user;
    const viewer *model = self->camera->model;
    stp_pose pose;
    if (!viewer_selected(model) || !stp_layer_get_pose(model->scene, model->selected, &pose))
        return;
    double numbers[PARTS][3];
    take_apart(&pose, numbers);
    for (int i = 0; i < PARTS * 3; i++) {
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        format(text, sizeof text, i / 3, model->summary.degrees && i < 2, numbers[i / 3][i % 3]);
        (self->shown == model->selected ? value_entry_update : value_entry_reset)(self->entries[i / 3][i % 3],
                                                                                  text);
    }
    self->shown = model->selected;
    label_update(self->scale_title, viewer_selected(model)->shape ? "Size" : TITLES[SCALE]);
    gtk_widget_set_sensitive(self->grid, can_pose_layer(model));
}

static void update_soon(void *user) {
    pose_editor *self = user;
    alarm_set_once(self->due, UPDATE_INTERVAL_MS);
}

// Only the number that was typed changes, so the others keep the digits that are not shown.
static void on_entered(void *user, GtkWidget *entry, const char *text) {
    pose_editor *self = user;
    viewer *model = self->camera->model;
    double number = 0, angles[3];
    stp_pose pose;
    if (!read_typed_number(model, text, &number) || !stp_layer_get_pose(model->scene, self->shown, &pose))
        return;
    stp_rotation_to_angles(pose.rotation, angles);
    for (int axis = 0; axis < 3; axis++) {
        if (entry == self->entries[POSITION][axis])
            pose.position[axis] = number;
        if (entry == self->entries[SCALE][axis])
            pose.scale[axis] = number;
        if (entry == self->entries[ROTATION][axis]) {
            angles[axis] = number;
            stp_rotation_from_angles(pose.rotation, angles);
        }
    }
    steering_stay(self->camera);
    edit_pose(model, self->shown, &pose);
    update(self);
}

GtkWidget *pose_editor_new(steering *camera) {
    static const char *const AXES[] = {"X", "Y", "Z"};
    GtkWidget *grid = g_object_new(GTK_TYPE_GRID, "row-spacing", 2, "column-spacing", 4, NULL);
    pose_editor *self = widget_state(grid, sizeof *self);
    *self = (pose_editor){.camera = camera, .grid = grid, .due = widget_alarm(grid, update, self)};
    for (int axis = 0; axis < 3; axis++)
        gtk_grid_attach(GTK_GRID(grid), gtk_label_new(AXES[axis]), 0, axis + 1, 1, 1);
    for (int part = 0; part < PARTS; part++) {
        GtkWidget *title = label_new(TITLES[part], "dim-label caption");
        gtk_grid_attach(GTK_GRID(grid), title, part + 1, 0, 1, 1);
        for (int axis = 0; axis < 3; axis++) {
            g_autofree char *name = g_strjoin(" ", TITLES[part], AXES[axis], NULL);
            GtkWidget *entry = self->entries[part][axis] = value_entry_new(name, on_entered, self);
            g_object_set(entry, "hexpand", TRUE, "max-width-chars",
                         part == POSITION ? POSITION_CHARACTERS : OTHER_CHARACTERS, NULL);
            gtk_grid_attach(GTK_GRID(grid), entry, part + 1, axis + 1, 1, 1);
        }
    }
    self->scale_title = gtk_grid_get_child_at(GTK_GRID(grid), SCALE + 1, 0);
    viewer_listen(camera->model, CHANGED_SCENE | CHANGED_SELECTION, update, self);
    viewer_listen(camera->model, CHANGED_MOTION, update_soon, self);
    return grid;
}
