#include "window/recent.h"

#include "window/address.h"
#include "window/opening.h"
#include "window/widgets.h"

enum { MOST_SHOWN = 8, MOST_CHARACTERS = 44 };
static const char APPLICATION[] = "stippel";

void recent_add(const char *path) {
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autofree char *uri = is_web_address(path) ? address_without_secrets(path) : g_file_get_uri(file);
    if (!uri)
        return;
    g_autofree char *type = g_content_type_guess(uri, NULL, 0, NULL);
    // GTK forgets an entry whose command it cannot fill in, and %f needs a local file.
    GtkRecentData data = {.mime_type = type,
                          .app_name = (char *)APPLICATION,
                          .app_exec = is_web_address(path) ? "stippel %u" : "stippel %f"};
    gtk_recent_manager_add_full(gtk_recent_manager_get_default(), uri, &data);
}

static gint64 last_opened(const void *item) {
    time_t when = 0;
    gtk_recent_info_get_application_info((GtkRecentInfo *)item, APPLICATION, NULL, NULL, &when);
    return when;
}

static int newest_first(const void *a, const void *b) {
    return (last_opened(a) < last_opened(b)) - (last_opened(a) > last_opened(b));
}

static void on_clicked(GtkWidget *button, viewer *model) {
    g_autofree char *path = g_strdup(g_object_get_data(G_OBJECT(button), "path"));
    GtkWidget *popover = gtk_widget_get_ancestor(button, GTK_TYPE_POPOVER);
    if (popover)
        gtk_widget_hide(popover);
    open_paths(model, (const char *[]){path, NULL});
}

// Nothing here looks at the file, which may lie on a drive that does not answer.
static GtkWidget *file_button(viewer *model, const char *path) {
    g_autofree char *name = short_name_of(path), *folder = g_path_get_dirname(path);
    g_autofree char *folder_name = g_filename_display_name(folder);
    GtkWidget *labels[] = {label_new(name, NULL), label_new(folder_name, "dim-label caption")};
    GtkWidget *button = gtk_button_new(), *lines = box_new(GTK_ORIENTATION_VERTICAL, 0, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
        g_object_set(labels[i], "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "max-width-chars", MOST_CHARACTERS,
                     NULL);
        box_add(lines, labels[i], false);
    }
    gtk_container_add(GTK_CONTAINER(button), lines);
    add_style_classes(button, "flat");
    set_accessible_name(button, name);
    g_object_set_data_full(G_OBJECT(button), "path", g_strdup(path), g_free);
    g_signal_connect(button, "clicked", G_CALLBACK(on_clicked), model);
    return button;
}

static void fill(GtkWidget *list) {
    if (!gtk_widget_get_mapped(list))
        return;
    remove_children(list);
    GList *items = gtk_recent_manager_get_items(gtk_recent_manager_get_default()), *own = NULL;
    for (GList *item = items; item; item = item->next) {
        if (gtk_recent_info_has_application(item->data, APPLICATION))
            own = g_list_prepend(own, item->data);
    }
    own = g_list_sort(own, newest_first);
    if (own)
        box_add(list, label_new("Recent", "heading recent-heading"), false);
    int shown = 0;
    for (GList *item = own; item && shown < MOST_SHOWN; item = item->next, shown++) {
        const char *uri = gtk_recent_info_get_uri(item->data);
        g_autofree char *path = is_web_address(uri) ? g_strdup(uri) : g_filename_from_uri(uri, NULL, NULL);
        if (path)
            box_add(list, file_button(g_object_get_data(G_OBJECT(list), "viewer"), path), false);
    }
    g_list_free(own);
    g_list_free_full(items, (GDestroyNotify)gtk_recent_info_unref);
    gtk_widget_show_all(list);
}

GtkWidget *recent_list_new(viewer *model) {
    GtkWidget *list = box_new(GTK_ORIENTATION_VERTICAL, 0, NULL);
    g_object_set_data(G_OBJECT(list), "viewer", model);
    g_signal_connect_after(list, "map", G_CALLBACK(fill), NULL);
    g_signal_connect_object(gtk_recent_manager_get_default(), "changed", G_CALLBACK(fill), list,
                            G_CONNECT_SWAPPED);
    return list;
}
