#include "window/layer_list.h"

#include "window/editing.h"
#include "window/volume_text.h"
#include "window/widgets.h"

#include <string.h>

enum { MOST_HEIGHT = 200, INDENT = 22, MOST_NAME_CHARACTERS = 30 };

typedef struct {
    viewer *model;
    stp_layer_id id;
    GtkWidget *item, *box, *check, *name, *remove, *count, *crs, *note, *problem;
} layer_row;

typedef struct {
    viewer *model;
    GtkWidget *box;
    alarm_clock *revealing;
    stp_layer_id revealed;
    bool updating;
} layer_list;

static void on_toggled(GtkWidget *check, layer_row *row) {
    edit_visibility(row->model, row->id, is_checked(check));
}

static void on_remove(layer_row *row) {
    viewer *model = row->model; // the row goes with its layer
    edit_remove(model, row->id);
    viewer_set_news(model, "Removed; Ctrl+Z brings it back");
}

static GtkWidget *add_detail(layer_row *row, GtkWidget *label) {
    gtk_widget_set_margin_start(label, INDENT);
    gtk_label_set_max_width_chars(GTK_LABEL(label), 1);
    box_add(row->box, label, false);
    return label;
}

static layer_row *new_row(layer_list *self, const stp_layer_info *layer) {
    GtkWidget *box = box_new(GTK_ORIENTATION_VERTICAL, 0, NULL);
    layer_row *row = widget_state(box, sizeof *row);
    *row = (layer_row){.model = self->model, .id = layer->id, .item = gtk_list_box_row_new(), .box = box};
    g_object_set_data(G_OBJECT(row->item), "row", row);
    gtk_container_add(GTK_CONTAINER(row->item), box);

    row->check = check_box_new(NULL, G_CALLBACK(on_toggled), row);
    // Tiles may differ anywhere in their long names, so no part can be left out.
    row->name = wrapped_label_new("", NULL);
    gtk_label_set_max_width_chars(GTK_LABEL(row->name), MOST_NAME_CHARACTERS);
    row->remove = icon_button_new("window-close-symbolic", "Remove");
    g_signal_connect_swapped(row->remove, "clicked", G_CALLBACK(on_remove), row);
    GtkWidget *title = box_new(GTK_ORIENTATION_HORIZONTAL, 6, NULL);
    box_add(title, row->check, false);
    box_add(title, row->name, true);
    box_add(title, row->remove, false);
    box_add(box, title, false);

    row->count = add_detail(row, label_new("", "dim-label caption"));
    row->crs = add_detail(row, label_new("", "dim-label caption"));
    row->note = add_detail(row, wrapped_label_new("", "dim-label caption"));
    row->problem = add_detail(row, wrapped_label_new("", "problem caption"));
    gtk_widget_show_all(row->item);
    return row;
}

static void append_count(GString *text, uint64_t count, const char *noun) {
    char number[STP_COUNT_TEXT_SIZE];
    g_string_append_printf(text, "%s%s %s%s", text->len > 0 ? ", " : "", stp_format_count(number, count),
                           noun, count == 1 ? "" : "s");
}

char *geometry_counts(const stp_layer_info *layer) {
    GString *text = g_string_new(NULL);
    if (layer->triangles > 0)
        append_count(text, layer->triangles, "triangle");
    if (layer->lines > 0)
        append_count(text, layer->lines, "line");
    if (layer->labels > 0)
        append_count(text, layer->labels, "label");
    return g_string_free(text, FALSE);
}

static char *describe_content(const stp_layer_info *layer) {
    char read[STP_COUNT_TEXT_SIZE], all[STP_COUNT_TEXT_SIZE];
    if (layer->kind == STP_LAYER_MISSING)
        return g_strdup("Missing; it stays in the scene");
    if (layer->kind != STP_LAYER_POINTS)
        return geometry_counts(layer);
    if (layer->loading || layer->paused)
        return g_strdup_printf("%s of %s points read", stp_format_count(read, layer->points_read),
                               stp_format_count(all, layer->points));
    GString *text = g_string_new(NULL);
    append_count(text, layer->points, "point");
    return g_string_free(text, FALSE);
}

