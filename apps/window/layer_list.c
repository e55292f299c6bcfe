#include "window/layer_list.h"

#include "window/widgets.h"

enum { MOST_HEIGHT = 240, INDENT = 24, MOST_NAME_CHARACTERS = 30 };

typedef struct {
    viewer *model;
    stp_layer_id id;
    GtkWidget *box, *check, *count, *crs, *note, *problem;
} layer_row;

typedef struct {
    viewer *model;
    GtkWidget *box;
} layer_list;

static void on_toggled(GtkWidget *check, layer_row *row) {
    stp_scene_set_visible(row->model->scene, row->id, is_checked(check));
    viewer_refresh(row->model);
}

static void on_remove(layer_row *row) {
    stp_scene_remove(row->model->scene, row->id);
    viewer_refresh(row->model);
}

static GtkWidget *add_detail(layer_row *row, GtkWidget *label) {
    gtk_widget_set_margin_start(label, INDENT);
    gtk_label_set_max_width_chars(GTK_LABEL(label), 1);
    box_add(row->box, label, false);
    return label;
}

static layer_row *add_row(layer_list *self, const stp_layer_info *layer) {
    GtkWidget *box = box_new(GTK_ORIENTATION_VERTICAL, 0, NULL);
    layer_row *row = widget_state(box, sizeof *row);
    *row = (layer_row){.model = self->model, .id = layer->id, .box = box};
    g_object_set_data(G_OBJECT(box), "row", row);

    row->check = check_box_new(NULL, G_CALLBACK(on_toggled), row);
    // Tiles may differ anywhere in their long names, so no part can be left out.
    GtkWidget *name = wrapped_label_new(layer->name, NULL);
    gtk_label_set_max_width_chars(GTK_LABEL(name), MOST_NAME_CHARACTERS);
    gtk_container_add(GTK_CONTAINER(row->check), name);
    g_autofree char *remove_name = g_strconcat("Remove ", layer->name, NULL);
    GtkWidget *remove = icon_button_new("window-close-symbolic", remove_name);
    g_signal_connect_swapped(remove, "clicked", G_CALLBACK(on_remove), row);
    GtkWidget *title = box_new(GTK_ORIENTATION_HORIZONTAL, 4, NULL);
    box_add(title, row->check, true);
    box_add(title, remove, false);
    box_add(box, title, false);

    row->count = add_detail(row, label_new("", "dim-label caption"));
    row->crs = add_detail(row, label_new("", "dim-label caption"));
    row->note = add_detail(row, wrapped_label_new("", "dim-label caption"));
    row->problem = add_detail(row, wrapped_label_new("", "problem caption"));
    box_add(self->box, box, false);
    gtk_widget_show_all(box);
    return row;
}

static void update_row(layer_row *row, const stp_layer_info *layer) {
    char read[STP_COUNT_TEXT_SIZE], all[STP_COUNT_TEXT_SIZE];
    stp_format_count(all, layer->points);
    if (layer->loading || layer->paused)
        label_printf(row->count, "%s of %s points read", stp_format_count(read, layer->points_read), all);
    else
        label_printf(row->count, "%s %s", all, layer->points == 1 ? "point" : "points");
    check_quietly(row->check, layer->visible, row);
    label_show_if_any(row->crs, layer->crs);
    tooltip_update(row->crs, layer->crs);
    label_show_if_any(row->note, layer->note);
    label_show_if_any(row->problem, layer->problem.code != STP_OK ? layer->problem.message : "");
}

// Layers keep their order and new ones come last, so one pass matches rows to layers.
static void update(void *user) {
    layer_list *self = user;
    g_autoptr(GList) boxes = gtk_container_get_children(GTK_CONTAINER(self->box));
    guint next = 0, count = self->model->layers->len;
    for (GList *box = boxes; box; box = box->next) {
        layer_row *row = g_object_get_data(box->data, "row");
        if (next < count && viewer_layer(self->model, next)->id == row->id)
            update_row(row, viewer_layer(self->model, next++));
        else
            gtk_widget_destroy(row->box);
    }
    for (; next < count; next++)
        update_row(add_row(self, viewer_layer(self->model, next)), viewer_layer(self->model, next));
}

GtkWidget *layer_list_new(viewer *model) {
    GtkWidget *box = box_new(GTK_ORIENTATION_VERTICAL, 6, NULL);
    layer_list *self = widget_state(box, sizeof *self);
    *self = (layer_list){.model = model, .box = box};
    viewer_listen(model, CHANGED_SCENE, update, self);
    return bounded_new(box, MOST_HEIGHT);
}
