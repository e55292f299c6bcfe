#include "common/output_name.h"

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

bool fail_to_write(stp_error *error, const char *path, const char *cause) {
    *error = (stp_error){.code = STP_ERROR_IO};
    g_snprintf(error->message, sizeof error->message, "%s: cannot write: %s", path, cause);
    return false;
}

bool check_folder_exists(const char *path, stp_error *error) {
    g_autofree char *folder = g_path_get_dirname(path);
    return g_file_test(folder, G_FILE_TEST_IS_DIR) || fail_to_write(error, path, "its folder does not exist");
}

bool is_same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}
