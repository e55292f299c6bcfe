#include "window/value_entry.h"

#include "window/widgets.h"

#include <string.h>

typedef struct {
    entry_receiver *receive;
    void *user;
} receiver;

static const char *value_of(GtkWidget *entry) {
    return g_object_get_data(G_OBJECT(entry), "value");
}

static void hand_over(GtkWidget *entry, GParamSpec *property, const receiver *target) {
    (void)property;
    const char *typed = gtk_entry_get_text(GTK_ENTRY(entry));
    if (gtk_widget_is_focus(entry) || strcmp(typed, value_of(entry)) == 0)
        return;
    g_autofree char *text = g_strstrip(g_strdup(typed));
    gtk_entry_set_text(GTK_ENTRY(entry), value_of(entry));
    if (gtk_widget_is_visible(gtk_widget_get_toplevel(entry))) // and not while the window is taken down
        target->receive(target->user, entry, text);
}

GtkWidget *value_entry_new(const char *name, entry_receiver *receive, void *user) {
    GtkWidget *entry = g_object_new(GTK_TYPE_ENTRY, "width-chars", 3, "max-width-chars", 3, NULL);
    receiver *target = widget_state(entry, sizeof *target);
    *target = (receiver){receive, user};
    value_entry_reset(entry, "");
    set_accessible_name(entry, name);
    g_signal_connect(entry, "activate", G_CALLBACK(stop_typing), NULL);
    g_signal_connect(entry, "notify::is-focus", G_CALLBACK(hand_over), target);
    return entry;
}

void value_entry_update(GtkWidget *entry, const char *value) {
    if (!gtk_widget_is_focus(entry))
        value_entry_reset(entry, value);
}

void value_entry_reset(GtkWidget *entry, const char *value) {
    g_object_set_data_full(G_OBJECT(entry), "value", g_strdup(value), g_free);
    gtk_entry_set_text(GTK_ENTRY(entry), value);
}
