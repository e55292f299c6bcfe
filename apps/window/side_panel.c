#include "window/side_panel.h"

#include "window/layer_list.h"
#include "window/layer_page.h"
#include "window/light_page.h"
#include "window/scene_page.h"
#include "window/views_page.h"
#include "window/widgets.h"

enum { WIDTH = 300 };

typedef struct {
    viewer *model;
    GtkStack *pages;
    const char *suited_page;
} side_panel;

static void show_layer(void *user) {
    gtk_stack_set_visible_child_name(((side_panel *)user)->pages, "layer");
}

// On the Run page, selecting a layer says what to run on.
static void follow_selection(void *user) {
    if (g_strcmp0(gtk_stack_get_visible_child_name(((side_panel *)user)->pages), "run") != 0)
        show_layer(user);
}

// Most of what there is to set about points is the scene's, and about a mesh its own.
static void suit_data(void *user) {
    side_panel *self = user;
    const char *page = viewer_has_layer_of(self->model, STP_LAYER_POINTS) || self->model->layers->len == 0
                           ? "scene"
                           : "layer";
    if (g_strcmp0(page, self->suited_page) != 0)
        gtk_stack_set_visible_child_name(self->pages, page);
    self->suited_page = page;
}

static GtkWidget *page_switcher(GtkStack *pages) {
    GtkWidget *switcher = g_object_new(GTK_TYPE_STACK_SWITCHER, "stack", pages, "homogeneous", TRUE, NULL);
    add_style_classes(switcher, "tabs");
    return switcher;
}

GtkWidget *side_panel_new(steering *camera, GtkWidget *run_page) {
    GtkWidget *panel = box_new(GTK_ORIENTATION_HORIZONTAL, 0, NULL);
    side_panel *self = widget_state(panel, sizeof *self);
    g_object_set_data(G_OBJECT(panel), "panel", self);
    self->model = camera->model;
    self->pages = g_object_new(GTK_TYPE_STACK, "vhomogeneous", FALSE, NULL);
    gtk_stack_add_titled(self->pages, scene_page_new(self->model), "scene", "Scene");
    gtk_stack_add_titled(self->pages, layer_page_new(camera), "layer", "Layer");
    gtk_stack_add_titled(self->pages, light_page_new(self->model), "light", "Light");
    gtk_stack_add_titled(self->pages, views_page_new(camera), "views", "Views");
    gtk_stack_add_titled(self->pages, run_page, "run", "Run");
    viewer_listen(self->model, CHANGED_SCENE, suit_data, self);
    viewer_listen(self->model, CHANGED_SELECTION, follow_selection, self);

    GtkWidget *column = box_new(GTK_ORIENTATION_VERTICAL, 8, "side-panel");
    box_add(add_section(column, "Layers", NULL), layer_list_new(self->model), false);
    box_add(column, page_switcher(self->pages), false);
    box_add(column, GTK_WIDGET(self->pages), false);
    // A fixed width, so that no name of a layer or a field resizes the view.
    GtkWidget *scrolled = scrolled_new(column, GTK_POLICY_NEVER, GTK_POLICY_AUTOMATIC);
    gtk_widget_set_size_request(scrolled, WIDTH, -1);
    box_add(panel, scrolled, false);
    box_add(panel, gtk_separator_new(GTK_ORIENTATION_VERTICAL), false);
    gtk_widget_set_hexpand(panel, FALSE);
    return panel;
}

void side_panel_show_page(GtkWidget *panel, const char *name) {
    side_panel *self = g_object_get_data(G_OBJECT(panel), "panel");
    gtk_stack_set_visible_child_name(self->pages, name);
}

void side_panel_rename_layer(GtkWidget *panel) {
    side_panel *self = g_object_get_data(G_OBJECT(panel), "panel");
    gtk_widget_show(panel);
    show_layer(self);
    layer_page_rename(gtk_stack_get_visible_child(self->pages));
}
