#include "base/byte_source.h"

#include "base/http.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_system(const byte_source *bytes, stp_error *error) {
    return FAIL(error, STP_ERROR_IO, "%s: %s", bytes->name, g_strerror(errno));
}

static bool fail_changed(const byte_source *bytes, stp_error *error) {
    return FAIL(error, STP_ERROR_IO, "%s: the file changed while it was open; open it again", bytes->name);
}

static int64_t nanoseconds(struct timespec time) {
    return (int64_t)((uint64_t)time.tv_sec * 1000000000U + (uint64_t)time.tv_nsec);
}

// Files are opened for each read: a folder of tiles has more of them than a process may hold open.
static int open_file(const byte_source *bytes) {
    return open(bytes->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

static bool describe(byte_source *bytes, int file, stp_error *error) {
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0)
        return fail_system(bytes, error);
    if (!S_ISREG(status.st_mode))
        return FAIL(error, STP_ERROR_IO, "%s: is %s, not a file", bytes->name,
                    S_ISDIR(status.st_mode) ? "a folder" : "a pipe or a device");
    bytes->size = (uint64_t)status.st_size;
    bytes->modified_ns = nanoseconds(status.st_mtim);
    // Copying tools set the time of modification back, but cannot do so with the time of change.
    g_snprintf(bytes->version, sizeof bytes->version, "%" PRId64 " %" PRId64, bytes->modified_ns,
               nanoseconds(status.st_ctim));
    return true;
}

bool byte_source_open(byte_source *bytes, const char *path, stp_error *error) {
    if (http_is_url(path)) {
        *bytes = (byte_source){.path = g_strdup(path), .name = http_public_name(path)};
        return http_open(bytes, error);
    }
    // Not simplified, since ".." after a link leads elsewhere than it seems to.
    g_autofree char *here = g_path_is_absolute(path) ? NULL : g_get_current_dir();
    *bytes = (byte_source){.path = here ? g_build_filename(here, path, NULL) : g_strdup(path),
                           .name = g_strdup(path)};
    int file = open_file(bytes);
    bool opened = describe(bytes, file, error);
    if (file >= 0)
        close(file);
    return opened;
}

void byte_source_close(byte_source *bytes) {
    if (bytes->held)
        close(bytes->descriptor);
    http_close(bytes->remote);
    g_free(bytes->path);
    g_free(bytes->name);
    *bytes = (byte_source){0};
}

static int open_unchanged(const byte_source *bytes, stp_error *error) {
    struct stat status;
    int file = open_file(bytes);
    if (file < 0 || fstat(file, &status) != 0)
        fail_system(bytes, error);
    else if ((uint64_t)status.st_size != bytes->size || nanoseconds(status.st_mtim) != bytes->modified_ns)
        fail_changed(bytes, error);
    else
        return file;
    if (file >= 0)
        close(file);
    return -1;
}

bool byte_source_hold(byte_source *bytes, stp_error *error) {
    bytes->descriptor = open_unchanged(bytes, error);
    return bytes->held = bytes->descriptor >= 0;
}

bool byte_source_adopt(byte_source *bytes, int descriptor, const char *name, stp_error *error) {
    *bytes = (byte_source){.name = g_strdup(name), .descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, 0)};
    bytes->held = bytes->descriptor >= 0;
    return describe(bytes, bytes->descriptor, error);
}

static bool read_piece(const byte_source *bytes, int file, const byte_piece *piece, stp_error *error) {
    for (size_t done = 0; done < piece->size;) {
        ssize_t got =
            pread(file, (char *)piece->out + done, piece->size - done, (off_t)(piece->position + done));
        if (got == 0)
            return fail_changed(bytes, error);
        if (got < 0 && errno != EINTR)
            return fail_system(bytes, error);
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

bool byte_source_read_pieces(const byte_source *bytes, const byte_piece *pieces, size_t count,
                             stp_error *error) {
    for (size_t i = 0; i < count; i++)
        if (pieces[i].position > bytes->size || pieces[i].size > bytes->size - pieces[i].position)
            return FAIL(error, STP_ERROR_FORMAT, "%s: the file is cut short", bytes->name);
    if (bytes->remote)
        return http_read(bytes, pieces, count, error);
    int file = bytes->held ? bytes->descriptor : open_unchanged(bytes, error);
    bool read = file >= 0;
    for (size_t i = 0; read && i < count; i++)
        read = read_piece(bytes, file, &pieces[i], error);
    if (file >= 0 && !bytes->held)
        close(file);
    return read;
}
