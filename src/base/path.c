#include "base/path.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

char *path_make_absolute(const char *path) {
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *resolved = g_str_has_suffix(path, "/") ? NULL : realpath(folder, NULL);
    return g_canonicalize_filename(resolved ? name : path, resolved);
}

char *path_make_relative(const char *path, const char *folder) {
    g_auto(GStrv) to = g_strsplit(path, "/", -1);
    g_auto(GStrv) from = g_strsplit(strcmp(folder, "/") == 0 ? "" : folder, "/", -1);
    size_t common = 1; // both begin with the root
    while (from[0] && from[common] && to[common] && strcmp(from[common], to[common]) == 0)
        common++;
    GString *way = g_string_new(NULL);
    for (size_t i = common; from[0] && from[i]; i++)
        g_string_append(way, way->len ? "/.." : "..");
    for (size_t i = common; to[i]; i++)
        g_string_append_printf(way, "%s%s", way->len ? "/" : "", to[i]);
    return g_string_free(way->len ? way : g_string_append_c(way, '.'), FALSE);
}

bool path_check_output(const char *path, char *const *inputs, stp_error *error) {
    struct stat output, input;
    for (bool exists = stat(path, &output) == 0; exists && *inputs; inputs++)
        if (stat(*inputs, &input) == 0 && input.st_dev == output.st_dev && input.st_ino == output.st_ino)
            return FAIL(error, STP_ERROR_ARGUMENT, "%s: it is one of the inputs, and will not be replaced",
                        path);
    return true;
}

// Hidden entries are left out, such as the "._tile.laz" that macOS adds. Links to folders are not
// followed, since they can form a loop.
static bool add_folder(GPtrArray *files, const char *path, bool (*counts)(const char *path), size_t most,
                       stp_error *error) {
    g_autoptr(GError) failure = NULL;
    g_autoptr(GDir) folder = g_dir_open(path, 0, &failure);
    if (!folder)
        return FAIL(error, STP_ERROR_IO, "%s: %s", path, failure->message);
    for (const char *name; files->len < most && (name = g_dir_read_name(folder));) {
        g_autofree char *child = g_build_filename(path, name, NULL);
        if (name[0] == '.')
            continue;
        if (!g_file_test(child, G_FILE_TEST_IS_DIR)) {
            if (counts(child))
                g_ptr_array_add(files, g_steal_pointer(&child));
        } else if (!g_file_test(child, G_FILE_TEST_IS_SYMLINK) &&
                   !add_folder(files, child, counts, most, error)) {
            return false;
        }
    }
    return true;
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *path_list_folder(const char *path, bool (*counts)(const char *path), size_t most,
                            stp_error *error) {
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    if (!add_folder(files, path, counts, most, error))
        return NULL;
    g_ptr_array_sort(files, compare_paths);
    return g_steal_pointer(&files);
}

char *path_beside_program(const char *name) {
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL),
                    *folder = g_path_get_dirname(self ? self : "/");
    return g_build_filename(folder, name, NULL);
}
