#include "window/light_page.h"

#include "window/actions.h"
#include "window/option_control.h"
#include "window/sun_sliders.h"
#include "window/widgets.h"

#include <string.h>

typedef struct {
    viewer *model;
    GtkSizeGroup *labels;
    GtkWidget *rows[MOST_STYLE_OPTIONS]; // for each of stp_style_options that has one here
} light_page;

static GtkWidget **row_of(light_page *self, const char *name) {
    return &self->rows[stp_style_option(name) - stp_style_options()];
}

static void add_option(light_page *self, GtkWidget *section, const char *name) {
    const stp_option *option = stp_style_option(name);
    GtkWidget *row = option_control_new(self->model, option);
    if (option->type == STP_OPTION_SWITCH)
        box_add(section, row, false);
    else
        row = add_labelled(section, self->labels, option->label, row);
    *row_of(self, name) = row;
}

// `names` have spaces between them.
static void add_options(light_page *self, GtkWidget *section, const char *names) {
    g_auto(GStrv) each = g_strsplit(names, " ", -1);
    for (char **name = each; *name; name++)
        add_option(self, section, *name);
}

// Grids take the place of the camera, and are for the command line.
static void fold_the_rest(light_page *self, GtkWidget *page) {
    GtkWidget *fold = gtk_expander_new("More"), *rest = box_new(GTK_ORIENTATION_VERTICAL, 4, NULL);
    self->labels = widget_keep(page, gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL));
    for (const stp_option *option = stp_style_options(); option->name; option++) {
        if (option->for_rays && !*row_of(self, option->name) && strcmp(option->name, "grids") != 0)
            add_option(self, rest, option->name);
    }
    gtk_widget_set_margin_top(rest, 4);
    gtk_container_add(GTK_CONTAINER(fold), rest);
    box_add(page, fold, false);
}

static void update(void *user) {
    light_page *self = user;
    bool has_image = self->model->chosen.style.tracing.sky_image[0];
    gtk_widget_set_sensitive(*row_of(self, "sky"), !has_image);
    gtk_widget_set_visible(*row_of(self, "sky-turn"), has_image);
    gtk_widget_set_visible(*row_of(self, "radius"), viewer_has_layer_of(self->model, STP_LAYER_POINTS));
}

GtkWidget *light_page_new(viewer *model) {
    GtkWidget *page = box_new(GTK_ORIENTATION_VERTICAL, 10, NULL), *heading = NULL;
    light_page *self = widget_state(page, sizeof *self);
    self->model = model;
    self->labels = widget_keep(page, gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL));
    GtkWidget *rays = box_new(GTK_ORIENTATION_VERTICAL, 4, NULL),
              *switches = box_new(GTK_ORIENTATION_HORIZONTAL, 16, NULL);
    box_add(page, rays, false);
    box_add(rays, switches, false);
    add_options(self, switches, "trace denoise");
    add_options(self, rays, "shade samples radius");
    GtkWidget *light = add_section(page, "Sky and sun", &heading);
    box_add(heading, sun_date_button_new(model), false);
    add_options(self, light, "sky sky-image sky-turn sun");
    add_sun_sliders(light, self->labels, model);
    GtkWidget *lens = add_section(page, "Lens", &heading);
    box_add(heading, as_small_button(command_button("focus-lens", "Focus on the pivot", NULL)), false);
    add_options(self, lens, "exposure aperture focus");
    fold_the_rest(self, page);
    viewer_listen(model, CHANGED_SCENE | CHANGED_STYLE, update, self);
    return page;
}
