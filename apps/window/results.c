#include "window/results.h"

#include <glib/gstdio.h>
#include <string.h>

enum { MOST_STEM_CHARACTERS = 40 };

static char *results_folder(void) {
    g_autofree char *folder = g_build_filename(g_get_user_data_dir(), "stippel", "results", NULL);
    char *real = realpath(folder, NULL);
    return real ? real : g_steal_pointer(&folder);
}

char *result_new_path(viewer *model, const char *layer_name, const char *algorithm, const char *extension) {
    g_autofree char *wanted = results_folder();
    if (g_mkdir_with_parents(wanted, 0700) != 0)
        return NULL;
    g_autofree char *root = results_folder(), *folder = g_build_filename(root, "XXXXXX", NULL);
    if (!g_mkdtemp(folder))
        return NULL;
    g_autofree char *stem =
        g_utf8_substring(layer_name, 0, MIN(g_utf8_strlen(layer_name, -1), MOST_STEM_CHARACTERS));
    stem[strcspn(stem, ".")] = '\0';
    // The folder's letters keep it apart from others beside a scene.
    g_autofree char *name = g_strconcat(stem, "-", algorithm, "-", strrchr(folder, '/') + 1, extension, NULL);
    char *path = g_build_filename(folder, g_strdelimit(name, "/", '-'), NULL);
    g_hash_table_add(model->results, g_strdup(path));
    return path;
}

bool is_result(const char *path) {
    g_autofree char *root = results_folder();
    return g_str_has_prefix(path, root) && path[strlen(root)] == '/';
}

char *result_plain_name(const char *path) {
    g_autofree char *name = g_filename_display_basename(path);
    const char *dash = strrchr(name, '-'), *dot = strrchr(name, '.');
    return dash && dot ? g_strdup_printf("%.*s%s", (int)(dash - name), name, dot) : g_strdup(name);
}

// With whatever a child that was killed has left there.
static void delete_folder_of(const char *path) {
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; files && (name = g_dir_read_name(files));) {
        g_autofree char *file = g_build_filename(folder, name, NULL);
        g_unlink(file);
    }
    g_rmdir(folder);
}

void result_delete(viewer *model, const char *path) {
    if (g_hash_table_remove(model->results, path))
        delete_folder_of(path);
}

void results_keep_shown(viewer *model) {
    for (guint i = 0; i < model->layers->len; i++)
        g_hash_table_remove(model->results, viewer_layer(model, i)->path);
}

void results_delete_rest(viewer *model) {
    g_autoptr(GList) paths = g_hash_table_get_keys(model->results);
    for (const GList *path = paths; path; path = path->next)
        delete_folder_of(path->data);
    g_hash_table_remove_all(model->results);
}
