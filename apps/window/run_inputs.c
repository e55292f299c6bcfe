#include "window/run_inputs.h"

#include "window/widgets.h"

#include <stdlib.h>

typedef struct {
    runner *runs;
    GtkWidget *layer, *only_shown, *filter, *of_reference, *reference;
    const char *listed; // stands for the entries of `reference`; interned
    bool updating;
} run_inputs;

static void add_reference(run_inputs *self, stp_layer_id id, const char *name) {
    g_autofree char *key = g_strdup_printf("%u", id);
    gtk_combo_box_text_append(GTK_COMBO_BOX_TEXT(self->reference), key, name);
    if (id == 0 || id == self->runs->reference)
        gtk_combo_box_set_active_id(GTK_COMBO_BOX(self->reference), key);
}

// Only when they have changed, since that would close the list under the pointer.
static void list_references(run_inputs *self, const algorithm_entry *algorithm) {
    const viewer *model = self->runs->model;
    g_autoptr(GString) now = g_string_new(NULL);
    g_string_printf(now, "%u %u", self->runs->edition, self->runs->reference);
    for (guint i = 0; i < model->layers->len; i++)
        g_string_append_printf(now, " %u %s", viewer_layer(model, i)->id, viewer_layer(model, i)->name);
    if (g_strcmp0(self->listed, now->str) == 0)
        return;
    self->listed = g_intern_string(now->str);
    self->updating = true;
    gtk_combo_box_text_remove_all(GTK_COMBO_BOX_TEXT(self->reference));
    add_reference(self, 0, "None");
    for (guint i = 0; i < model->layers->len; i++) {
        if (can_be_reference(algorithm, viewer_layer(model, i)))
            add_reference(self, viewer_layer(model, i)->id, viewer_layer(model, i)->name);
    }
    self->updating = false;
}

static void update(void *user) {
    run_inputs *self = user;
    const algorithm_entry *algorithm = runner_algorithm(self->runs);
    if (!algorithm)
        return;
    const stp_layer_info *layer = viewer_selected(self->runs->model);
    const char *filter = shown_points_filter(self->runs->model);
    label_update(self->layer, layer ? layer->name : "");
    label_show_if_any(self->filter, !self->runs->only_shown_points ? ""
                                    : filter                       ? filter
                                             : "All of them: no filter or class hides any");
    gtk_widget_set_visible(self->of_reference, algorithm->takes_reference);
    list_references(self, algorithm);
}

static void on_only_shown_toggled(GtkWidget *check, run_inputs *self) {
    self->runs->only_shown_points = is_checked(check);
    viewer_announce(self->runs->model, CHANGED_RUN);
}

static void on_reference_chosen(run_inputs *self) {
    const char *key = gtk_combo_box_get_active_id(GTK_COMBO_BOX(self->reference));
    if (self->updating || !key)
        return;
    self->runs->reference = (stp_layer_id)strtoul(key, NULL, 10);
    viewer_announce(self->runs->model, CHANGED_RUN);
}

static void on_reference_filter_typed(GtkEntry *entry, runner *runs) {
    g_autofree char *text = g_strstrip(g_strdup(gtk_entry_get_text(entry)));
    runs->reference_where = text[0] ? g_intern_string(text) : NULL;
}

GtkWidget *run_inputs_new(runner *runs, GtkSizeGroup *labels) {
    GtkWidget *column = box_new(GTK_ORIENTATION_VERTICAL, 4, NULL);
    run_inputs *self = widget_state(column, sizeof *self);
    *self = (run_inputs){.runs = runs,
                         .layer = label_new("", NULL),
                         .only_shown = check_box_new("Only the points that are shown",
                                                     G_CALLBACK(on_only_shown_toggled), self),
                         .of_reference = box_new(GTK_ORIENTATION_VERTICAL, 4, NULL),
                         .reference = combo_box_new("Reference")};
    gtk_label_set_max_width_chars(GTK_LABEL(self->layer), 1);
    gtk_widget_set_tooltip_text(add_labelled(column, labels, "Runs on", self->layer), "The selected layer");
    gtk_widget_set_tooltip_text(self->only_shown, "Those that pass the filter and the class switches on the "
                                                  "Scene page. The others stay as they are");
    box_add(column, self->only_shown, false);
    self->filter = add_remark(column, "dim-label caption");
    GtkWidget *where =
        g_object_new(GTK_TYPE_ENTRY, "width-chars", 4, "placeholder-text", "such as class == 2",
                     "tooltip-text", "A filter for the reference, or without one for the layer", NULL);
    set_accessible_name(where, "Reference filter");
    add_labelled(self->of_reference, labels, "Reference", self->reference);
    add_labelled(self->of_reference, labels, "Its points", where);
    box_add(column, self->of_reference, false);
    g_signal_connect_swapped(self->reference, "changed", G_CALLBACK(on_reference_chosen), self);
    g_signal_connect(where, "changed", G_CALLBACK(on_reference_filter_typed), runs);
    g_signal_connect_swapped(where, "activate", G_CALLBACK(stop_typing), where);
    viewer_listen(runs->model, CHANGED_RUN | CHANGED_SCENE | CHANGED_SELECTION | CHANGED_STYLE, update, self);
    return column;
}