static void update_name(layer_row *row, const char *name) {
    if (strcmp(gtk_label_get_text(GTK_LABEL(row->name)), name) == 0)
        return;
    g_autofree char *remove_name = g_strconcat("Remove ", name, NULL);
    label_update(row->name, name);
    set_accessible_name(row->check, name);
    set_accessible_name(row->remove, remove_name);
    tooltip_update(row->remove, remove_name);
}

static void update_row(layer_list *self, layer_row *row, const stp_layer_info *layer) {
    stp_volume *volume = stp_layer_volume(self->model->scene, layer->id);
    g_autofree char *content = volume ? describe_voxels(volume) : describe_content(layer);
    g_autofree char *space = volume ? describe_spacing(volume) : g_strdup(layer->crs);
    stp_volume_close(volume);
    update_name(row, layer->name);
    label_show_if_any(row->count, content);
    if (layer->id == self->model->selected)
        gtk_list_box_select_row(GTK_LIST_BOX(self->box), GTK_LIST_BOX_ROW(row->item));
    check_quietly(row->check, layer->visible, row);
    label_show_if_any(row->crs, space);
    tooltip_update(row->crs, space);
    label_show_if_any(row->note, layer->note);
    label_show_if_any(row->problem, layer->problem.code != STP_OK ? layer->problem.message : "");
}

static void add_row(layer_list *self, guint index) {
    layer_row *row = new_row(self, viewer_layer(self->model, index));
    gtk_list_box_insert(GTK_LIST_BOX(self->box), row->item, (int)index);
    update_row(self, row, viewer_layer(self->model, index));
}

// Rows and layers are both in the order of their ids, so one pass matches them.
static void update(void *user) {
    layer_list *self = user;
    g_autoptr(GList) boxes = gtk_container_get_children(GTK_CONTAINER(self->box));
    guint next = 0, count = self->model->layers->len;
    self->updating = true;
    for (GList *box = boxes; box; box = box->next) {
        layer_row *row = g_object_get_data(box->data, "row");
        while (next < count && viewer_layer(self->model, next)->id < row->id)
            add_row(self, next++);
        if (next < count && viewer_layer(self->model, next)->id == row->id)
            update_row(self, row, viewer_layer(self->model, next++));
        else
            gtk_widget_destroy(row->item);
    }
    while (next < count)
        add_row(self, next++);
    self->updating = false;
}

static void on_row_chosen(layer_list *self, GtkListBoxRow *item) {
    if (!item || self->updating)
        return;
    stop_typing(self->box); // it is meant for the layer that has been selected so far
    viewer_select(self->model, ((layer_row *)g_object_get_data(G_OBJECT(item), "row"))->id);
}

// A new layer comes last, where a long list would hide it.
static void reveal_selected(void *user) {
    layer_list *self = user;
    GtkListBoxRow *item = gtk_list_box_get_selected_row(GTK_LIST_BOX(self->box));
    GtkAdjustment *position = gtk_list_box_get_adjustment(GTK_LIST_BOX(self->box));
    if (!item || !position || self->revealed == self->model->selected)
        return;
    GtkAllocation area;
    gtk_widget_get_allocation(GTK_WIDGET(item), &area);
    // Until the list has its height, every row would seem to be out of sight.
    if (gtk_adjustment_get_page_size(position) < MIN(gtk_adjustment_get_upper(position), MOST_HEIGHT))
        return;
    self->revealed = self->model->selected;
    gtk_adjustment_clamp_page(position, area.y, area.y + area.height);
}

static void reveal_after_layout(layer_list *self) {
    alarm_set_once(self->revealing, 0);
}

GtkWidget *layer_list_new(viewer *model) {
    GtkWidget *box = gtk_list_box_new();
    layer_list *self = widget_state(box, sizeof *self);
    *self = (layer_list){.model = model, .box = box, .revealing = widget_alarm(box, reveal_selected, self)};
    g_signal_connect_swapped(box, "row-selected", G_CALLBACK(on_row_chosen), self);
    g_signal_connect_swapped(box, "row-activated", G_CALLBACK(on_row_chosen), self);
    viewer_listen(model, CHANGED_SCENE | CHANGED_SELECTION, update, self);
    GtkWidget *scrolled = bounded_new(box, MOST_HEIGHT);
    g_signal_connect_swapped(scrolled, "size-allocate", G_CALLBACK(reveal_after_layout), self);
    return scrolled;
}
