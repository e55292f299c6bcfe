#include "jobs/run/spill.h"

#include "base/bulk.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { DISK_BLOCK = 4096 };

void spill_store_init(spill_store *store, const stp_context *context, uint64_t room, uint64_t expected) {
    *store = (spill_store){context, room, expected > room ? expected - room : 0,
                           .lock = PTHREAD_MUTEX_INITIALIZER};
}

void spill_store_free(spill_store *store) {
    if (store->is_open)
        output_close(&store->file);
}

static uint64_t on_disk(size_t bytes) {
    return (bytes + DISK_BLOCK - 1) / DISK_BLOCK * DISK_BLOCK;
}

bool spill_create(spill_store *store, size_t bytes, spill *out, stp_error *error) {
    *out = (spill){0};
    if (bytes == 0)
        return true;
    pthread_mutex_lock(&store->lock);
    if (bytes <= store->room && (out->memory = bulk_allocate(bytes))) {
        store->room -= bytes;
    } else if (store->is_open ||
               (store->is_open = scratch_open(&store->file, store->context, store->expected, NULL, error))) {
        out->position = store->file.size;
        store->file.size += on_disk(bytes);
    } else {
        output_close(&store->file);
    }
    out->bytes = out->memory || store->is_open ? bytes : 0;
    pthread_mutex_unlock(&store->lock);
    return out->bytes > 0;
}

void spill_free(spill_store *store, spill *held) {
    pthread_mutex_lock(&store->lock);
    store->room += held->memory ? held->bytes : 0;
    pthread_mutex_unlock(&store->lock);
    if (held->memory)
        bulk_free(held->memory, held->bytes);
    else if (held->bytes > 0) // a file system that cannot do this keeps the space until the end
        (void)fallocate(store->file.descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                        (off_t)held->position, (off_t)on_disk(held->bytes));
    *held = (spill){0};
}

bool spill_write(spill_store *store, const spill *held, size_t offset, const void *bytes, size_t size,
                 stp_error *error) {
    if (!held->memory)
        return output_overwrite(&store->file, held->position + offset, bytes, size, error);
    memcpy(held->memory + offset, bytes, size);
    return true;
}

const void *spill_read(spill_store *store, const spill *held, size_t offset, size_t size, void *buffer,
                       stp_error *error) {
    if (held->memory)
        return held->memory + offset;
    for (size_t done = 0; done < size;) {
        const ssize_t got = pread(store->file.descriptor, (char *)buffer + done, size - done,
                                  (off_t)(held->position + offset + done));
        if (got == 0 || (got < 0 && errno != EINTR)) {
            error_set(error, STP_ERROR_IO, "%s: cannot read: %s", store->file.name,
                      g_strerror(got ? errno : EIO));
            return NULL;
        }
        done += got > 0 ? (size_t)got : 0;
    }
    return buffer;
}
