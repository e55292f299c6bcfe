#include "window/side_panel.h"

#include "window/actions.h"
#include "window/class_list.h"
#include "window/field_chooser.h"
#include "window/filter_entry.h"
#include "window/layer_list.h"
#include "window/option_control.h"
#include "window/widgets.h"

#include <string.h>

enum { WIDTH = 300 };

typedef struct {
    viewer *model;
    GtkWidget *scale_controls[2];
    GtkSizeGroup *labels;
} side_panel;

static GtkWidget *add_section(GtkWidget *column, const char *title) {
    GtkWidget *section = box_new(GTK_ORIENTATION_VERTICAL, 5, NULL);
    box_add(section, label_new(title, "heading"), false);
    box_add(column, section, false);
    return section;
}

static GtkWidget *add_row(side_panel *self, GtkWidget *section, const char *text, GtkWidget *control) {
    GtkWidget *row = box_new(GTK_ORIENTATION_HORIZONTAL, 8, NULL), *label = gtk_label_new(text);
    gtk_label_set_xalign(GTK_LABEL(label), 0);
    gtk_size_group_add_widget(self->labels, label);
    box_add(row, label, false);
    box_add(row, control, true);
    box_add(section, row, false);
    return row;
}

static GtkWidget *add_option(side_panel *self, GtkWidget *section, const char *name) {
    const stp_option *option = stp_style_option(name);
    GtkWidget *control = option_control_new(self->model, option);
    if (option->type != STP_OPTION_SWITCH)
        return add_row(self, section, option->label, control);
    box_add(section, control, false);
    return control;
}

static void add_color_section(side_panel *self, GtkWidget *column) {
    GtkWidget *section = add_section(column, stp_style_option("color")->label);
    GtkWidget *modes = box_new(GTK_ORIENTATION_HORIZONTAL, 0, "linked");
    box_add(modes, command_button("color-rgb", "RGB", NULL), true);
    box_add(modes, command_button("color-height", "Height", NULL), true);
    box_add(modes, command_button("color-intensity", "Intensity", NULL), true);
    box_add(modes, command_button("color-class", "Class", NULL), true);
    box_add(section, modes, false);
    add_row(self, section, "Field", field_chooser_new(self->model));
    self->scale_controls[0] = add_option(self, section, "colormap");
    self->scale_controls[1] = add_option(self, section, "range");
}

static void update(void *user) {
    side_panel *self = user;
    bool has_scale = strcmp(self->model->color, "rgb") != 0 && strcmp(self->model->color, "class") != 0;
    for (size_t i = 0; i < G_N_ELEMENTS(self->scale_controls); i++)
        gtk_widget_set_sensitive(self->scale_controls[i], has_scale);
}

GtkWidget *side_panel_new(viewer *model) {
    GtkWidget *column = box_new(GTK_ORIENTATION_VERTICAL, 14, "side-panel");
    side_panel *self = widget_state(column, sizeof *self);
    self->model = model;
    self->labels = widget_keep(column, gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL));
    box_add(add_section(column, "Layers"), layer_list_new(model), false);
    add_color_section(self, column);
    const stp_option *filter = stp_style_option("where");
    box_add(add_section(column, filter->label), filter_entry_new(model, filter), false);
    GtkWidget *display = add_section(column, "Display");
    add_option(self, display, "point-size");
    add_option(self, display, "background");
    add_option(self, display, "edl");
    box_add(column, class_list_new(model), false);
    viewer_listen(model, CHANGED_SCENE | CHANGED_STYLE, update, self);

    // A fixed width, so that no name of a layer or a field resizes the view.
    GtkWidget *scrolled = scrolled_new(column, GTK_POLICY_NEVER, GTK_POLICY_AUTOMATIC);
    gtk_widget_set_size_request(scrolled, WIDTH, -1);
    GtkWidget *panel = box_new(GTK_ORIENTATION_HORIZONTAL, 0, NULL);
    box_add(panel, scrolled, false);
    box_add(panel, gtk_separator_new(GTK_ORIENTATION_VERTICAL), false);
    gtk_widget_set_hexpand(panel, FALSE);
    return panel;
}
