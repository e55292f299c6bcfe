#include "window/parameter_form.h"

#include "stippel/run.h"
#include "window/widgets.h"

#include <string.h>

enum { MOST_LABEL_CHARACTERS = 15 };

typedef struct {
    runner *runs;
    stp_parameter parameter;
    GtkWidget *mistake;
} parameter_row;

static void on_typed(GtkWidget *entry, parameter_row *row) {
    g_autofree char *text = g_strstrip(g_strdup(gtk_entry_get_text(GTK_ENTRY(entry))));
    stp_error error;
    bool mistaken = text[0] && !stp_parameter_read(&row->parameter, text, NULL, &error);
    g_autofree char *message = capitalized(mistaken ? error.message : "");
    mark_as_mistaken(entry, mistaken);
    label_show_if_any(row->mistake, message);
    runner_set_text(row->runs, &row->parameter, text);
}

static void on_toggled(GtkWidget *check, parameter_row *row) {
    runner_set_text(row->runs, &row->parameter, is_checked(check) ? "true" : "false");
}

static void on_chosen(GtkComboBox *combo, parameter_row *row) {
    runner_set_text(row->runs, &row->parameter, gtk_combo_box_get_active_id(combo));
}

static void on_file_set(GtkFileChooser *chooser, parameter_row *row) {
    g_autofree char *path = gtk_file_chooser_get_filename(chooser);
    runner_set_text(row->runs, &row->parameter, path);
}

static GtkWidget *choice_new(parameter_row *row, const char *name, const char *value) {
    GtkWidget *combo = combo_box_new(name);
    if (!row->parameter.usual)
        gtk_combo_box_text_append(GTK_COMBO_BOX_TEXT(combo), "", "Not set");
    g_auto(GStrv) words = g_strsplit(row->parameter.choices, "|", -1);
    for (char **word = words; *word; word++) {
        g_autofree char *text = readable_name(*word);
        gtk_combo_box_text_append(GTK_COMBO_BOX_TEXT(combo), *word, text);
    }
    gtk_combo_box_set_active_id(GTK_COMBO_BOX(combo), value ? value : "");
    g_signal_connect(combo, "changed", G_CALLBACK(on_chosen), row);
    return combo;
}

// The usual value is the placeholder, so that a new one in a plug-in's source takes effect.
static GtkWidget *entry_new(parameter_row *row, const char *name, const char *typed) {
    const char *usual = row->parameter.usual;
    GtkWidget *entry =
        g_object_new(GTK_TYPE_ENTRY, "width-chars", 4, "placeholder-text", usual ? usual : "not set", NULL);
    set_accessible_name(entry, name);
    g_signal_connect(entry, "changed", G_CALLBACK(on_typed), row);
    g_signal_connect_swapped(entry, "activate", G_CALLBACK(stop_typing), entry);
    gtk_entry_set_text(GTK_ENTRY(entry), typed ? typed : "");
    return entry;
}

static GtkWidget *path_new(parameter_row *row, const char *name, const char *typed) {
    GtkWidget *button = gtk_file_chooser_button_new(name, GTK_FILE_CHOOSER_ACTION_OPEN);
    set_accessible_name(button, name);
    if (typed)
        gtk_file_chooser_set_filename(GTK_FILE_CHOOSER(button), typed);
    g_signal_connect(button, "file-set", G_CALLBACK(on_file_set), row);
    return button;
}

static GtkWidget *row_new(runner *runs, const stp_parameter *parameter, GtkSizeGroup *labels) {
    GtkWidget *column = box_new(GTK_ORIENTATION_VERTICAL, 2, NULL);
    parameter_row *row = widget_state(column, sizeof *row);
    *row = (parameter_row){runs, *parameter, add_remark(column, "mistake caption")};
    label_show_if_any(row->mistake, "");
    gtk_widget_set_tooltip_text(column, parameter->help);
    g_autofree char *name = readable_name(parameter->name);
    g_autofree char *label = g_strconcat(name, parameter->kind == STP_LENGTH ? " (m)" : "", NULL);
    const char *typed = runner_text(runs, parameter), *value = typed ? typed : parameter->usual;
    if (parameter->kind == STP_SWITCH) {
        GtkWidget *check = check_box_new(name, G_CALLBACK(on_toggled), row);
        check_quietly(check, g_strcmp0(value, "true") == 0, row);
        box_add(column, check, false);
        return column;
    }
    GtkWidget *control = parameter->kind == STP_CHOICE ? choice_new(row, name, value)
                         : parameter->kind == STP_PATH ? path_new(row, name, typed)
                                                       : entry_new(row, name, typed);
    g_autoptr(GList) parts =
        gtk_container_get_children(GTK_CONTAINER(add_labelled(column, labels, label, control)));
    g_object_set(parts->data, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "max-width-chars",
                 MOST_LABEL_CHARACTERS, NULL);
    gtk_box_reorder_child(GTK_BOX(column), row->mistake, -1);
    return column;
}

GtkWidget *parameter_form_new(runner *runs, GtkSizeGroup *labels) {
    GtkWidget *form = box_new(GTK_ORIENTATION_VERTICAL, 4, NULL);
    for (const stp_parameter *parameter = runner_algorithm(runs)->parameters; parameter->name; parameter++)
        box_add(form, row_new(runs, parameter, labels), false);
    gtk_widget_show_all(form);
    return form;
}
