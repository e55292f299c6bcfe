#include "window/field_chooser.h"

#include "window/style_editing.h"
#include "window/widgets.h"

typedef struct {
    viewer *model;
    GtkWidget *combo, *swatch;
    bool updating;
} field_chooser;

static const char NO_FIELD[] = "", FIRST_PLAIN_COLOR[] = "#e7e7e7";

static void list_fields(field_chooser *self) {
    char **fields = stp_scene_fields(self->model->scene);
    const char *const *listed = g_object_get_data(G_OBJECT(self->combo), "fields");
    if (listed && g_strv_equal(listed, (const char *const *)fields)) {
        stp_free_list(fields);
        return;
    }
    GtkComboBoxText *combo = GTK_COMBO_BOX_TEXT(self->combo);
    gtk_combo_box_text_remove_all(combo);
    gtk_combo_box_text_append(combo, NO_FIELD, "–");
    gtk_combo_box_text_append(combo, FIRST_PLAIN_COLOR, "One colour");
    for (char **field = fields; *field; field++)
        gtk_combo_box_text_append(combo, *field, *field);
    g_object_set_data_full(G_OBJECT(combo), "fields", fields, (GDestroyNotify)stp_free_list);
}

static void update(void *user) {
    field_chooser *self = user;
    self->updating = true;
    list_fields(self);
    uint32_t plain = viewer_plain_color(self->model);
    gtk_widget_set_visible(self->swatch, plain != 0);
    color_button_show(self->swatch, plain);
    if (!gtk_combo_box_set_active_id(GTK_COMBO_BOX(self->combo),
                                     plain ? FIRST_PLAIN_COLOR : self->model->color))
        gtk_combo_box_set_active_id(GTK_COMBO_BOX(self->combo), NO_FIELD);
    self->updating = false;
}

static void on_chosen(GtkComboBox *combo, field_chooser *self) {
    const char *field = gtk_combo_box_get_active_id(combo);
    if (field && !self->updating)
        edit_color(self->model, field[0] ? field : "auto");
}

static void on_color_picked(GtkWidget *swatch, field_chooser *self) {
    g_autofree char *text = color_button_text(swatch);
    edit_color(self->model, text);
}

GtkWidget *field_chooser_new(viewer *model) {
    GtkWidget *combo = combo_box_new("Field");
    field_chooser *self = widget_state(combo, sizeof *self);
    *self =
        (field_chooser){.model = model, .combo = combo, .swatch = color_button_new("Colour of the points")};
    GtkWidget *row = box_new(GTK_ORIENTATION_HORIZONTAL, 6, NULL);
    box_add(row, combo, true);
    box_add(row, self->swatch, false);
    g_signal_connect(self->swatch, "color-set", G_CALLBACK(on_color_picked), self);
    gtk_widget_set_tooltip_text(combo, stp_style_option("color")->help);
    g_signal_connect(combo, "changed", G_CALLBACK(on_chosen), self);
    viewer_listen(model, CHANGED_SCENE | CHANGED_STYLE, update, self);
    return row;
}
