#include "scene/cache.h"

#include "base/plugin_cache.h"
#include "base/scratch.h"
#include "base/text.h"
#include "stippel/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char EXTENSION[] = ".blocks";
static const uint64_t DEFAULT_LIMIT = UINT64_C(10) << 30, LEFT_FREE = UINT64_C(1) << 30;

static uint64_t size_limit(void) {
    uint64_t limit = DEFAULT_LIMIT;
    const char *chosen = g_getenv("STIPPEL_CACHE_SIZE");
    return chosen && stp_parse_size(chosen, &limit) ? limit : DEFAULT_LIMIT;
}

// The same for every way to spell a file's name. A URL's query may choose the file, so it counts.
static char *identity_of(const stp_source *source) {
    char *real = source->bytes->remote ? NULL : realpath(source->bytes->path, NULL);
    return real ? real : g_strdup(source->bytes->path);
}

// NULL where a change to the source would go unnoticed.
static char *path_for(const stp_source *source) {
    if (!source->bytes || !source->bytes->version[0])
        return NULL;
    g_autofree char *identity = identity_of(source), *folder = cache_folder();
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    return g_strdup_printf("%s/%.32s%s", folder, hash, EXTENSION);
}

void cache_describe_source(const stp_source *source, store_header *header) {
    g_autofree char *identity = identity_of(source), *fields = schema_field_names(&source->layout);
    g_autofree char *state = g_strdup_printf("%s\n%s\n%" PRIu64 " %" PRIu64 " %zu %u\n%s", identity,
                                             source->bytes->version, source->bytes->size, source->points,
                                             source->part_count, source->layout.record_bytes, fields);
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(hash, (const guchar *)state, -1);
    g_checksum_get_digest(hash, header->key, &(gsize){sizeof header->key});
    text_copy(header->source_name, sizeof header->source_name,
              source->bytes->remote ? source->name : identity, SIZE_MAX);
    header->points = source->points;
}

block_store *cache_find(const stp_source *source) {
    g_autofree char *path = size_limit() > 0 ? path_for(source) : NULL;
    if (!path)
        return NULL;
    byte_source bytes;
    if (!byte_source_open(&bytes, path, NULL)) {
        byte_source_close(&bytes);
        return NULL;
    }
    store_header expected;
    cache_describe_source(source, &expected);
    block_store *store = store_open(&bytes, expected.key);
    // There is no falling back from a sorted copy to the source, so it has to outlast being evicted.
    if (store && store->header.sorted && !byte_source_hold(&store->bytes, NULL))
        g_clear_pointer(&store, store_close);
    if (store)
        utimensat(AT_FDCWD, path, (struct timespec[2]){{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_OMIT}}, 0);
    return store;
}

void cache_forget(const stp_source *source) {
    g_autofree char *path = path_for(source);
    if (path)
        unlink(path);
}

bool cache_begin(output_file *file, const stp_source *source, uint64_t bytes) {
    *file = (output_file){.descriptor = -1};
    g_autofree char *path = path_for(source), *folder = cache_folder();
    return path && bytes <= size_limit() && g_mkdir_with_parents(folder, 0700) == 0 &&
           folder_free_bytes(folder) > bytes + LEFT_FREE && output_open(file, path, NULL);
}

typedef struct {
    char *path;
    uint64_t bytes;
    int64_t used_ns;
} cached_file;

static void clear_cached_file(void *file) {
    g_free(((cached_file *)file)->path);
}

static int last_used_first(const void *a, const void *b) {
    int64_t first = ((const cached_file *)a)->used_ns, second = ((const cached_file *)b)->used_ns;
    return (first < second) - (first > second);
}

// Only files that stippel made. On some file systems a kill leaves a ".part", which is then the oldest.
static GArray *list_files(void) {
    GArray *files = g_array_new(FALSE, FALSE, sizeof(cached_file));
    g_array_set_clear_func(files, clear_cached_file);
    g_autofree char *path = cache_folder();
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *child = g_build_filename(path, name, NULL);
        struct stat status;
        if ((g_str_has_suffix(name, EXTENSION) ||
             (g_str_has_prefix(name, ".stippel-") && g_str_has_suffix(name, ".part"))) &&
            lstat(child, &status) == 0) {
            struct timespec used =
                status.st_atim.tv_sec >= status.st_mtim.tv_sec ? status.st_atim : status.st_mtim;
            cached_file file = {g_steal_pointer(&child), (uint64_t)status.st_size,
                                (int64_t)((uint64_t)used.tv_sec * 1000000000U + (uint64_t)used.tv_nsec)};
            g_array_append_val(files, file);
        }
    }
    g_array_sort(files, last_used_first);
    return files;
}

// Returns what is left. The newest file always stays.
static uint64_t trim(uint64_t limit) {
    g_autoptr(GArray) files = list_files();
    uint64_t total = 0;
    for (size_t i = 0; i < files->len; i++)
        total += g_array_index(files, cached_file, i).bytes;
    // Some room to spare, so that a folder of tiles does not cause this for every one of them.
    uint64_t goal = total > limit ? limit - limit / 10 : limit;
    for (size_t i = files->len; i-- > 1 && total > goal;) {
        const cached_file *file = &g_array_index(files, cached_file, i);
        total -= unlink(file->path) == 0 ? file->bytes : 0;
    }
    return total;
}

void cache_commit(output_file *file) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static uint64_t known_total;
    static gint64 known_until;
    unlink(file->path); // replacing it would wait for the disk, and checksums make that needless
    if (file->size > size_limit() || !output_commit(file, NULL))
        return;
    futimens(file->descriptor, (struct timespec[2]){{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_OMIT}});
    pthread_mutex_lock(&lock);
    known_total += file->size;
    if (known_total > size_limit() || g_get_monotonic_time() > known_until) { // other processes add to it too
        known_total = trim(size_limit());
        known_until = g_get_monotonic_time() + G_USEC_PER_SEC;
    }
    pthread_mutex_unlock(&lock);
}

stp_cache_info stp_cache_describe(void) {
    g_autoptr(GArray) files = list_files();
    stp_cache_info info = {cache_folder(), 0, size_limit(), files->len, g_new0(stp_cache_entry, files->len)};
    for (size_t i = 0; i < files->len; i++) {
        const cached_file *file = &g_array_index(files, cached_file, i);
        stp_cache_entry *entry = &info.entries[i];
        info.bytes += entry->bytes = file->bytes;
        entry->last_used = file->used_ns / 1000000000;
        byte_source bytes;
        store_header header;
        if (byte_source_open(&bytes, file->path, NULL) && store_read_header(&bytes, &header)) {
            text_copy(entry->source, sizeof entry->source, header.source_name, SIZE_MAX);
            entry->points = header.points;
        }
        byte_source_close(&bytes);
        // Looking at it is no use of it.
        utimensat(
            AT_FDCWD, file->path,
            (struct timespec[2]){{entry->last_used, file->used_ns % 1000000000}, {.tv_nsec = UTIME_OMIT}}, 0);
    }
    return info;
}

void stp_cache_info_free(stp_cache_info *info) {
    g_free(info->folder);
    g_free(info->entries);
    *info = (stp_cache_info){0};
}

bool stp_cache_clear(stp_error *error) {
    g_autoptr(GArray) files = list_files();
    for (size_t i = 0; i < files->len; i++) {
        const char *path = g_array_index(files, cached_file, i).path;
        if (unlink(path) != 0 && errno != ENOENT)
            return FAIL(error, STP_ERROR_IO, "%s: cannot remove it: %s", path, g_strerror(errno));
    }
    return plugin_cache_clear(error);
}
