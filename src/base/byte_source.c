#include "base/byte_source.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

// Files are opened for each read: a folder of tiles has more of them than a process may hold open.
static int open_file(const byte_source *bytes, struct stat *status, stp_error *error) {
    int file = open(bytes->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file >= 0 && fstat(file, status) == 0)
        return file;
    error_set(error, STP_ERROR_IO, "%s: %s", bytes->name, g_strerror(errno));
    if (file >= 0)
        close(file);
    return -1;
}

static int64_t modified_ns(const struct stat *status) {
    return (int64_t)((uint64_t)status->st_mtim.tv_sec * 1000000000U + (uint64_t)status->st_mtim.tv_nsec);
}

bool byte_source_open(byte_source *bytes, const char *path, stp_error *error) {
    *bytes = (byte_source){.path = g_canonicalize_filename(path, NULL), .name = g_strdup(path)};
    struct stat status;
    int file = open_file(bytes, &status, error);
    if (file < 0)
        return false;
    close(file);
    if (!S_ISREG(status.st_mode))
        return FAIL(error, STP_ERROR_IO, "%s: is %s, not a file", path,
                    S_ISDIR(status.st_mode) ? "a folder" : "a pipe or a device");
    bytes->size = (uint64_t)status.st_size;
    bytes->modified_ns = modified_ns(&status);
    return true;
}

void byte_source_close(byte_source *bytes) {
    g_free(bytes->path);
    g_free(bytes->name);
    *bytes = (byte_source){0};
}

bool byte_source_read(const byte_source *bytes, uint64_t position, size_t size, void *out, stp_error *error) {
    if (position > bytes->size || size > bytes->size - position)
        return FAIL(error, STP_ERROR_FORMAT, "%s: the file is cut short", bytes->name);
    struct stat status;
    int file = open_file(bytes, &status, error);
    if (file < 0)
        return false;
    bool changed = (uint64_t)status.st_size != bytes->size || modified_ns(&status) != bytes->modified_ns;
    int failure = 0;
    for (size_t done = 0; done < size && !changed && !failure;) {
        ssize_t got = pread(file, (char *)out + done, size - done, (off_t)(position + done));
        changed = got == 0;
        failure = got < 0 && errno != EINTR ? errno : 0;
        done += got > 0 ? (size_t)got : 0;
    }
    close(file);
    if (changed)
        return FAIL(error, STP_ERROR_IO, "%s: the file changed while it was open; open it again",
                    bytes->name);
    return failure ? FAIL(error, STP_ERROR_IO, "%s: %s", bytes->name, g_strerror(failure)) : true;
}
