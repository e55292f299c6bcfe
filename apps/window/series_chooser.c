#include "window/series_chooser.h"

#include "window/opening.h"
#include "window/volume_text.h"
#include "window/widgets.h"

typedef struct {
    viewer *model;
    GtkWidget *combo;
    stp_layer_id listed;
    bool updating;
} series_chooser;

static void list_series(series_chooser *self) {
    const stp_volume_info *info = &self->model->volume_info;
    gtk_combo_box_text_remove_all(GTK_COMBO_BOX_TEXT(self->combo));
    for (size_t i = 0; i < info->series_count; i++) {
        const stp_series *series = &info->series[i];
        g_autofree char *dims = describe_dims(series->dims, series->frames);
        g_autofree char *text = g_strdup_printf("%zu: %s%s%s, %s", i + 1, series->modality,
                                                series->description[0] ? " " : "", series->description, dims);
        gtk_combo_box_text_append_text(GTK_COMBO_BOX_TEXT(self->combo), text);
    }
    self->listed = self->model->selected;
}

static void update(void *user) {
    series_chooser *self = user;
    self->updating = true;
    if (self->listed != self->model->selected)
        list_series(self);
    if (self->model->openings == 0 || gtk_combo_box_get_active(GTK_COMBO_BOX(self->combo)) < 0)
        gtk_combo_box_set_active(GTK_COMBO_BOX(self->combo), self->model->volume_info.series_count > 0
                                                                 ? self->model->volume_info.chosen_series - 1
                                                                 : -1);
    gtk_widget_set_sensitive(self->combo, self->model->openings == 0);
    self->updating = false;
}

static void on_chosen(series_chooser *self) {
    int series = gtk_combo_box_get_active(GTK_COMBO_BOX(self->combo)) + 1;
    if (!self->updating && series > 0)
        open_other_series(self->model, series);
}

GtkWidget *series_chooser_new(viewer *model) {
    GtkWidget *combo = combo_box_new("Series");
    series_chooser *self = widget_state(combo, sizeof *self);
    *self = (series_chooser){.model = model, .combo = combo};
    g_signal_connect_swapped(combo, "changed", G_CALLBACK(on_chosen), self);
    viewer_listen(model, CHANGED_SCENE | CHANGED_SELECTION | CHANGED_TASKS, update, self);
    return combo;
}
