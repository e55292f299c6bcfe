#include "window/actions.h"

#include "window/commands.h"
#include "window/widgets.h"

#include <string.h>

static const command *find_command(const char *name) {
    const command *found = commands();
    while (found->name && strcmp(found->name, name) != 0)
        found++;
    g_assert(found->name);
    return found;
}

static void update_actions(void *user) {
    window *owner = user;
    for (const command *each = commands(); each->name; each++) {
        GSimpleAction *action =
            G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(owner->toplevel), each->name));
        g_simple_action_set_enabled(action, !each->enabled || each->enabled(owner, each));
        if (each->checked)
            g_simple_action_set_state(action, g_variant_new_boolean(each->checked(owner, each)));
    }
}

static void on_activate(GSimpleAction *action, GVariant *parameter, window *owner) {
    (void)parameter;
    const command *chosen = find_command(g_action_get_name(G_ACTION(action)));
    stop_typing(owner->view->widget);
    // A toggle button has flipped by itself. Going along with that first lets the update flip it back.
    if (chosen->checked)
        g_simple_action_set_state(action, g_variant_new_boolean(!chosen->checked(owner, chosen)));
    chosen->run(owner, chosen);
    update_actions(owner);
}

void actions_install(window *owner) {
    for (const command *each = commands(); each->name; each++) {
        g_autoptr(GSimpleAction) action =
            each->checked ? g_simple_action_new_stateful(each->name, NULL, g_variant_new_boolean(FALSE))
                          : g_simple_action_new(each->name, NULL);
        g_signal_connect(action, "activate", G_CALLBACK(on_activate), owner);
        g_action_map_add_action(G_ACTION_MAP(owner->toplevel), G_ACTION(action));
        g_autofree char *detailed = g_strconcat("win.", each->name, NULL);
        g_auto(GStrv) keys = g_strsplit(each->keys ? each->keys : "", " ", -1);
        gtk_application_set_accels_for_action(gtk_window_get_application(owner->toplevel), detailed,
                                              (const char *const *)keys);
    }
    viewer_listen(owner->model,
                  CHANGED_SCENE | CHANGED_STYLE | CHANGED_TASKS | CHANGED_SELECTION | CHANGED_DOCUMENT,
                  update_actions, owner);
}

static char *tooltip_of(const command *described) {
    g_autofree char *key = command_usual_key(described);
    return key ? g_strdup_printf("%s (%s)", described->label, key) : g_strdup(described->label);
}

GtkWidget *command_button(const char *name, const char *text, const char *icon) {
    const command *described = find_command(name);
    GtkWidget *button = described->checked ? gtk_toggle_button_new() : gtk_button_new();
    if (text) {
        gtk_button_set_label(GTK_BUTTON(button), text);
    } else {
        gtk_button_set_image(GTK_BUTTON(button), gtk_image_new_from_icon_name(icon, GTK_ICON_SIZE_BUTTON));
        set_accessible_name(button, described->label);
    }
    g_autofree char *action = g_strconcat("win.", name, NULL), *tooltip = tooltip_of(described);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(button), action);
    if (g_strcmp0(tooltip, text) != 0)
        gtk_widget_set_tooltip_text(button, tooltip);
    gtk_widget_set_focus_on_click(button, FALSE);
    return button;
}
