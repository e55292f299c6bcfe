#include "base/scratch.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

char *cache_folder(void) {
    // GLib remembers the first answer for the life of the process, and the environment may change.
    const char *chosen = g_getenv("XDG_CACHE_HOME");
    return g_build_filename(chosen && g_path_is_absolute(chosen) ? chosen : g_get_user_cache_dir(), "stippel",
                            NULL);
}

uint64_t folder_free_bytes(const char *folder) {
    struct statfs status;
    if (access(folder, W_OK | X_OK) != 0 || !g_file_test(folder, G_FILE_TEST_IS_DIR) ||
        statfs(folder, &status) != 0)
        return 0;
    return (uint64_t)status.f_bavail * (uint64_t)status.f_bsize;
}

static bool is_memory(const char *folder) {
    struct statfs status;
    return statfs(folder, &status) == 0 && (status.f_type == TMPFS_MAGIC || status.f_type == RAMFS_MAGIC);
}

static bool open_in(output_file *file, const char *folder, stp_error *error) {
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *path = g_build_filename(folder, unique, NULL);
    if (!output_open(file, path, error))
        return false;
    if (file->temporary)
        unlink(file->temporary);
    g_free(file->name);
    file->name = g_strdup_printf("scratch space in %s", folder);
    return true;
}

bool scratch_open(output_file *file, const stp_context *context, uint64_t bytes, const char *last_resort,
                  stp_error *error) {
    *file = (output_file){.descriptor = -1};
    g_autofree char *needed = g_format_size(bytes);
    const char *chosen = context->scratch_folder;
    if (chosen) {
        uint64_t free_bytes = folder_free_bytes(chosen);
        g_autofree char *available = g_format_size(free_bytes);
        if (free_bytes == 0)
            return FAIL(error, STP_ERROR_IO, "%s: the scratch folder is missing, full or cannot be written",
                        chosen);
        return free_bytes > bytes
                   ? open_in(file, chosen, error)
                   : FAIL(error, STP_ERROR_IO, "%s: this needs %s of scratch space, and %s is free", chosen,
                          needed, available);
    }
    g_autofree char *cache = cache_folder();
    g_mkdir_with_parents(cache, 0700);
    const char *const folders[] = {cache, g_get_tmp_dir(), "/var/tmp", last_resort};
    for (size_t i = 0; i < G_N_ELEMENTS(folders) && folders[i]; i++) {
        if (is_memory(folders[i]) || folder_free_bytes(folders[i]) <= bytes)
            continue;
        if (open_in(file, folders[i], NULL))
            return true;
        output_close(file);
    }
    return FAIL(
        error, STP_ERROR_IO,
        "this needs %s of scratch space, and none of the usual folders has it; name one with --scratch",
        needed);
}

void scratch_write_behind(const output_file *file, uint64_t position, uint64_t bytes) {
    const uint64_t kept = UINT64_C(1) << 30;
    (void)sync_file_range(file->descriptor, (off_t)position, (off_t)bytes, SYNC_FILE_RANGE_WRITE);
    if (position > kept)
        (void)posix_fadvise(file->descriptor, 0, (off_t)(position - kept), POSIX_FADV_DONTNEED);
}
