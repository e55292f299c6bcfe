// A 3MF's ZIP archive, checked and packed anew in the plainest form. assimp aborts on a damaged one, and its
// unzipping library misreads ZIP64.
#include "formats/mesh/assimp.h"

#include "base/endian.h"

#include <libdeflate.h>

// Where ZIP's records keep things.
enum { END_BYTES = 22, END_COUNTS = 8, END_SIZE = 12, END_DIRECTORY = 16 };
enum { END64_BYTES = 56, END64_DIRECTORY = 48, LOCATOR_BYTES = 20 };
enum { ENTRY_BYTES = 46, METHOD = 10, CHECKSUM = 16, PACKED = 20, UNPACKED = 24, LENGTHS = 28, LOCAL = 42 };
enum {
    LOCAL_BYTES = 30,
    LOCAL_METHOD = 8,
    LOCAL_LENGTHS = 26,
    STORED = 0,
    DEFLATED = 8,
    MOST_EXPANSION = 1032
};

// NULL unless the record lies in the file and begins with its signature.
static const char *record_at(const mesh_reading *state, uint64_t position, uint64_t size,
                             const char *signature) {
    return position <= state->size && size <= state->size - position &&
                   memcmp(state->bytes + position, signature, strlen(signature)) == 0
               ? state->bytes + position
               : NULL;
}

static uint64_t find_directory(const mesh_reading *state) {
    for (uint64_t back = END_BYTES; back <= END_BYTES + UINT16_MAX; back++) {
        const char *end = record_at(state, state->size - back, END_BYTES, "PK\5\6");
        if (!end)
            continue;
        const char *locator = record_at(state, state->size - back - LOCATOR_BYTES, LOCATOR_BYTES, "PK\6\7"),
                   *end64 = locator ? record_at(state, load_u64(locator + 8), END64_BYTES, "PK\6\6") : NULL;
        return end64 ? load_u64(end64 + END64_DIRECTORY) : load_u32(end + END_DIRECTORY);
    }
    return UINT64_MAX;
}

// Those of an entry's numbers that are all ones stand, in order, in its extra field of kind 1.
static void widen(const char *extra, size_t size, uint64_t numbers[3]) {
    size_t at = 0;
    while (at + 4 <= size && load_u16(extra + at) != 1)
        at += 4 + load_u16(extra + at + 2);
    at += 4;
    for (int i = 0; i < 3 && at + 8 <= size; i++) {
        if (numbers[i] == UINT32_MAX) {
            numbers[i] = load_u64(extra + at);
            at += 8;
        }
    }
}

typedef struct {
    const mesh_reading *state;
    GByteArray *parts, *directory;
    size_t count;
} repacking;

// Returns the place for its contents. A local record repeats the middle of the directory's.
static uint8_t *add_part(repacking *job, const char *entry, uint32_t size) {
    const uint16_t length = load_u16(entry + LENGTHS);
    uint8_t plain[ENTRY_BYTES] = "PK\1\2", local[LOCAL_BYTES] = "PK\3\4";
    store_u32(plain + CHECKSUM, load_u32(entry + CHECKSUM));
    store_u32(plain + PACKED, size);
    store_u32(plain + UNPACKED, size);
    store_u16(plain + LENGTHS, length);
    store_u32(plain + LOCAL, job->parts->len);
    memcpy(local + LOCAL_METHOD, plain + METHOD, LOCAL_BYTES - LOCAL_METHOD);
    const uint8_t *name = (const uint8_t *)entry + ENTRY_BYTES;
    g_byte_array_append(g_byte_array_append(job->directory, plain, sizeof plain), name, length);
    g_byte_array_append(g_byte_array_append(job->parts, local, sizeof local), name, length);
    job->count++;
    g_byte_array_set_size(job->parts, job->parts->len + size);
    return job->parts->data + job->parts->len - size;
}

static bool unpack(int method, const char *data, size_t packed, uint8_t *out, size_t size) {
    if (method == STORED && size == packed)
        return memcpy(out, data, size) != NULL;
    struct libdeflate_decompressor *inflater = method == DEFLATED ? libdeflate_alloc_decompressor() : NULL;
    bool whole = inflater &&
                 libdeflate_deflate_decompress(inflater, data, packed, out, size, NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return whole;
}

static bool repack_entry(repacking *job, const char *entry) {
    const mesh_reading *state = job->state;
    const char *name = entry + ENTRY_BYTES;
    const int length = load_u16(entry + LENGTHS);
    uint64_t numbers[3] = {load_u32(entry + UNPACKED), load_u32(entry + PACKED), load_u32(entry + LOCAL)};
    widen(name + length, load_u16(entry + LENGTHS + 2), numbers);
    const uint64_t size = numbers[0], packed = numbers[1], position = numbers[2];
    const char *local = record_at(state, position, LOCAL_BYTES + length, "PK\3\4"), *data = NULL;
    if (local && memcmp(local + LOCAL_BYTES, name, length) == 0)
        data = record_at(state, position + LOCAL_BYTES + length + load_u16(local + LOCAL_LENGTHS + 2), packed,
                         "");
    if (data && size <= packed * MOST_EXPANSION) {
        if (job->parts->len + size > INT32_MAX || job->count + 1 == UINT16_MAX)
            return reading_fail(state, "it unpacks to more than the limit of 2 GiB or 65,534 parts");
        if (job->parts->len + size > state->context->memory_bytes)
            return FAIL(state->error, STP_ERROR_MEMORY, "%s: unpacked, " BEYOND_MEMORY, state->mesh->name);
        uint8_t *out = add_part(job, entry, (uint32_t)size);
        if (unpack(load_u16(entry + METHOD), data, packed, out, size) &&
            libdeflate_crc32(0, out, size) == load_u32(entry + CHECKSUM))
            return true;
    }
    return reading_fail(state, "its part %.*s is damaged", length, name);
}

GBytes *repack_zip(const mesh_reading *state) {
    g_autoptr(GByteArray) parts = g_byte_array_new(), directory = g_byte_array_new();
    repacking job = {state, parts, directory, 0};
    uint64_t position = find_directory(state);
    for (const char *entry; (entry = record_at(state, position, ENTRY_BYTES, "PK\1\2"));) {
        size_t size = ENTRY_BYTES + load_u16(entry + LENGTHS) + load_u16(entry + LENGTHS + 2) +
                      load_u16(entry + LENGTHS + 4);
        if (!record_at(state, position, size, ""))
            break;
        if (!repack_entry(&job, entry))
            return NULL;
        position += size;
    }
    if (job.count == 0 || !(record_at(state, position, END_BYTES, "PK\5\6") ||
                            record_at(state, position, END64_BYTES, "PK\6\6"))) {
        reading_fail(state, "not a 3MF file: it is no whole ZIP archive, and may be cut off");
        return NULL;
    }
    uint8_t end[END_BYTES] = "PK\5\6";
    store_u16(end + END_COUNTS, (uint16_t)job.count);
    store_u16(end + END_COUNTS + 2, (uint16_t)job.count);
    store_u32(end + END_SIZE, directory->len);
    store_u32(end + END_DIRECTORY, parts->len);
    g_byte_array_append(g_byte_array_append(parts, directory->data, directory->len), end, sizeof end);
    return g_byte_array_free_to_bytes(g_steal_pointer(&parts));
}
