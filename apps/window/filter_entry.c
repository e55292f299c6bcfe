#include "window/filter_entry.h"

#include "window/widgets.h"

typedef struct {
    viewer *model;
    GtkWidget *entry, *clear, *message, *in_force;
    char accepted[STP_FILTER_SIZE]; // the viewer's filter when it was last looked at
    stp_error mistake;              // in what was last entered, until that is edited
} filter_entry;

static void update(void *user) {
    filter_entry *self = user;
    const viewer *model = self->model;
    if (strcmp(self->accepted, model->filter) != 0) { // a scene file may have brought another
        g_strlcpy(self->accepted, model->filter, sizeof self->accepted);
        gtk_entry_set_text(GTK_ENTRY(self->entry), model->filter);
    }
    const char *typed = gtk_entry_get_text(GTK_ENTRY(self->entry)), *applied = model->chosen.style.where;
    bool is_entered = strcmp(typed, model->filter) == 0;
    const stp_error *problem = is_entered ? &model->filter_problem : &self->mistake;
    label_show_if_any(self->message, problem->code != STP_OK ? problem->message : "");
    mark_as_mistaken(self->entry, problem->code != STP_OK);
    // The entry alone would suggest that the picture follows what it holds.
    g_autofree char *state =
        applied[0] ? g_strconcat("In force: ", applied, NULL) : g_strdup("No filter is in force");
    label_show_if_any(self->in_force, strcmp(typed, applied) != 0 ? state : "");
    gtk_widget_set_sensitive(self->clear, typed[0] || model->filter[0]);
}

// Selects the word or the sign in that column, so that typing replaces it.
static void point_at(GtkWidget *entry, int column) {
    g_autofree char *rest = gtk_editable_get_chars(GTK_EDITABLE(entry), column - 1, -1);
    int length = 0;
    for (const char *at = rest; *at == '_' || g_unichar_isalnum(g_utf8_get_char(at));
         at = g_utf8_next_char(at))
        length++;
    gtk_editable_select_region(GTK_EDITABLE(entry), column - 1, column - 1 + MAX(length, 1));
}

static void on_entered(filter_entry *self) {
    if (viewer_set_filter(self->model, gtk_entry_get_text(GTK_ENTRY(self->entry)), &self->mistake))
        gtk_window_set_focus(GTK_WINDOW(gtk_widget_get_toplevel(self->entry)), NULL);
    else if (self->mistake.column > 0)
        point_at(self->entry, self->mistake.column);
    update(self);
}

static void on_edited(filter_entry *self) {
    self->mistake.code = STP_OK;
    update(self);
}

static void on_cleared(filter_entry *self) {
    gtk_entry_set_text(GTK_ENTRY(self->entry), "");
    on_entered(self);
}

GtkWidget *filter_entry_new(viewer *model, const stp_option *option) {
    GtkWidget *column = box_new(GTK_ORIENTATION_VERTICAL, 3, NULL);
    filter_entry *self = widget_state(column, sizeof *self);
    *self = (filter_entry){
        .model = model, .entry = gtk_entry_new(), .clear = clear_button_new("Clear the filter")};
    g_object_set(self->entry, "text", model->filter, "placeholder-text", "such as class == 2 && z > 10",
                 NULL);
    set_accessible_name(self->entry, option->label);
    GtkWidget *row = box_new(GTK_ORIENTATION_HORIZONTAL, 0, "linked");
    box_add(row, self->entry, true);
    box_add(row, self->clear, false);
    box_add(column, row, false);
    self->message = add_remark(column, "mistake caption");
    self->in_force = add_remark(column, "dim-label caption");
    g_signal_connect_swapped(self->entry, "activate", G_CALLBACK(on_entered), self);
    g_signal_connect_swapped(self->entry, "changed", G_CALLBACK(on_edited), self);
    g_signal_connect_swapped(self->clear, "clicked", G_CALLBACK(on_cleared), self);
    viewer_listen(model, CHANGED_SCENE | CHANGED_STYLE, update, self);
    return column;
}
