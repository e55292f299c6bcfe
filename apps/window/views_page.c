#include "window/views_page.h"

#include "window/actions.h"
#include "window/matrix_panel.h"
#include "window/value_entry.h"
#include "window/viewpoints.h"
#include "window/widgets.h"

// It stands for a place in the list, whichever viewpoint is there.
typedef struct {
    steering *camera;
    size_t index;
    GtkWidget *box, *go, *name, *remove;
} viewpoint_row;

typedef struct {
    steering *camera;
    GtkWidget *list, *explanation;
    viewpoint_row rows[STP_MOST_VIEWPOINTS];
    size_t row_count;
} views_page;

static void on_go(viewpoint_row *row) {
    stop_typing(row->box);
    steering_go_to(row->camera, &viewpoint_at(row->camera->model, row->index)->camera);
}

static void on_named(void *user, GtkWidget *entry, const char *text) {
    (void)entry;
    viewpoint_row *row = user;
    if (row->index < row->camera->model->viewpoints->len)
        viewpoints_rename(row->camera->model, row->index, text);
}

static void on_remove(viewpoint_row *row) {
    // A name that is being typed has to reach its viewpoint before the rows shift.
    stop_typing(row->box);
    viewpoints_remove(row->camera->model, row->index);
}

static void add_row(views_page *self) {
    viewpoint_row *row = &self->rows[self->row_count];
    g_autofree char *name = g_strdup_printf("Name of viewpoint %zu", self->row_count + 1);
    *row = (viewpoint_row){.camera = self->camera,
                           .index = self->row_count++,
                           .box = box_new(GTK_ORIENTATION_HORIZONTAL, 4, NULL),
                           .go = gtk_button_new_with_label("Go"),
                           .name = value_entry_new(name, on_named, row),
                           .remove = icon_button_new("window-close-symbolic", "Remove")};
    gtk_widget_set_focus_on_click(row->go, FALSE);
    g_signal_connect_swapped(row->go, "clicked", G_CALLBACK(on_go), row);
    g_signal_connect_swapped(row->remove, "clicked", G_CALLBACK(on_remove), row);
    GtkWidget *pair = box_new(GTK_ORIENTATION_HORIZONTAL, 0, "linked");
    box_add(pair, row->name, true);
    box_add(pair, row->go, false);
    box_add(row->box, pair, true);
    box_add(row->box, row->remove, false);
    box_add(self->list, row->box, false);
    gtk_widget_show_all(row->box);
}

static void name_button(GtkWidget *button, const char *verb, const char *viewpoint) {
    g_autofree char *name = g_strjoin(" ", verb, viewpoint, NULL);
    set_accessible_name(button, name);
    tooltip_update(button, name);
}

static void update(void *user) {
    views_page *self = user;
    const viewer *model = self->camera->model;
    while (self->row_count > model->viewpoints->len)
        gtk_widget_destroy(self->rows[--self->row_count].box);
    while (self->row_count < model->viewpoints->len)
        add_row(self);
    for (size_t i = 0; i < self->row_count; i++) {
        const char *name = viewpoint_at(model, i)->name;
        value_entry_update(self->rows[i].name, name);
        name_button(self->rows[i].go, "Go to", name);
        name_button(self->rows[i].remove, "Remove", name);
    }
    gtk_widget_set_visible(self->explanation, self->row_count < 2);
}

GtkWidget *views_page_new(steering *camera) {
    GtkWidget *page = box_new(GTK_ORIENTATION_VERTICAL, 12, NULL);
    views_page *self = widget_state(page, sizeof *self);
    self->camera = camera;
    GtkWidget *turning = add_section(page, "Camera", NULL);
    add_pair(turning, command_button("trackball", "Free trackball", NULL),
             command_button("auto-rotate", "Auto-rotate", NULL));
    box_add(turning, matrix_panel_new(camera->model, MATRIX_OF_CAMERA), false);

    GtkWidget *section = add_section(page, "Viewpoints", NULL);
    add_pair(section, command_button("add-viewpoint", "Add this view", NULL),
             command_button("play", "Play", NULL));
    self->list = box_new(GTK_ORIENTATION_VERTICAL, 4, NULL);
    box_add(section, self->list, false);
    self->explanation =
        wrapped_label_new("With two or more, Play flies through them in order.", "dim-label caption");
    gtk_label_set_max_width_chars(GTK_LABEL(self->explanation), 1);
    box_add(section, self->explanation, false);
    viewer_listen(camera->model, CHANGED_DOCUMENT, update, self);
    return page;
}
