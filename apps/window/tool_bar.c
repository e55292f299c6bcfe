#include "window/tool_bar.h"

#include "window/actions.h"
#include "window/commands.h"
#include "window/recent.h"
#include "window/widgets.h"

#include <string.h>

// Returns the column for its items.
static GtkWidget *add_menu(GtkWidget *row, const char *text, const char *name, const char *tooltip) {
    GtkWidget *button = gtk_menu_button_new(), *popover = gtk_popover_new(button);
    GtkWidget *column = box_new(GTK_ORIENTATION_VERTICAL, 0, NULL);
    if (text) {
        gtk_button_set_label(GTK_BUTTON(button), text);
        g_object_set(button, "image", gtk_image_new_from_icon_name("pan-down-symbolic", GTK_ICON_SIZE_BUTTON),
                     "image-position", GTK_POS_RIGHT, "always-show-image", TRUE, NULL);
    }
    gtk_container_set_border_width(GTK_CONTAINER(column), 6);
    gtk_container_add(GTK_CONTAINER(popover), column);
    gtk_widget_show(column);
    gtk_menu_button_set_popover(GTK_MENU_BUTTON(button), popover);
    gtk_widget_set_focus_on_click(button, FALSE);
    gtk_widget_set_tooltip_text(button, tooltip);
    // The tooltip would cover the first item.
    g_object_bind_property(button, "active", button, "has-tooltip", G_BINDING_INVERT_BOOLEAN);
    set_accessible_name(button, name);
    box_add(row, button, false);
    return column;
}

static void add_item(GtkWidget *menu, const char *name, const char *text) {
    GtkWidget *item = command_button(name, text, NULL);
    add_style_classes(item, "flat menu-item");
    gtk_label_set_xalign(GTK_LABEL(gtk_bin_get_child(GTK_BIN(item))), 0);
    g_signal_connect_swapped(item, "clicked", G_CALLBACK(gtk_widget_hide), gtk_widget_get_parent(menu));
    box_add(menu, item, false);
    gtk_widget_show(item);
}

static GtkWidget *ways_to_open(viewer *model) {
    GtkWidget *row = box_new(GTK_ORIENTATION_HORIZONTAL, 0, "linked"), *recent = recent_list_new(model);
    box_add(row, command_button("open", "Open…", NULL), false);
    GtkWidget *menu = add_menu(row, NULL, "Recent files", "Recent files and folders");
    add_item(menu, "open-folder", "Open a folder…");
    add_item(menu, "open-url", "Open URL…");
    add_item(menu, "demo-town", "Open the town demo");
    add_item(menu, "demo-shapes", "Open the shapes demo");
    add_item(menu, "demo-phantom", "Open the CT demo");
    add_item(menu, "demo-spheres", "Open the path tracing demo");
    add_item(menu, "demo-rays", "Open the camera rays demo");
    box_add(menu, recent, false);
    gtk_widget_show(recent);
    return row;
}

static void add_save_menu(GtkWidget *bar) {
    GtkWidget *menu = add_menu(bar, "Save", "Save menu", "Save the scene or a picture");
    add_item(menu, "save-scene", "Save scene");
    add_item(menu, "save-scene-as", "Save scene as…");
    add_item(menu, "save-picture", "Save picture…");
    add_item(menu, "copy-command", "Copy render command");
}

static void add_shape_menu(GtkWidget *bar) {
    GtkWidget *menu = add_menu(bar, "Add", "Add menu", "Add a shape, a label or a camera");
    for (const command *each = commands(); each->name; each++) {
        if (strcmp(each->group, "Add") == 0)
            add_item(menu, each->name, each->label);
    }
}

static GtkWidget *standard_views(void) {
    GtkWidget *row = box_new(GTK_ORIENTATION_HORIZONTAL, 0, "linked");
    for (stp_view side = 0; side < STP_VIEW_COUNT; side++) {
        g_autofree char *name = g_strconcat("view-", stp_view_name(side), NULL);
        g_autofree char *text = capitalized(stp_view_name(side));
        box_add(row, command_button(name, text, NULL), false);
    }
    return row;
}

static GtkWidget *ways_to_trace(void) {
    GtkWidget *row = box_new(GTK_ORIENTATION_HORIZONTAL, 0, "linked");
    box_add(row, command_button("trace", "Trace", NULL), false);
    GtkWidget *menu = add_menu(row, NULL, "Trace menu", "Path tracing and its light");
    add_item(menu, "trace", "Path tracing");
    add_item(menu, "focus-lens", "Focus on the pivot");
    add_item(menu, "light-page", "Sky, sun and lens…");
    return row;
}

GtkWidget *tool_bar_new(viewer *model) {
    GtkWidget *camera = box_new(GTK_ORIENTATION_HORIZONTAL, 6, NULL);
    box_add(camera, command_button("fit", "Fit", NULL), false);
    box_add(camera, standard_views(), false);
    box_add(camera, command_button("orthographic", "Orthographic", NULL), false);
    box_add(camera, command_button("fly", "Fly", NULL), false);
    box_add(camera, ways_to_trace(), false);
    gtk_widget_set_halign(camera, GTK_ALIGN_CENTER);

    GtkWidget *bar = box_new(GTK_ORIENTATION_HORIZONTAL, 6, "tool-bar");
    box_add(bar, ways_to_open(model), false);
    add_save_menu(bar);
    add_shape_menu(bar);
    box_add(bar, camera, true);
    box_add(bar, command_button("side-panel", NULL, "sidebar-show-symbolic"), false);
    box_add(bar, command_button("shortcuts", NULL, "input-keyboard-symbolic"), false);
    // In a narrow window it scrolls sideways.
    return scrolled_new(bar, GTK_POLICY_EXTERNAL, GTK_POLICY_NEVER);
}
