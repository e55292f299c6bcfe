#include "window/url_dialog.h"

#include "window/address.h"
#include "window/opening.h"
#include "window/widgets.h"

enum { ENTRY_CHARACTERS = 60 };

typedef struct {
    viewer *model;
    GtkWidget *dialog, *entry;
} url_dialog;

// What is pasted often brings spaces or a line break along.
static char *typed_url(const url_dialog *self) {
    return g_strstrip(g_strdup(gtk_entry_get_text(GTK_ENTRY(self->entry))));
}

static void on_typed(url_dialog *self) {
    g_autofree char *url = typed_url(self);
    gtk_dialog_set_response_sensitive(GTK_DIALOG(self->dialog), GTK_RESPONSE_ACCEPT, is_web_address(url));
}

static void on_response(GtkWidget *dialog, int response, url_dialog *self) {
    g_autofree char *url = typed_url(self);
    if (response == GTK_RESPONSE_ACCEPT)
        open_paths(self->model, (const char *[]){url, NULL});
    gtk_widget_destroy(dialog);
}

void ask_for_url(window *owner) {
    flight_set(owner->flying, false);
    GtkWidget *dialog = gtk_dialog_new_with_buttons(
        "Open a URL", owner->toplevel, GTK_DIALOG_MODAL | GTK_DIALOG_DESTROY_WITH_PARENT, "_Cancel",
        GTK_RESPONSE_CANCEL, "_Open", GTK_RESPONSE_ACCEPT, NULL);
    gtk_dialog_set_default_response(GTK_DIALOG(dialog), GTK_RESPONSE_ACCEPT);
    url_dialog *self = widget_state(dialog, sizeof *self);
    *self = (url_dialog){.model = owner->model, .dialog = dialog, .entry = gtk_entry_new()};
    g_object_set(self->entry, "width-chars", ENTRY_CHARACTERS, "activates-default", TRUE, "input-purpose",
                 GTK_INPUT_PURPOSE_URL, NULL);
    set_accessible_name(self->entry, "URL");

    GtkWidget *column = box_new(GTK_ORIENTATION_VERTICAL, 8, NULL);
    gtk_container_set_border_width(GTK_CONTAINER(column), 12);
    box_add(column, label_new("The http:// or https:// address of a point cloud or a mesh", NULL), false);
    box_add(column, self->entry, false);
    box_add(gtk_dialog_get_content_area(GTK_DIALOG(dialog)), column, true);
    g_signal_connect_swapped(self->entry, "changed", G_CALLBACK(on_typed), self);
    g_signal_connect(dialog, "response", G_CALLBACK(on_response), self);
    on_typed(self);
    gtk_widget_show_all(dialog);
}
