#include "base/output_file.h"

#include "stippel/picture.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_system(const output_file *output, stp_error *error) {
    return FAIL(error, STP_ERROR_IO, "%s: cannot write: %s", output->name, g_strerror(errno));
}

static char *temporary_name(const output_file *output) {
    g_autofree char *folder = g_path_get_dirname(output->path);
    g_autofree char *unique = g_uuid_string_random();
    return g_strdup_printf("%s/.stippel-%s.part", folder, unique);
}

bool output_open(output_file *output, const char *path, stp_error *error) {
    *output = (output_file){.descriptor = -1, .name = g_strdup(path), .path = realpath(path, NULL)};
    if (!output->path)
        output->path = g_strdup(path);
    struct stat old;
    bool replaces = stat(output->path, &old) == 0;
    if (replaces && !S_ISREG(old.st_mode))
        return FAIL(error, STP_ERROR_IO, "%s: cannot write: it is not an ordinary file", path);
    if (replaces && access(output->path, W_OK) != 0)
        return fail_system(output, error);

    g_autofree char *folder = g_path_get_dirname(output->path);
    output->descriptor = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    if (output->descriptor < 0) {
        output->temporary = temporary_name(output);
        output->descriptor = open(output->temporary, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
    }
    if (output->descriptor < 0)
        return fail_system(output, error);
    if (replaces)
        (void)fchmod(output->descriptor, old.st_mode & 0777); // FAT and its kin have no modes to keep
    return true;
}

bool output_overwrite(output_file *output, uint64_t position, const void *bytes, size_t size,
                      stp_error *error) {
    for (size_t done = 0; done < size;) {
        ssize_t put =
            pwrite(output->descriptor, (const char *)bytes + done, size - done, (off_t)(position + done));
        if (put < 0 && errno != EINTR)
            return fail_system(output, error);
        done += put > 0 ? (size_t)put : 0;
    }
    return true;
}

bool output_append(output_file *output, const void *bytes, size_t size, stp_error *error) {
    output->size += size;
    return output_overwrite(output, output->size - size, bytes, size, error);
}

static bool link_as(const output_file *output, const char *path) {
    g_autofree char *handle = g_strdup_printf("/proc/self/fd/%d", output->descriptor);
    return linkat(AT_FDCWD, handle, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

bool output_commit(output_file *output, stp_error *error) {
    if (!output->temporary) {
        if (link_as(output, output->path))
            return true;
        output->temporary = temporary_name(output);
        if (!link_as(output, output->temporary))
            return fail_system(output, error);
    }
    // The old file goes only when the new one would survive a power cut.
    if (fdatasync(output->descriptor) != 0 || rename(output->temporary, output->path) != 0)
        return fail_system(output, error);
    g_clear_pointer(&output->temporary, g_free);
    return true;
}

void output_close(output_file *output) {
    if (output->descriptor >= 0)
        close(output->descriptor);
    if (output->temporary)
        unlink(output->temporary);
    g_free(output->temporary);
    g_free(output->name);
    g_free(output->path);
    *output = (output_file){.descriptor = -1};
}

bool stp_check_writable(const char *path, stp_error *error) {
    output_file output;
    const bool opened = output_open(&output, path, error);
    output_close(&output);
    return opened;
}
