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
