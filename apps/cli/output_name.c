#include "cli/output_name.h"

#include <glib.h>
#include <string.h>
#include <sys/stat.h>

bool has_extension(const char *path, const char *extension) {
    return strlen(path) >= strlen(extension) &&
           g_ascii_strcasecmp(path + strlen(path) - strlen(extension), extension) == 0;
}

char *numbered_name(const char *path, int number, int count) {
    const char *extension = strrchr(path, '.');
    return g_strdup_printf("%.*s-%0*d%s", (int)(extension - path), path, count > 10000 ? 5 : 4, number,
                           extension);
}

static bool refuse(stp_error *error, stp_error_code code, const char *path, const char *reason) {
    error->code = code;
    g_snprintf(error->message, sizeof error->message, "%s: %s", path, reason);
    return false;
}

bool check_folder_exists(const char *path, stp_error *error) {
    g_autofree char *folder = g_path_get_dirname(path);
    return g_file_test(folder, G_FILE_TEST_IS_DIR) ||
           refuse(error, STP_ERROR_IO, path, "cannot write: its folder does not exist");
}

bool check_not_an_input(const char *path, char *const *inputs, stp_error *error) {
    struct stat output, input;
    if (stat(path, &output) != 0)
        return true;
    for (; *inputs; inputs++) {
        g_auto(GStrv) files = stp_list_files(*inputs, NULL);
        for (char **file = files; file && *file; file++)
            if (stat(*file, &input) == 0 && input.st_dev == output.st_dev && input.st_ino == output.st_ino)
                return refuse(error, STP_ERROR_ARGUMENT, path,
                              "it is one of the inputs, and will not be replaced");
    }
    return true;
}
