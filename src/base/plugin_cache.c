#include "base/plugin_cache.h"

#include "base/scratch.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HASH_DIGITS = 32, MOST_OPEN_FOLDERS = 4 };

static char *folder_path(void) {
    g_autofree char *cache = cache_folder(), *folder = g_build_filename(cache, "plugins", NULL);
    return g_canonicalize_filename(folder, NULL);
}

char *plugin_cache_open(stp_error *error) {
    g_autofree char *folder = folder_path();
    struct stat status;
    if (g_mkdir_with_parents(folder, 0700) != 0 || stat(folder, &status) != 0)
        error_set(error, STP_ERROR_IO, "%s: cannot make it: %s", folder, g_strerror(errno));
    else if (status.st_uid != geteuid() || status.st_mode & (S_IWGRP | S_IWOTH))
        error_set(error, STP_ERROR_IO, "%s: others can write to it, so it is no place for code", folder);
    else
        return g_steal_pointer(&folder);
    return NULL;
}

char *plugin_cache_path(const char *folder, const char *subject, const char *state, const char *extension) {
    g_autofree char *first = g_compute_checksum_for_string(G_CHECKSUM_SHA256, subject, -1),
                    *second = g_compute_checksum_for_string(G_CHECKSUM_SHA256, state, -1);
    return g_strdup_printf("%s/%.*s-%.*s%s", folder, HASH_DIGITS, first, HASH_DIGITS, second, extension);
}

void plugin_cache_drop_others(const char *path) {
    g_autofree char *folder = g_path_get_dirname(path), *own = g_path_get_basename(path);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name; files && (name = g_dir_read_name(files));) {
        g_autofree char *other = g_build_filename(folder, name, NULL);
        if (strncmp(name, own, HASH_DIGITS) == 0 && g_str_has_suffix(name, strchr(own, '.')) &&
            strcmp(name, own) != 0)
            unlink(other);
    }
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path) != 0 && errno != ENOENT && errno != ENOTEMPTY; // other processes are at work here too
}

bool plugin_cache_remove(const char *path) {
    return nftw(path, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT;
}

bool plugin_cache_clear(stp_error *error) {
    g_autofree char *folder = folder_path();
    return !g_file_test(folder, G_FILE_TEST_IS_DIR) || plugin_cache_remove(folder) ||
           FAIL(error, STP_ERROR_IO, "%s: cannot remove it: %s", folder, g_strerror(errno));
}
