#include "window/camera_controls.h"

#include "window/actions.h"
#include "window/camera_layer.h"
#include "window/editing.h"
#include "window/numbers.h"
#include "window/value_entry.h"
#include "window/widgets.h"

#include <math.h>

// All but the last have a width and a height.
enum { CELLS, START, END, DISTANCE, ROWS };
enum { ENTRIES = 2 * DISTANCE + 1 };

typedef struct {
    viewer *model;
    GtkWidget *section, *grids, *entries[ENTRIES];
} camera_controls;

static double *length_in(stp_shape *shape, int entry) {
    return entry / 2 == DISTANCE ? &shape->distance
                                 : &(entry / 2 == START ? shape->start_size : shape->end_size)[entry % 2];
}

static void on_entered(void *user, GtkWidget *entry, const char *text) {
    camera_controls *self = user;
    stp_shape shape;
    double value = 0;
    if (!camera_layer_shape(self->model, &shape) || !read_typed_number(self->model, text, &value))
        return;
    int index = 0;
    while (self->entries[index] != entry)
        index++;
    if (index / 2 == CELLS)
        shape.cells[index] =
            (int)CLAMP(round(value), 0, STP_MOST_SHAPE_CELLS + 1); // the library says why not
    else
        *length_in(&shape, index) = value;
    edit_replace_shape(self->model, shape);
}

static void update(void *user) {
    camera_controls *self = user;
    stp_shape shape;
    const bool is_camera = camera_layer_shape(self->model, &shape);
    gtk_widget_set_visible(self->section, is_camera);
    for (int i = 0; is_camera && i < ENTRIES; i++) {
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        double value = i / 2 == CELLS ? shape.cells[i] : *length_in(&shape, i);
        value_entry_update(self->entries[i], g_ascii_formatd(text, sizeof text, "%.6g", value));
    }
}

GtkWidget *camera_controls_new(viewer *model, GtkSizeGroup *labels) {
    static const char *const LABELS[ROWS] = {"Cells", "Start grid", "End grid", "Distance"};
    GtkWidget *column = box_new(GTK_ORIENTATION_VERTICAL, 0, NULL), *heading = NULL, *row = NULL;
    camera_controls *self = widget_state(column, sizeof *self);
    *self = (camera_controls){model, column, .grids = box_new(GTK_ORIENTATION_VERTICAL, 4, NULL)};
    box_add(add_section(column, "Camera", &heading), self->grids, false);
    box_add(heading, as_small_button(command_button("look-through", "Look through it", NULL)), false);
    for (int i = 0; i < ENTRIES; i++) {
        if (i % 2 == 0) {
            row = box_new(GTK_ORIENTATION_HORIZONTAL, 0, "linked");
            add_labelled(self->grids, labels, LABELS[i / 2], row);
        }
        g_autofree char *name = g_strconcat(LABELS[i / 2],
                                            i / 2 == DISTANCE ? ""
                                            : i % 2           ? " up"
                                                              : " across",
                                            NULL);
        self->entries[i] = value_entry_new(name, on_entered, self);
        gtk_widget_set_tooltip_text(self->entries[i], name);
        box_add(row, self->entries[i], true);
    }
    viewer_listen(model, CHANGED_SCENE | CHANGED_SELECTION, update, self);
    return column;
}
