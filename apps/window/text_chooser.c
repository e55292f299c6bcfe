#include "window/text_chooser.h"

#include "stippel/style.h"
#include "window/widgets.h"

#include <string.h>

typedef struct {
    const stp_option *option;
    text_receiver *receive;
    void *user;
    GtkWidget *entry, *message;
    char value[STP_NAME_SIZE];
} text_chooser;

static void show_mistake(text_chooser *self, const char *message) {
    label_show_if_any(self->message, message);
    mark_as_mistaken(self->entry, message[0]);
}

static bool hand_over(text_chooser *self) {
    g_autofree char *typed = g_strstrip(g_strdup(gtk_entry_get_text(GTK_ENTRY(self->entry))));
    const char *text = typed[0] ? typed : self->option->default_value;
    stp_style trial;
    stp_error mistake;
    bool accepted = stp_option_set(self->option, &trial, text, &mistake);
    show_mistake(self, accepted ? "" : mistake.message);
    if (accepted && strcmp(text, self->value) != 0)
        self->receive(self->user, text);
    if (accepted) {
        gtk_entry_set_text(GTK_ENTRY(self->entry), self->value);
        gtk_editable_set_position(GTK_EDITABLE(self->entry), 0); // or a date would show only its end
    }
    return accepted;
}

static void on_entered(text_chooser *self) {
    if (hand_over(self))
        stop_typing(self->entry);
}

static void on_focus(text_chooser *self) {
    if (!gtk_widget_is_focus(self->entry) && gtk_widget_is_visible(gtk_widget_get_toplevel(self->entry)))
        hand_over(self);
}

static void on_changed(GtkComboBox *combo, text_chooser *self) {
    if (gtk_combo_box_get_active(combo) >= 0)
        on_entered(self);
}

GtkWidget *text_chooser_new(const stp_option *option, text_receiver *receive, void *user) {
    GtkWidget *column = box_new(GTK_ORIENTATION_VERTICAL, 3, NULL),
              *combo = gtk_combo_box_text_new_with_entry();
    text_chooser *self = widget_state(column, sizeof *self);
    *self = (text_chooser){option, receive, user, .entry = gtk_bin_get_child(GTK_BIN(combo))};
    g_object_set_data(G_OBJECT(column), "chooser", self);
    for (const char *const *choice = option->choices; *choice; choice++)
        gtk_combo_box_text_append_text(GTK_COMBO_BOX_TEXT(combo), *choice);
    g_object_set(self->entry, "width-chars", 3, "max-width-chars", 3, NULL);
    gtk_widget_set_focus_on_click(combo, FALSE);
    ignore_wheel(combo);
    set_accessible_name(combo, option->label);
    set_accessible_name(self->entry, option->label);
    box_add(column, combo, false);
    self->message = add_remark(column, "mistake caption");
    g_signal_connect(combo, "changed", G_CALLBACK(on_changed), self);
    g_signal_connect_swapped(self->entry, "activate", G_CALLBACK(on_entered), self);
    g_signal_connect_swapped(self->entry, "notify::is-focus", G_CALLBACK(on_focus), self);
    return column;
}

void text_chooser_show(GtkWidget *chooser, const char *value) {
    text_chooser *self = g_object_get_data(G_OBJECT(chooser), "chooser");
    if (strcmp(value, self->value) == 0)
        return;
    g_strlcpy(self->value, value, sizeof self->value);
    gtk_entry_set_text(GTK_ENTRY(self->entry), value);
    show_mistake(self, "");
}
