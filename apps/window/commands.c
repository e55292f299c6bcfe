#include "window/commands.h"

#include "window/file_dialogs.h"
#include "window/opening.h"
#include "window/shortcuts.h"
#include "window/task.h"
#include "window/url_dialog.h"

#include <math.h>
#include <string.h>

static void open_files(window *owner, const command *self) {
    (void)self;
    ask_to_open(owner, GTK_FILE_CHOOSER_ACTION_OPEN);
}

static void open_folder(window *owner, const command *self) {
    (void)self;
    ask_to_open(owner, GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER);
}

static void open_url(window *owner, const command *self) {
    (void)self;
    ask_for_url(owner);
}

static void open_first_demo(window *owner, const command *self) {
    (void)self;
    open_demo(owner->model, stp_demo_names()[0]);
}

static void save(window *owner, const command *self) {
    (void)self;
    ask_to_save_picture(owner);
}

static bool has_points(const window *owner, const command *self) {
    (void)self;
    return owner->model->summary.has_points;
}

static void cancel(window *owner, const command *self) {
    (void)self;
    tasks_cancel(owner->model);
    viewer_pause_loading(owner->model, true);
}

static bool is_busy(const window *owner, const command *self) {
    (void)self;
    return viewer_is_busy(owner->model);
}

static void resume(window *owner, const command *self) {
    (void)self;
    viewer_pause_loading(owner->model, false);
}

static bool is_paused(const window *owner, const command *self) {
    (void)self;
    return viewer_is_paused(owner->model);
}

static void quit(window *owner, const command *self) {
    (void)self;
    gtk_window_close(owner->toplevel);
}

static void fit(window *owner, const command *self) {
    (void)self;
    steering_fit(owner->camera);
}

static void go_home(window *owner, const command *self) {
    (void)self;
    steering_home(owner->camera);
}

static void show_side(window *owner, const command *self) {
    steering_show_side(owner->camera, (stp_view)self->number);
}

static void switch_projection(window *owner, const command *self) {
    (void)self;
    steering_set_orthographic(owner->camera, !owner->model->camera.orthographic);
}

static bool is_orthographic(const window *owner, const command *self) {
    (void)self;
    return owner->model->camera.orthographic;
}

static void fly(window *owner, const command *self) {
    (void)self;
    flight_set(owner->flying, !flight_is_on(owner->flying));
}

static const char *color_of(const command *self) {
    return self->name + strlen("color-");
}

static void set_color(window *owner, const command *self) {
    viewer_set_color(owner->model, color_of(self));
}

static bool uses_color(const window *owner, const command *self) {
    return owner->model->summary.has_points && strcmp(owner->model->color, color_of(self)) == 0;
}

static bool has_rgb(const window *owner, const command *self) {
    (void)self;
    return owner->model->summary.has_rgb;
}

static bool has_intensity(const window *owner, const command *self) {
    (void)self;
    return owner->model->summary.has_intensity;
}

static bool has_classes(const window *owner, const command *self) {
    (void)self;
    return owner->model->summary.has_classes;
}

static void step_point_size(window *owner, const command *self) {
    const stp_option *option = stp_style_option("point-size");
    double size = round(owner->model->chosen.style.point_size) + self->number;
    viewer_set_style_number(owner->model, option->name, CLAMP(size, option->min, option->max));
}

static void adapt_point_size(window *owner, const command *self) {
    (void)self;
    viewer_set_style(owner->model, "point-size", "auto");
}

static void switch_lighting(window *owner, const command *self) {
    (void)self;
    viewer_set_style(owner->model, "edl", owner->model->chosen.style.edl ? "false" : "true");
}

static void switch_background(window *owner, const command *self) {
    (void)self;
    bool is_white = owner->model->chosen.style.background == UINT32_MAX;
    viewer_set_style(owner->model, "background", is_white ? "black" : "white");
}

static bool shows_side_panel(const window *owner, const command *self) {
    (void)self;
    return gtk_widget_get_visible(owner->side_panel);
}

static void switch_side_panel(window *owner, const command *self) {
    gtk_widget_set_visible(owner->side_panel, !shows_side_panel(owner, self));
}

