#include "window/tool_bar.h"

#include "window/actions.h"
#include "window/recent.h"
#include "window/widgets.h"

static GtkWidget *more_ways_to_open(viewer *model) {
    GtkWidget *button = gtk_menu_button_new(), *popover = gtk_popover_new(button);
    GtkWidget *column = box_new(GTK_ORIENTATION_VERTICAL, 0, NULL);
    GtkWidget *items[] = {command_button("open-folder", "Open a folder…", NULL),
                          command_button("open-url", "Open URL…", NULL),
                          command_button("demo", "Open the demo", NULL)};
    for (size_t i = 0; i < G_N_ELEMENTS(items); i++) {
        add_style_classes(items[i], "flat menu-item");
        gtk_label_set_xalign(GTK_LABEL(gtk_bin_get_child(GTK_BIN(items[i]))), 0);
        g_signal_connect_swapped(items[i], "clicked", G_CALLBACK(gtk_widget_hide), popover);
        box_add(column, items[i], false);
    }
    box_add(column, recent_list_new(model), false);
    gtk_container_set_border_width(GTK_CONTAINER(column), 6);
    gtk_container_add(GTK_CONTAINER(popover), column);
    gtk_widget_show_all(column);
    gtk_menu_button_set_popover(GTK_MENU_BUTTON(button), popover);
    gtk_widget_set_focus_on_click(button, FALSE);
    gtk_widget_set_tooltip_text(button, "Recent files and folders");
    // The tooltip would cover the first item.
    g_object_bind_property(button, "active", button, "has-tooltip", G_BINDING_INVERT_BOOLEAN);
    set_accessible_name(button, "Recent files");
    return button;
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

GtkWidget *tool_bar_new(viewer *model) {
    GtkWidget *open = box_new(GTK_ORIENTATION_HORIZONTAL, 0, "linked");
    box_add(open, command_button("open", "Open…", NULL), false);
    box_add(open, more_ways_to_open(model), false);

    GtkWidget *camera = box_new(GTK_ORIENTATION_HORIZONTAL, 6, NULL);
    box_add(camera, command_button("fit", "Fit", NULL), false);
    box_add(camera, standard_views(), false);
    box_add(camera, command_button("orthographic", "Orthographic", NULL), false);
    box_add(camera, command_button("fly", "Fly", NULL), false);
    gtk_widget_set_halign(camera, GTK_ALIGN_CENTER);

    GtkWidget *bar = box_new(GTK_ORIENTATION_HORIZONTAL, 6, "tool-bar");
    box_add(bar, open, false);
    box_add(bar, command_button("save-picture", "Save picture…", NULL), false);
    box_add(bar, camera, true);
    box_add(bar, command_button("side-panel", NULL, "sidebar-show-symbolic"), false);
    box_add(bar, command_button("shortcuts", NULL, "input-keyboard-symbolic"), false);
    // In a narrow window it scrolls sideways.
    return scrolled_new(bar, GTK_POLICY_EXTERNAL, GTK_POLICY_NEVER);
}
