#include "window/scene_page.h"

#include "window/actions.h"
#include "window/class_list.h"
#include "window/field_chooser.h"
#include "window/filter_entry.h"
#include "window/option_control.h"
#include "window/widgets.h"

#include <string.h>

typedef struct {
    viewer *model;
    GtkWidget *scale_controls[2], *for_points[4];
    GtkSizeGroup *labels;
} scene_page;

static GtkWidget *add_option(scene_page *self, GtkWidget *section, const char *name) {
    const stp_option *option = stp_style_option(name);
    return add_labelled(section, self->labels, option->label, option_control_new(self->model, option));
}

static GtkWidget *add_color_section(scene_page *self, GtkWidget *page) {
    GtkWidget *section = add_section(page, stp_style_option("color")->label, NULL);
    GtkWidget *modes = box_new(GTK_ORIENTATION_HORIZONTAL, 0, "linked");
    box_add(modes, command_button("color-rgb", "RGB", NULL), true);
    box_add(modes, command_button("color-height", "Height", NULL), true);
    box_add(modes, command_button("color-intensity", "Intensity", NULL), true);
    box_add(modes, command_button("color-class", "Class", NULL), true);
    box_add(section, modes, false);
    add_labelled(section, self->labels, "Field", field_chooser_new(self->model));
    self->scale_controls[0] = add_option(self, section, "colormap");
    self->scale_controls[1] = add_option(self, section, "range");
    return section;
}

// Returns the one for eye-dome lighting.
static GtkWidget *add_switches(scene_page *self, GtkWidget *section) {
    static const char *const NAMES[] = {"grid", "axes", "antialias", "edl"};
    GtkWidget *grid = g_object_new(GTK_TYPE_GRID, "row-spacing", 2, "column-spacing", 8, NULL), *last = NULL;
    for (int i = 0; i < (int)G_N_ELEMENTS(NAMES); i++) {
        last = option_control_new(self->model, stp_style_option(NAMES[i]));
        gtk_grid_attach(GTK_GRID(grid), last, i % 2, i / 2, 1, 1);
    }
    box_add(section, grid, false);
    return last;
}

static void update(void *user) {
    scene_page *self = user;
    bool has_scale = strcmp(self->model->color, "rgb") != 0 && strcmp(self->model->color, "class") != 0 &&
                     !viewer_plain_color(self->model);
    for (size_t i = 0; i < G_N_ELEMENTS(self->scale_controls); i++)
        gtk_widget_set_sensitive(self->scale_controls[i], has_scale);
    for (size_t i = 0; i < G_N_ELEMENTS(self->for_points); i++)
        gtk_widget_set_visible(self->for_points[i], viewer_has_layer_of(self->model, STP_LAYER_POINTS));
}

GtkWidget *scene_page_new(viewer *model) {
    GtkWidget *page = box_new(GTK_ORIENTATION_VERTICAL, 10, NULL);
    scene_page *self = widget_state(page, sizeof *self);
    self->model = model;
    self->labels = widget_keep(page, gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL));
    self->for_points[0] = add_color_section(self, page);
    const stp_option *filter = stp_style_option("where");
    self->for_points[1] = add_section(page, filter->label, NULL);
    box_add(self->for_points[1], filter_entry_new(model, filter), false);
    GtkWidget *display = add_section(page, "Display", NULL);
    self->for_points[2] = add_option(self, display, "point-size");
    add_option(self, display, "background");
    self->for_points[3] = add_switches(self, display);
    box_add(page, class_list_new(model), false);
    viewer_listen(model, CHANGED_SCENE | CHANGED_STYLE, update, self);
    return page;
}
