#include "window/matrix_panel.h"

#include "window/actions.h"
#include "window/widgets.h"

#include <math.h>

enum { UPDATE_INTERVAL_MS = 100 };

static const struct {
    const char *title, *meaning, *command, *news;
} KINDS[] = {
    [MATRIX_OF_LAYER] = {"Matrix", "From its own coordinates to the world's", "copy-layer-matrix",
                         "Copied the layer's matrix"},
    [MATRIX_OF_CAMERA] = {"Camera matrix", "From the world to right, up and back from the eye",
                          "copy-camera-matrix", "Copied the camera's matrix"},
};

typedef struct {
    viewer *model;
    matrix_kind kind;
    GtkWidget *grid, *cells[4][4], *remark;
    alarm_clock *due;
} matrix_panel;

static void get_matrix(const viewer *model, matrix_kind kind, double matrix[4][4]) {
    if (kind == MATRIX_OF_LAYER)
        stp_layer_matrix(model->scene, model->selected, matrix);
    else
        stp_camera_matrix(&model->camera, matrix);
}

static bool scene_is_world(stp_scene *scene) {
    double moved[3];
    stp_scene_from_world(scene, (double[3]){1, 1, 1}, moved);
    return moved[0] == 1 && moved[1] == 1 && moved[2] == 1;
}

static void update(void *user) {
    matrix_panel *self = user;
    double matrix[4][4];
    get_matrix(self->model, self->kind, matrix);
    for (int row = 0; row < 4; row++) {
        for (int column = 0; column < 4; column++)
            label_printf(self->cells[row][column], "%.3f", round(matrix[row][column] * 1000) / 1000 + 0.0);
    }
    bool differs = self->kind == MATRIX_OF_CAMERA && !scene_is_world(self->model->scene);
    label_update(self->remark, differs ? "The world's axes differ in unit, so this starts from the scene's, "
                                         "which have one"
                                       : KINDS[self->kind].meaning);
}

static void update_soon(void *user) {
    matrix_panel *self = user;
    if (gtk_widget_get_mapped(self->grid))
        alarm_set_once(self->due, UPDATE_INTERVAL_MS);
}

GtkWidget *matrix_panel_new(viewer *model, matrix_kind kind) {
    GtkWidget *column = box_new(GTK_ORIENTATION_VERTICAL, 3, NULL);
    matrix_panel *self = widget_state(column, sizeof *self);
    *self = (matrix_panel){.model = model, .kind = kind, .due = widget_alarm(column, update, self)};
    self->grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 8, NULL);
    for (int i = 0; i < 16; i++) {
        GtkWidget *cell = self->cells[i / 4][i % 4] = label_new("", "caption count");
        g_object_set(cell, "xalign", 1.0, "hexpand", TRUE, NULL);
        gtk_grid_attach(GTK_GRID(self->grid), cell, i % 4, i / 4, 1, 1);
    }
    self->remark = wrapped_label_new("", "dim-label caption");
    gtk_label_set_max_width_chars(GTK_LABEL(self->remark), 1);
    gtk_grid_attach(GTK_GRID(self->grid), self->remark, 0, 4, 4, 1);
    gtk_widget_show_all(self->grid);
    gtk_widget_set_no_show_all(self->grid, TRUE);

    GtkWidget *fold = gtk_expander_new(KINDS[kind].title),
              *title = box_new(GTK_ORIENTATION_HORIZONTAL, 2, NULL);
    gtk_widget_set_valign(fold, GTK_ALIGN_CENTER);
    g_object_bind_property(fold, "expanded", self->grid, "visible", G_BINDING_SYNC_CREATE);
    box_add(title, fold, false);
    gtk_box_pack_end(GTK_BOX(title), as_small_button(command_button(KINDS[kind].command, "Copy", NULL)),
                     FALSE, FALSE, 0);
    box_add(column, title, false);
    box_add(column, self->grid, false);
    g_signal_connect_swapped(self->grid, "map", G_CALLBACK(update_soon), self);
    viewer_listen(model, CHANGED_FRAME | CHANGED_SELECTION, update_soon, self);
    return column;
}

void matrix_copy(viewer *model, matrix_kind kind) {
    double matrix[4][4];
    get_matrix(model, kind, matrix);
    g_autoptr(GString) text = g_string_new(NULL);
    char number[STP_NUMBER_TEXT_SIZE];
    for (int row = 0; row < 4; row++) {
        for (int column = 0; column < 4; column++)
            g_string_append_printf(text, "%s%c", stp_format_number(number, matrix[row][column] + 0.0),
                                   column < 3 ? ' ' : '\n');
    }
    copy_to_clipboard(text->str);
    viewer_set_news(model, KINDS[kind].news);
}
