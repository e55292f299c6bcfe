#include "window/welcome.h"

#include "window/actions.h"
#include "window/recent.h"
#include "window/widgets.h"

static GtkWidget *centred(GtkWidget *widget) {
    gtk_widget_set_halign(widget, GTK_ALIGN_CENTER);
    return widget;
}

GtkWidget *welcome_new(viewer *model) {
    GtkWidget *buttons = box_new(GTK_ORIENTATION_HORIZONTAL, 8, NULL);
    GtkWidget *open = command_button("open", "Open files…", NULL);
    add_style_classes(open, "suggested-action");
    box_add(buttons, open, true);
    box_add(buttons, command_button("open-folder", "Open a folder…", NULL), true);
    box_add(buttons, command_button("open-url", "Open URL…", NULL), true);
    box_add(buttons, command_button("demo-town", "Try the demo", NULL), true);
    box_add(buttons, command_button("demo-shapes", "Try the shapes", NULL), true);
    box_add(buttons, command_button("demo-phantom", "Try a CT scan", NULL), true);
    gtk_box_set_homogeneous(GTK_BOX(buttons), TRUE);

    GtkWidget *column = centred(box_new(GTK_ORIENTATION_VERTICAL, 14, NULL));
    gtk_widget_set_valign(column, GTK_ALIGN_CENTER);
    gtk_container_set_border_width(GTK_CONTAINER(column), 18);
    box_add(column, centred(label_new("Open a scan", "title-large")), false);
    box_add(column,
            centred(label_new(
                "Drop point clouds, meshes, volumes, GeoJSON, a scene, a folder or a link on this window",
                "dim-label")),
            false);
    box_add(column, buttons, false);
    box_add(column, recent_list_new(model), false);
    return scrolled_new(column, GTK_POLICY_AUTOMATIC, GTK_POLICY_AUTOMATIC);
}