static void switch_full_screen(window *owner, const command *self) {
    (void)self;
    if (gdk_window_get_state(gtk_widget_get_window(GTK_WIDGET(owner->toplevel))) &
        GDK_WINDOW_STATE_FULLSCREEN)
        gtk_window_unfullscreen(owner->toplevel);
    else
        gtk_window_fullscreen(owner->toplevel);
}

static void show_keys(window *owner, const command *self) {
    (void)self;
    shortcuts_show(owner);
}

static const command COMMANDS[] = {
    {"view-top", "Views", "From the top", "1 KP_1", show_side, has_points, NULL, STP_VIEW_TOP},
    {"view-bottom", "Views", "From the bottom", "2 KP_2", show_side, has_points, NULL, STP_VIEW_BOTTOM},
    {"view-front", "Views", "From the front", "3 KP_3", show_side, has_points, NULL, STP_VIEW_FRONT},
    {"view-back", "Views", "From the back", "4 KP_4", show_side, has_points, NULL, STP_VIEW_BACK},
    {"view-left", "Views", "From the left", "5 KP_5", show_side, has_points, NULL, STP_VIEW_LEFT},
    {"view-right", "Views", "From the right", "6 KP_6", show_side, has_points, NULL, STP_VIEW_RIGHT},
    {"view-iso", "Views", "From a corner", "7 KP_7", show_side, has_points, NULL, STP_VIEW_ISO},
    {"fit", "Views", "Fit everything in", "f", fit, has_points, NULL, 0},
    {"home", "Views", "Back to the first view", "Home", go_home, has_points, NULL, 0},
    {"orthographic", "Views", "Orthographic or perspective", "o", switch_projection, has_points,
     is_orthographic, 0},
    {"fly", "Views", "Fly with the mouse (Tab)", NULL, fly, has_points, NULL, 0},

    {"color-rgb", "Appearance", "Colour by RGB", "r", set_color, has_rgb, uses_color, 0},
    {"color-height", "Appearance", "Colour by height", "h", set_color, has_points, uses_color, 0},
    {"color-intensity", "Appearance", "Colour by intensity", "i", set_color, has_intensity, uses_color, 0},
    {"color-class", "Appearance", "Colour by class", "c", set_color, has_classes, uses_color, 0},
    {"larger", "Appearance", "Larger points", "plus equal KP_Add", step_point_size, has_points, NULL, 1},
    {"smaller", "Appearance", "Smaller points", "minus KP_Subtract", step_point_size, has_points, NULL, -1},
    {"adapt-size", "Appearance", "Automatic point size", "0 KP_0", adapt_point_size, has_points, NULL, 0},
    {"lighting", "Appearance", "Lighting on or off", "l", switch_lighting, has_points, NULL, 0},
    {"background", "Appearance", "Black or white background", "b", switch_background, has_points, NULL, 0},

    {"open", "Files", "Open files", "<Primary>o", open_files, NULL, NULL, 0},
    {"open-folder", "Files", "Open a folder as one layer", "<Primary><Shift>o", open_folder, NULL, NULL, 0},
    {"open-url", "Files", "Open a URL", "<Primary>l", open_url, NULL, NULL, 0},
    {"demo", "Files", "Open a generated survey", NULL, open_first_demo, NULL, NULL, 0},
    {"save-picture", "Files", "Save picture", "<Primary>p", save, has_points, NULL, 0},
    {"cancel", "Files", "Cancel loading", "Escape", cancel, is_busy, NULL, 0},
    {"resume", "Files", "Resume loading", "F5", resume, is_paused, NULL, 0},

    {"side-panel", "Window", "Side panel", "F9", switch_side_panel, NULL, shows_side_panel, 0},
    {"full-screen", "Window", "Full screen", "F11", switch_full_screen, NULL, NULL, 0},
    {"shortcuts", "Window", "Shortcuts", "F1 question <Primary>question", show_keys, NULL, NULL, 0},
    {"quit", "Window", "Quit", "<Primary>q <Primary>w", quit, NULL, NULL, 0},
    {0},
};

const command *commands(void) {
    return COMMANDS;
}

char *command_usual_key(const command *self) {
    if (!self->keys)
        return NULL;
    g_autofree char *first = g_strndup(self->keys, strcspn(self->keys, " "));
    guint key = 0;
    GdkModifierType modifiers = 0;
    gtk_accelerator_parse(first, &key, &modifiers);
    return gtk_accelerator_get_label(key, modifiers);
}
