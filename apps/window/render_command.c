#include "window/render_command.h"

#include "window/document.h"
#include "window/results.h"
#include "window/volume_text.h"
#include "window/widgets.h"

#include <math.h>
#include <string.h>

static const double LEAST_ROLL_DEGREES = 1e-6;

static void add_word(GString *command, const char *word) {
    bool plain = word[0];
    for (const char *at = word; *at; at++)
        plain &= g_ascii_isalnum(*at) || strchr("_-+./,:", *at);
    g_autofree char *quoted = plain ? g_strdup(word) : g_shell_quote(word);
    g_string_append_printf(command, " %s", quoted);
}

static void add_flag(GString *command, const char *name, const char *value) {
    if (!value)
        return;
    g_string_append_printf(command, " --%s", name);
    add_word(command, value);
}

static void add_number(GString *command, const char *name, double number) {
    char text[STP_NUMBER_TEXT_SIZE];
    add_flag(command, name, stp_format_number(text, number));
}

static void add_option(GString *command, const stp_option *option, const char *value) {
    if (strcmp(value, option->default_value) == 0)
        return;
    g_autofree char *path = option->type == STP_OPTION_FILE ? g_canonicalize_filename(value, NULL) : NULL;
    if (option->type == STP_OPTION_SWITCH)
        g_string_append_printf(command, " --%s%s", strcmp(value, "true") == 0 ? "" : "no-", option->name);
    else
        add_flag(command, option->name, path ? path : value);
}

static bool has_effect(const viewer *model, const stp_option *option) {
    return !option->for_rays || viewer_uses_rays(model);
}

// The paths are absolute, so none can be taken for a flag, and a URL is without its secrets.
static bool add_files(GString *command, const viewer *model) {
    stp_layer_info layer;
    for (size_t i = 0; stp_scene_layer(model->scene, i, &layer); i++) {
        bool cut_short = strlen(layer.path) == sizeof layer.path - 1;
        if (!layer.path[0] || cut_short || layer.posed || !layer.visible)
            return false;
        add_word(command, layer.path);
    }
    return !model->lost_a_cloud && !model->read_a_scene_file;
}

static char *reading_flags(const stp_volume_options *reading) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    add_reading_flags(builder, reading);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    GString *flags = g_string_new(NULL);
    for (char **word = words; *word; word++)
        add_word(flags, *word);
    return g_string_free(flags, FALSE);
}

// These flags reach every file, so all have to have been opened with the same.
static bool add_reading(GString *command, const viewer *model) {
    g_autofree char *agreed = NULL;
    for (guint i = 0; i < model->layers->len; i++) {
        stp_volume_options reading = viewer_reading(model, viewer_layer(model, i)->id);
        g_autofree char *flags = reading_flags(&reading);
        if (agreed && strcmp(agreed, flags) != 0)
            return false;
        agreed = agreed ? agreed : g_steal_pointer(&flags);
    }
    g_string_append(command, agreed ? agreed : "");
    return true;
}

// A flag reaches every layer that it affects, so these have to agree.
static bool add_layer_option(GString *command, const viewer *model, const stp_option *option) {
    g_autofree char *agreed = NULL;
    for (guint i = 0; i < model->layers->len; i++) {
        const stp_layer_info *layer = viewer_layer(model, i);
        stp_layer_style style;
        char text[STP_FILTER_SIZE];
        if (!(option->kinds >> layer->kind & 1) || !stp_layer_get_style(model->scene, layer->id, &style))
            continue;
        stp_option_text(option, &style, text);
        if (agreed && strcmp(agreed, text) != 0)
            return false;
        agreed = agreed ? agreed : g_strdup(text);
    }
    if (agreed)
        add_option(command, option, agreed);
    return true;
}

// Against the camera that --camera gives, which straight above its target knows nothing of the heading.
static double roll_between(const stp_camera *level, const stp_camera *wanted) {
    double right[3], up[3], back[3], wanted_right[3], sine = 0, cosine = 0;
    stp_camera_axes(wanted, wanted_right, up, back);
    stp_camera_axes(level, right, up, back);
    for (int i = 0; i < 3; i++) {
        sine += wanted_right[i] * up[i];
        cosine += wanted_right[i] * right[i];
    }
    return atan2(sine, cosine) * 180 / G_PI;
}

