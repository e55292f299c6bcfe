#include "window/layer_page.h"

#include "window/actions.h"
#include "window/camera_controls.h"
#include "window/editing.h"
#include "window/matrix_panel.h"
#include "window/option_control.h"
#include "window/pose_editor.h"
#include "window/value_entry.h"
#include "window/volume_controls.h"
#include "window/widgets.h"

#include <string.h>

typedef struct {
    viewer *model;
    stp_layer_id shown;
    GtkWidget *name, *material, *place, *look;
    GtkWidget *rows[MOST_STYLE_OPTIONS]; // for each of stp_layer_options; NULL where a volume has its own
} layer_page;

static bool is_of_use_to_rays(const viewer *model, const char *name) {
    const char *material = model->layer_style.material;
    if (!model->chosen.style.trace || model->layer_style.wireframe ||
        (model->volume && model->look.mode != STP_VOLUME_SURFACE && model->look.mode != STP_VOLUME_COMPOSITE))
        return false;
    bool glass = strcmp(material, "glass") == 0;
    if (strcmp(name, "roughness") == 0)
        return glass || strcmp(material, "metal") == 0;
    if (strcmp(name, "glow") == 0)
        return strcmp(material, "emitting") == 0;
    return glass || strcmp(name, "refraction") != 0;
}

static bool is_of_use(const viewer *model, const stp_layer_info *layer, const stp_option *option) {
    if (!(option->kinds >> layer->kind & 1))
        return false;
    if (option->for_rays)
        return is_of_use_to_rays(model, option->name);
    if (strcmp(option->name, "spin-speed") == 0)
        return strcmp(model->layer_style.spin, "none") != 0;
    const stp_volume_mode mode = model->look.mode;
    if (model->volume && strcmp(option->name, "shading") == 0)
        return mode == STP_VOLUME_SURFACE || mode == STP_VOLUME_COMPOSITE;
    if (strcmp(option->name, "ray-step") == 0)
        return mode != STP_VOLUME_SLICES;
    // A shape stands upright and has heights.
    return !layer->shape || (strcmp(option->name, "up") != 0 && strcmp(option->name, "drape") != 0);
}

static void update(void *user) {
    layer_page *self = user;
    const stp_layer_info *layer = viewer_selected(self->model);
    if (!layer)
        return;
    (self->shown == layer->id ? value_entry_update : value_entry_reset)(self->name, layer->name);
    self->shown = layer->id;
    for (size_t i = 0; stp_layer_options()[i].name; i++) {
        if (self->rows[i])
            gtk_widget_set_visible(self->rows[i], is_of_use(self->model, layer, &stp_layer_options()[i]));
    }
    gtk_widget_set_visible(self->material,
                           is_of_use(self->model, layer, stp_option_find(stp_layer_options(), "material")));
    gtk_widget_set_visible(self->place, layer->kind != STP_LAYER_MISSING);
    gtk_widget_set_visible(self->look, layer->kind != STP_LAYER_MISSING);
}

static void on_named(void *user, GtkWidget *entry, const char *text) {
    (void)entry;
    edit_name(((layer_page *)user)->model, text);
}

static GtkWidget *add_place_section(GtkWidget *page, steering *camera) {
    GtkWidget *heading = NULL, *section = add_section(page, "Placement", &heading);
    box_add(heading, as_small_button(command_button("reset-pose", "Reset", NULL)), false);
    add_pair(section, command_button("zoom-to-layer", "Zoom to layer", NULL),
             command_button("bring-here", "Bring here", NULL));
    GtkWidget *tools = box_new(GTK_ORIENTATION_HORIZONTAL, 0, "linked");
    gtk_box_set_homogeneous(GTK_BOX(tools), TRUE);
    box_add(tools, command_button("move", "Move", NULL), true);
    box_add(tools, command_button("rotate", "Rotate", NULL), true);
    box_add(tools, command_button("scale", "Scale", NULL), true);
    box_add(section, tools, false);
    box_add(section, pose_editor_new(camera), false);
    box_add(section, matrix_panel_new(camera->model, MATRIX_OF_LAYER), false);
    return section;
}

// Switches that follow each other share a row.
static void add_options(layer_page *self, GtkSizeGroup *labels) {
    GtkWidget *switches = NULL;
    for (size_t i = 0; stp_layer_options()[i].name; i++) {
        const stp_option *option = &stp_layer_options()[i];
        if (option->kinds == 1U << STP_LAYER_VOLUME && strcmp(option->name, "ray-step") != 0)
            continue;
        GtkWidget *control = option_control_new(self->model, option);
        if (option->type != STP_OPTION_SWITCH) {
            self->rows[i] =
                add_labelled(option->for_rays ? self->material : self->look, labels, option->label, control);
            switches = NULL;
            continue;
        }
        if (!switches) {
            switches = box_new(GTK_ORIENTATION_HORIZONTAL, 10, NULL);
            g_object_bind_property(control, "visible", add_labelled(self->look, labels, "", switches),
                                   "visible", G_BINDING_DEFAULT);
        }
        box_add(switches, self->rows[i] = control, false);
    }
}

GtkWidget *layer_page_new(steering *camera) {
    GtkWidget *page = box_new(GTK_ORIENTATION_VERTICAL, 10, NULL);
    layer_page *self = widget_state(page, sizeof *self);
    GtkSizeGroup *labels = widget_keep(page, gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL));
    self->model = camera->model;
    self->name = value_entry_new("Name", on_named, self);
    g_object_set_data(G_OBJECT(page), "name-entry", self->name);
    add_labelled(page, labels, "Name", self->name);
    box_add(page, volume_controls_new(self->model, labels), false);
    box_add(page, camera_controls_new(self->model, labels), false);
    self->material = box_new(GTK_ORIENTATION_VERTICAL, 4, NULL);
    box_add(page, self->material, false);
    self->place = add_place_section(page, camera);
    self->look = add_section(page, "Style", NULL);
    add_options(self, labels);
    viewer_listen(self->model, CHANGED_SCENE | CHANGED_SELECTION | CHANGED_STYLE, update, self);
    return page;
}

void layer_page_rename(GtkWidget *page) {
    gtk_widget_grab_focus(g_object_get_data(G_OBJECT(page), "name-entry"));
}
