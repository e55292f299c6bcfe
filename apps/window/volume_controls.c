#include "window/volume_controls.h"

#include "window/actions.h"
#include "window/clip_editor.h"
#include "window/curve_editor.h"
#include "window/option_control.h"
#include "window/series_chooser.h"
#include "window/slider.h"
#include "window/volume_editing.h"
#include "window/widgets.h"

#include <math.h>

typedef struct {
    viewer *model;
    GtkSizeGroup *labels;
    GtkWidget *box, *series, *preset, *label_map, *curves, *window, *clipping;
    GtkWidget *time, *threshold, *level, *width; // sliders
} volume_controls;

static void on_time(void *user, GtkWidget *slider, double value) {
    (void)slider;
    viewer *model = ((volume_controls *)user)->model;
    stp_layer_style style = model->layer_style;
    style.time = CLAMP(round(value), 0, (double)model->volume_info.frames - 1);
    if (style.time != model->layer_style.time)
        edit_layer_style(model, model->selected, &style);
}

static void on_threshold(void *user, GtkWidget *slider, double value) {
    (void)slider;
    edit_threshold(((volume_controls *)user)->model, value);
}

static void on_window(void *user, GtkWidget *slider, double value) {
    volume_controls *self = user;
    const double *window = self->model->look.window;
    edit_window(self->model, self->model->selected,
                slider == self->level ? value : (window[0] + window[1]) / 2,
                slider == self->width ? value : window[1] - window[0]);
}

static void on_window_reset(viewer *model) {
    edit_layer_option(model, stp_option_find(stp_layer_options(), "window"), "auto");
}

static void show_sliders(volume_controls *self) {
    const viewer *model = self->model;
    const double *range = model->volume_info.histogram_range, *window = model->look.window;
    slider_show(self->time, model->layer_style.time, 0, (double)model->volume_info.frames - 1, 1);
    slider_show(self->threshold, model->look.threshold, range[0], range[1], 0);
    slider_show(self->level, (window[0] + window[1]) / 2, range[0], range[1], 0);
    slider_show(self->width, window[1] - window[0], 0, range[1] - range[0], 0);
}

static void update(void *user) {
    volume_controls *self = user;
    const viewer *model = self->model;
    gtk_widget_set_visible(self->box, model->volume != NULL);
    if (!model->volume)
        return;
    const stp_volume_mode mode = model->look.mode;
    const bool scan = !model->look.labels, colored = g_str_has_prefix(model->volume_info.type, "rgb"),
               clipped = !isnan(model->layer_style.clip_box[0]) || !isnan(model->layer_style.clip_plane[0]);
    gtk_widget_set_visible(self->series, model->volume_info.series_count > 1);
    gtk_widget_set_visible(self->preset, scan && mode != STP_VOLUME_XRAY);
    gtk_widget_set_visible(gtk_widget_get_parent(self->time), model->volume_info.frames > 1);
    gtk_widget_set_visible(gtk_widget_get_parent(self->threshold),
                           scan && (mode == STP_VOLUME_SURFACE || mode == STP_VOLUME_COMPOSITE));
    gtk_widget_set_visible(self->label_map, !colored);
    gtk_widget_set_visible(self->curves, scan && (mode == STP_VOLUME_COMPOSITE || mode == STP_VOLUME_XRAY));
    gtk_widget_set_visible(self->window, scan && (mode == STP_VOLUME_MIP || mode == STP_VOLUME_SLICES));
    gtk_widget_set_visible(self->clipping, mode != STP_VOLUME_SLICES || clipped);
    show_sliders(self);
}

static GtkWidget *mode_buttons(void) {
    GtkWidget *row = box_new(GTK_ORIENTATION_HORIZONTAL, 0, "linked modes");
    box_add(row, command_button("mode-surface", "Surface", NULL), true);
    box_add(row, command_button("mode-composite", "Composite", NULL), true);
    box_add(row, command_button("mode-mip", "MIP", NULL), true);
    box_add(row, command_button("mode-xray", "X-ray", NULL), true);
    box_add(row, command_button("mode-slices", "Slices", NULL), true);
    return row;
}

static GtkWidget *add_option(volume_controls *self, GtkWidget *section, const char *name) {
    const stp_option *option = stp_option_find(stp_layer_options(), name);
    return add_labelled(section, self->labels, option->label, option_control_new(self->model, option));
}

static GtkWidget *add_slider(volume_controls *self, GtkWidget *section, const char *name,
                             slider_receiver *receive) {
    GtkWidget *slider = slider_with_entry_new(self->model, name, receive, self);
    add_labelled(section, self->labels, name, slider);
    return slider;
}

static void add_window_section(volume_controls *self) {
    GtkWidget *heading = NULL, *reset = as_small_button(gtk_button_new_with_label("Auto"));
    self->window = add_section(self->box, "Contrast", &heading);
    set_accessible_name(reset, "Automatic contrast");
    g_signal_connect_swapped(reset, "clicked", G_CALLBACK(on_window_reset), self->model);
    box_add(heading, reset, false);
    self->width = add_slider(self, self->window, "Window", on_window);
    self->level = add_slider(self, self->window, "Level", on_window);
}

GtkWidget *volume_controls_new(viewer *model, GtkSizeGroup *labels) {
    GtkWidget *box = box_new(GTK_ORIENTATION_VERTICAL, 10, NULL),
              *first = box_new(GTK_ORIENTATION_VERTICAL, 4, NULL);
    volume_controls *self = widget_state(box, sizeof *self);
    *self = (volume_controls){.model = model, .labels = labels, .box = box};
    box_add(box, first, false);
    self->series = add_labelled(first, labels, "Series", series_chooser_new(model));
    box_add(first, mode_buttons(), false);
    self->preset = add_option(self, first, "preset");
    self->label_map = add_option(self, first, "label-map");
    self->time = add_slider(self, first, "Time", on_time);
    // With the whole width, since a few values decide between skin and bone.
    self->threshold = slider_with_entry_new(model, "Threshold", on_threshold, self);
    box_add(add_section(box, "Threshold", NULL), self->threshold, false);
    self->curves = add_curve_editor(box, model);
    add_window_section(self);
    self->clipping = add_clip_editor(box, model);
    viewer_listen(model, CHANGED_SCENE | CHANGED_SELECTION, update, self);
    return box;
}