static bool add_camera(GString *command, stp_scene *scene, const stp_camera *camera) {
    double ends[2][3];
    stp_camera_eye(camera, ends[0]);
    memcpy(ends[1], camera->target, sizeof ends[1]);
    g_string_append(command, " --camera");
    for (int end = 0; end < 2; end++) {
        char number[STP_NUMBER_TEXT_SIZE];
        double world[3];
        stp_scene_to_world(scene, ends[end], world);
        for (int axis = 0; axis < 3; axis++)
            g_string_append_printf(command, "%c%s", end + axis == 0 ? ' ' : ',',
                                   stp_format_number(number, world[axis]));
        stp_scene_from_world(scene, world, ends[end]);
    }
    stp_camera level = stp_camera_default();
    if (!stp_camera_look_at(&level, ends[0], ends[1]))
        return false;
    double roll = roll_between(&level, camera);
    if (fabs(roll) > LEAST_ROLL_DEGREES)
        add_number(command, "roll", roll);
    if (camera->fov_degrees != level.fov_degrees)
        add_number(command, "fov", camera->fov_degrees);
    g_string_append(command, camera->orthographic ? " --ortho" : "");
    return true;
}

static bool add_files_and_flags(GString *command, const view *shown) {
    const viewer *model = shown->model;
    frame_request now = view_frame(shown, STP_DETAIL_COMPLETE);
    if (!add_files(command, model) || !add_reading(command, model) ||
        !add_camera(command, model->scene, &now.frame.camera))
        return false;
    g_string_append_printf(command, " --size %dx%d", now.width, now.height);
    add_number(command, "pixel-scale", now.frame.scale);
    add_flag(command, "crs", model->given.crs);
    add_flag(command, "z-unit", model->given.height_unit);
    char text[STP_FILTER_SIZE];
    for (const stp_option *option = stp_style_options(); option->name; option++) {
        if (has_effect(model, option))
            add_option(command, option, stp_option_text(option, &now.frame.style, text));
    }
    // Or --background would choose the backdrop.
    if (viewer_uses_rays(model) && now.frame.style.background != stp_style_default().background &&
        strcmp(now.frame.style.tracing.backdrop, "auto") == 0)
        add_flag(command, "backdrop", "auto");
    for (const stp_option *option = stp_layer_options(); option->name; option++) {
        if (has_effect(model, option) && !add_layer_option(command, model, option))
            return false;
    }
    return g_utf8_validate(command->str, -1, NULL); // the clipboard takes nothing else
}

// Each has a name of its own, so that a command that was copied earlier keeps its picture.
static bool add_snapshot(GString *command, const view *shown, stp_error *error) {
    g_autofree char *folder = g_build_filename(g_get_user_data_dir(), "stippel", "views", NULL);
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *name = g_date_time_format(now, "%Y%m%d-%H%M%S-%f.stippel");
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_mkdir_with_parents(folder, 0700); // if it fails, writing says so
    add_word(command, path);
    return document_write(shown, path, error);
}

void copy_render_command(const view *shown) {
    static const char START[] = "stippel render";
    static const char *const BACKENDS[] = {[STP_BACKEND_CPU] = "cpu", [STP_BACKEND_GPU] = "gpu"};
    viewer *model = shown->model;
    g_autoptr(GString) command = g_string_new(START);
    bool plain = add_files_and_flags(command, shown);
    stp_error error;
    if (!plain && !add_snapshot(g_string_assign(command, START), shown, &error)) {
        viewer_notify(model, NOTICE_ERROR, "%s", error.message);
        return;
    }
    // Left to itself, the command line takes fewer than the window.
    if (model->chosen.style.tracing.samples == 0 && model->frame.samples_wanted > 0)
        add_number(command, "samples", model->frame.samples_wanted);
    add_flag(command, "backend", BACKENDS[model->given.backend]);
    g_string_append(command, " -o view.png");
    results_keep_shown(model); // the command names them
    copy_to_clipboard(command->str);
    viewer_set_news(model, plain ? "Copied the render command"
                                 : "Copied the render command, for a snapshot of the scene");
}
