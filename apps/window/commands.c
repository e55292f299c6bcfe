#include "window/commands.h"

#include "window/camera_layer.h"
#include "window/editing.h"
#include "window/file_dialogs.h"
#include "window/focus.h"
#include "window/history.h"
#include "window/lens.h"
#include "window/matrix_panel.h"
#include "window/new_shape.h"
#include "window/opening.h"
#include "window/render_command.h"
#include "window/shortcuts.h"
#include "window/side_panel.h"
#include "window/style_editing.h"
#include "window/task.h"
#include "window/url_dialog.h"
#include "window/viewpoints.h"
#include "window/volume_editing.h"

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

static void open_demo(window *owner, const command *self) {
    open_demo_and_paths(owner->model, self->name + strlen("demo-"), (const char *[]){NULL}, NULL);
}

static void save_scene(window *owner, const command *self) {
    (void)self;
    save_scene_or_ask(owner);
}

static void save_scene_as(window *owner, const command *self) {
    (void)self;
    ask_to_save_scene(owner);
}

static void copy_command(window *owner, const command *self) {
    (void)self;
    copy_render_command(owner->view);
}

static bool has_layers(const window *owner, const command *self) {
    (void)self;
    return owner->model->layers->len > 0;
}

static bool has_content(const window *owner, const command *self) {
    (void)self;
    return owner->model->summary.has_content;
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
    scene_saver_cancel(owner->saver);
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
    viewer_reset_crosshair(owner->model);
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

static void switch_trackball(window *owner, const command *self) {
    (void)self;
    steering_set_trackball(owner->camera, !owner->model->trackball);
}

static bool uses_trackball(const window *owner, const command *self) {
    (void)self;
    return owner->model->trackball;
}

static void switch_auto_rotation(window *owner, const command *self) {
    (void)self;
    owner->model->auto_rotate = !owner->model->auto_rotate;
    viewer_announce(owner->model, CHANGED_STYLE);
}

static bool auto_rotates(const window *owner, const command *self) {
    (void)self;
    return owner->model->auto_rotate;
}

static void add_viewpoint(window *owner, const command *self) {
    (void)self;
    viewpoints_add_present(owner->model);
    side_panel_show_page(owner->side_panel, "views");
}

static void play(window *owner, const command *self) {
    (void)self;
    flight_set(owner->flying, false);
    tour_start(owner->touring);
}

static bool has_route(const window *owner, const command *self) {
    return has_content(owner, self) && owner->model->viewpoints->len > 1;
}

static void copy_matrix(window *owner, const command *self) {
    matrix_copy(owner->model, (matrix_kind)self->number);
}

static void add_shape(window *owner, const command *self) {
    add_shape_in_view(owner->camera, (stp_shape_kind)self->number);
}

static void add_camera(window *owner, const command *self) {
    (void)self;
    camera_layer_add(owner->camera);
}

static void look_through(window *owner, const command *self) {
    (void)self;
    camera_layer_look_through(owner->camera);
}

static bool has_selected_camera(const window *owner, const command *self) {
    return has_layers(owner, self) && layer_is_camera(viewer_selected(owner->model));
}

static bool uses_tool(const window *owner, const command *self) {
    return owner->model->tool == (drag_tool)self->number;
}

static void switch_tool(window *owner, const command *self) {
    viewer_set_tool(owner->model, uses_tool(owner, self) ? TOOL_ORBIT : (drag_tool)self->number);
}

static bool can_pose(const window *owner, const command *self) {
    (void)self;
    return can_pose_layer(owner->model);
}

static void reset_pose(window *owner, const command *self) {
    (void)self;
    edit_reset_pose(owner->model);
}

static void zoom_to_layer(window *owner, const command *self) {
    (void)self;
    steering_fit_layer(owner->camera, owner->model->selected);
}

static void bring_to(steering *camera, const double place[3], int layer) {
    steering_stay(camera);
    edit_stand_on(camera->model, (stp_layer_id)layer, place);
}

static void bring_here(window *owner, const command *self) {
    (void)self;
    find_focus(owner->camera, bring_to, (int)owner->model->selected);
}

static void undo(window *owner, const command *self) {
    (void)self;
    history_undo(owner->model);
}

static bool can_undo(const window *owner, const command *self) {
    (void)self;
    return history_can_undo(owner->model);
}

static void redo(window *owner, const command *self) {
    (void)self;
    history_redo(owner->model);
}

static bool can_redo(const window *owner, const command *self) {
    (void)self;
    return history_can_redo(owner->model);
}

static void rename_layer(window *owner, const command *self) {
    (void)self;
    side_panel_rename_layer(owner->side_panel);
}

static void set_volume_mode(window *owner, const command *self) {
    edit_volume_mode(owner->model, (stp_volume_mode)self->number);
}

// A label map shows as surfaces or as slices.
static bool has_volume_mode(const window *owner, const command *self) {
    return owner->model->volume && (!owner->model->look.labels || self->number == STP_VOLUME_SURFACE ||
                                    self->number == STP_VOLUME_SLICES);
}

static bool uses_volume_mode(const window *owner, const command *self) {
    return owner->model->volume && owner->model->look.mode == (stp_volume_mode)self->number;
}

static const char *color_of(const command *self) {
    return self->name + strlen("color-");
}

static void set_color(window *owner, const command *self) {
    edit_color(owner->model, color_of(self));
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
    edit_option_number(owner->model, option->name, CLAMP(size, option->min, option->max));
}

static void adapt_point_size(window *owner, const command *self) {
    (void)self;
    edit_option(owner->model, "point-size", "auto");
}

// The command has the option's name.
static void switch_option(window *owner, const command *self) {
    char now[STP_FILTER_SIZE];
    stp_option_text(stp_style_option(self->name), &owner->model->chosen.style, now);
    edit_option(owner->model, self->name, strcmp(now, "true") == 0 ? "false" : "true");
}

static void switch_background(window *owner, const command *self) {
    (void)self;
    bool is_white = owner->model->chosen.style.background == UINT32_MAX;
    edit_option(owner->model, "background", is_white ? "black" : "white");
}

static bool uses_rays(const window *owner, const command *self) {
    (void)self;
    return viewer_uses_rays(owner->model);
}

static void switch_tracing(window *owner, const command *self) {
    viewer_set_tracing(owner->model, !uses_rays(owner, self));
}

static void focus_lens(window *owner, const command *self) {
    (void)self;
    lens_focus(owner->camera);
}

static void show_light_page(window *owner, const command *self) {
    (void)self;
    gtk_widget_show(owner->side_panel);
    side_panel_show_page(owner->side_panel, "light");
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
    {"undo", "Layer", "Undo", "<Primary>z", undo, can_undo, NULL, 0},
    {"redo", "Layer", "Redo", "<Primary><Shift>z <Primary>y", redo, can_redo, NULL, 0},
    {"zoom-to-layer", "Layer", "Zoom to layer", "j", zoom_to_layer, can_pose, NULL, 0},
    {"bring-here", "Layer", "Move the layer to what you are looking at", NULL, bring_here, can_pose, NULL, 0},
    {"move", "Layer", "Move by dragging", "m", switch_tool, can_pose, uses_tool, TOOL_MOVE},
    {"rotate", "Layer", "Rotate by dragging", "k", switch_tool, can_pose, uses_tool, TOOL_ROTATE},
    {"scale", "Layer", "Scale by dragging", "z", switch_tool, can_pose, uses_tool, TOOL_SCALE},
    {"reset-pose", "Layer", "Put the layer back", NULL, reset_pose, can_pose, NULL, 0},
    {"look-through", "Layer", "See what this camera sees", NULL, look_through, has_selected_camera, NULL, 0},
    {"rename", "Layer", "Rename", "F2", rename_layer, has_layers, NULL, 0},
    {"copy-layer-matrix", "Layer", "Copy the layer's matrix", NULL, copy_matrix, can_pose, NULL,
     MATRIX_OF_LAYER},

    {"mode-surface", "Volume", "Threshold surface", "<Primary>1", set_volume_mode, has_volume_mode,
     uses_volume_mode, STP_VOLUME_SURFACE},
    {"mode-composite", "Volume", "Composite", "<Primary>2", set_volume_mode, has_volume_mode,
     uses_volume_mode, STP_VOLUME_COMPOSITE},
    {"mode-mip", "Volume", "Maximum intensity", "<Primary>3", set_volume_mode, has_volume_mode,
     uses_volume_mode, STP_VOLUME_MIP},
    {"mode-xray", "Volume", "X-ray", "<Primary>4", set_volume_mode, has_volume_mode, uses_volume_mode,
     STP_VOLUME_XRAY},
    {"mode-slices", "Volume", "Three slices", "<Primary>5", set_volume_mode, has_volume_mode,
     uses_volume_mode, STP_VOLUME_SLICES},

    {"add-box", "Add", "Box", NULL, add_shape, NULL, NULL, STP_SHAPE_BOX},
    {"add-wire-box", "Add", "Wire box", NULL, add_shape, NULL, NULL, STP_SHAPE_WIRE_BOX},
    {"add-tetrahedron", "Add", "Tetrahedron", NULL, add_shape, NULL, NULL, STP_SHAPE_TETRAHEDRON},
    {"add-pyramid", "Add", "Truncated pyramid", NULL, add_shape, NULL, NULL, STP_SHAPE_PYRAMID},
    {"add-sphere", "Add", "Sphere", NULL, add_shape, NULL, NULL, STP_SHAPE_SPHERE},
    {"add-plane", "Add", "Plane", NULL, add_shape, NULL, NULL, STP_SHAPE_PLANE},
    {"add-cylinder", "Add", "Cylinder", NULL, add_shape, NULL, NULL, STP_SHAPE_CYLINDER},
    {"add-label", "Add", "Label", NULL, add_shape, NULL, NULL, STP_SHAPE_LABEL},
    {"add-camera", "Add", "Camera", NULL, add_camera, has_content, NULL, 0},

    {"side-panel", "Window", "Side panel", "F9", switch_side_panel, NULL, shows_side_panel, 0},
    {"full-screen", "Window", "Full screen", "F11", switch_full_screen, NULL, NULL, 0},
    {"shortcuts", "Window", "Shortcuts", "F1 question <Primary>question", show_keys, NULL, NULL, 0},
    {"quit", "Window", "Quit", "<Primary>q <Primary>w", quit, NULL, NULL, 0},

    {"view-top", "Views", "From the top", "1 KP_1", show_side, has_content, NULL, STP_VIEW_TOP},
    {"view-bottom", "Views", "From the bottom", "2 KP_2", show_side, has_content, NULL, STP_VIEW_BOTTOM},
    {"view-front", "Views", "From the front", "3 KP_3", show_side, has_content, NULL, STP_VIEW_FRONT},
    {"view-back", "Views", "From the back", "4 KP_4", show_side, has_content, NULL, STP_VIEW_BACK},
    {"view-left", "Views", "From the left", "5 KP_5", show_side, has_content, NULL, STP_VIEW_LEFT},
    {"view-right", "Views", "From the right", "6 KP_6", show_side, has_content, NULL, STP_VIEW_RIGHT},
    {"view-iso", "Views", "From a corner", "7 KP_7", show_side, has_content, NULL, STP_VIEW_ISO},
    {"fit", "Views", "Fit everything in", "f", fit, has_content, NULL, 0},
    {"home", "Views", "Back to the first view", "Home", go_home, has_content, NULL, 0},
    {"orthographic", "Views", "Orthographic or perspective", "o", switch_projection, has_content,
     is_orthographic, 0},
    {"fly", "Views", "Fly with the mouse (Tab)", NULL, fly, has_content, NULL, 0},
    {"trackball", "Views", "Free trackball", "t", switch_trackball, has_content, uses_trackball, 0},
    {"auto-rotate", "Views", "Auto-rotate", "u", switch_auto_rotation, has_content, auto_rotates, 0},
    {"add-viewpoint", "Views", "Add a viewpoint", "v", add_viewpoint, has_content, NULL, 0},
    {"play", "Views", "Play the fly-through", "p", play, has_route, NULL, 0},
    {"copy-camera-matrix", "Views", "Copy the camera's matrix", NULL, copy_matrix, has_content, NULL,
     MATRIX_OF_CAMERA},

    {"trace", "Appearance", "Path tracing", "r", switch_tracing, has_layers, uses_rays, 0},
    {"focus-lens", "Appearance", "Focus on the cursor or the pivot", "<Shift>f", focus_lens, uses_rays, NULL,
     0},
    {"light-page", "Appearance", "Sky, sun and lens", NULL, show_light_page, has_layers, NULL, 0},
    {"color-rgb", "Appearance", "Colour by RGB", "<Shift>r", set_color, has_rgb, uses_color, 0},
    {"color-height", "Appearance", "Colour by height", "h", set_color, has_points, uses_color, 0},
    {"color-intensity", "Appearance", "Colour by intensity", "i", set_color, has_intensity, uses_color, 0},
    {"color-class", "Appearance", "Colour by class", "c", set_color, has_classes, uses_color, 0},
    {"larger", "Appearance", "Larger points", "plus equal KP_Add", step_point_size, has_points, NULL, 1},
    {"smaller", "Appearance", "Smaller points", "minus KP_Subtract", step_point_size, has_points, NULL, -1},
    {"adapt-size", "Appearance", "Automatic point size", "0 KP_0", adapt_point_size, has_points, NULL, 0},
    {"edl", "Appearance", "Lighting on or off", "l", switch_option, has_points, NULL, 0},
    {"grid", "Appearance", "Ground grid", "g", switch_option, has_content, NULL, 0},
    {"axes", "Appearance", "XYZ axes", "x", switch_option, has_content, NULL, 0},
    {"background", "Appearance", "Black or white background", "b", switch_background, has_content, NULL, 0},

    {"open", "Files", "Open files", "<Primary>o", open_files, NULL, NULL, 0},
    {"open-folder", "Files", "Open a folder as one layer", "<Primary><Shift>o", open_folder, NULL, NULL, 0},
    {"open-url", "Files", "Open a URL", "<Primary>l", open_url, NULL, NULL, 0},
    {"demo-town", "Files", "Open a generated survey", NULL, open_demo, NULL, NULL, 0},
    {"demo-shapes", "Files", "Open a scene of coloured shapes", NULL, open_demo, NULL, NULL, 0},
    {"demo-phantom", "Files", "Open a generated CT scan", NULL, open_demo, NULL, NULL, 0},
    {"demo-spheres", "Files", "Open a path-traced scene", NULL, open_demo, NULL, NULL, 0},
    {"demo-rays", "Files", "Open a scene with a camera and its rays", NULL, open_demo, NULL, NULL, 0},
    {"save-scene", "Files", "Save scene", "<Primary>s", save_scene, has_layers, NULL, 0},
    {"save-scene-as", "Files", "Save scene as", "<Primary><Shift>s", save_scene_as, has_layers, NULL, 0},
    {"save-picture", "Files", "Save picture", "<Primary>p", save, has_content, NULL, 0},
    {"copy-command", "Files", "Copy render command", "<Primary><Shift>c", copy_command, has_content, NULL, 0},
    {"cancel", "Files", "Cancel loading", "Escape", cancel, is_busy, NULL, 0},
    {"resume", "Files", "Resume loading", "F5", resume, is_paused, NULL, 0},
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
