#include "window/result_saving.h"

#include "common/output_name.h"
#include "window/child.h"
#include "window/results.h"
#include "window/saving.h"

#include <gio/gio.h>
#include <jansson.h>
#include <string.h>
#include <unistd.h>

static bool fail(stp_error *error, const char *path, const GError *cause) {
    *error = (stp_error){.code = STP_ERROR_IO};
    g_snprintf(error->message, sizeof error->message, "%s: %s", path, cause->message);
    return false;
}

// A result never changes, so a second name for it does as well as a copy, and takes no time or room.
static bool duplicate(const char *from, const char *to, bool may_link, stp_error *error) {
    if (may_link && link(from, to) == 0)
        return true;
    g_autofree char *unfinished = g_strdup_printf("%s.%08x.part", to, g_random_int());
    g_autoptr(GFile) source = g_file_new_for_path(from), part = g_file_new_for_path(unfinished),
                     target = g_file_new_for_path(to);
    g_autoptr(GError) cause = NULL;
    if (g_file_copy(source, part, G_FILE_COPY_NONE, NULL, NULL, NULL, &cause) &&
        g_file_move(part, target, G_FILE_COPY_OVERWRITE, NULL, NULL, NULL, &cause))
        return true;
    g_file_delete(part, NULL, NULL);
    return fail(error, to, cause);
}

// A scene file's paths count from where it really is.
static char *without_links(const char *path) {
    char *real = realpath(path, NULL);
    return real ? real : g_strdup(path);
}

// From the scene file's folder.
static char *name_beside(const char *scene_path, const char *result) {
    g_autofree char *real = without_links(scene_path), *stem = g_filename_display_basename(real);
    if (has_extension(stem, ".stippel"))
        *strrchr(stem, '.') = '\0';
    return g_strconcat(stem, "-results", strrchr(result, '/'), NULL);
}

bool results_copy_beside(const viewer *model, const char *scene_path, stp_error *error) {
    g_autofree char *real = without_links(scene_path), *scene_folder = g_path_get_dirname(real);
    stp_layer_info layer;
    for (size_t i = 0; stp_scene_layer(model->scene, i, &layer); i++) {
        if (!is_result(layer.path) || layer.kind == STP_LAYER_MISSING)
            continue;
        g_autofree char *name = name_beside(scene_path, layer.path);
        g_autofree char *copy = g_build_filename(scene_folder, name, NULL),
                        *folder = g_path_get_dirname(copy);
        g_mkdir_with_parents(folder, 0777); // if it fails, copying says so
        if (!g_file_test(copy, G_FILE_TEST_EXISTS) && !duplicate(layer.path, copy, true, error))
            return false;
    }
    return true;
}

static char *quoted(const char *text) {
    json_auto_t *string = json_string(text);
    return json_dumps(string, JSON_ENCODE_ANY);
}

// In the text itself, which keeps the library's layout and digits.
bool results_refer_beside(const viewer *model, const char *scene_path, stp_error *error) {
    g_autoptr(GFile) file = g_file_new_for_path(scene_path);
    g_autoptr(GError) cause = NULL;
    g_autofree char *written = NULL;
    if (!g_file_load_contents(file, NULL, &written, NULL, NULL, &cause))
        return fail(error, scene_path, cause);
    g_autoptr(GString) text = g_string_new(written);
    json_auto_t *root = json_loads(written, 0, NULL);
    stp_layer_info layer;
    for (size_t i = 0; stp_scene_layer(model->scene, i, &layer); i++) {
        const json_t *stored = json_object_get(json_array_get(json_object_get(root, "layers"), i), "file");
        if (!is_result(layer.path) || layer.kind == STP_LAYER_MISSING || !json_is_string(stored))
            continue;
        g_autofree char *name = name_beside(scene_path, layer.path);
        g_autofree char *before = quoted(json_string_value(stored)), *after = quoted(name);
        g_string_replace(text, before, after, 0);
    }
    return strcmp(text->str, written) == 0 ||
           g_file_replace_contents(file, text->str, text->len, NULL, FALSE, G_FILE_CREATE_NONE, NULL, NULL,
                                   &cause) ||
           fail(error, scene_path, cause);
}

static void on_converted(void *model, const char *path, const child_outcome *outcome) {
    if (outcome->end == CHILD_DONE)
        announce_saved(model, path);
    if (outcome->end != CHILD_CANCELLED && outcome->messages[0])
        viewer_notify(model, outcome->end == CHILD_DONE ? NOTICE_WARNING : NOTICE_ERROR, "%s",
                      outcome->messages);
}

void save_result(viewer *model, const char *result, const char *chosen) {
    const char *extension = strrchr(result, '.');
    stp_error error;
    g_autofree char *path =
        strchr(strrchr(chosen, '/'), '.') ? g_strdup(chosen) : name_to_save_as(chosen, extension, &error);
    bool allowed = path && stp_scene_check_output(model->scene, path, &error);
    // Points go through the converter in any case, since a cloud may take too long to copy here.
    if (allowed && (has_extension(result, ".laz") || !has_extension(path, extension)))
        child_start(model,
                    (child_errand){"Saving the result", (const char *[]){"convert", result, "-o", path, NULL},
                                   .subject = path, on_converted, model});
    else if (allowed && duplicate(result, path, false, &error))
        announce_saved(model, path);
    else
        viewer_notify(model, NOTICE_ERROR, "%s", error.message);
}
