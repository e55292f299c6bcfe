#include "data/block_store.h"

#include <libdeflate.h>
#include <string.h>

// Changes with these structs, and with the order of the points in a block.
static const char MAGIC[16] = "stippel blocks 2";

static uint32_t header_checksum(const store_header *header) {
    return libdeflate_crc32(0, header, offsetof(store_header, checksum));
}

bool store_read_header(const byte_source *bytes, store_header *out) {
    return byte_source_read(bytes, 0, sizeof *out, out, NULL) &&
           memcmp(out->magic, MAGIC, sizeof MAGIC) == 0 && out->checksum == header_checksum(out) &&
           out->index_position <= bytes->size &&
           out->entry_count == (bytes->size - out->index_position) / sizeof(store_entry) &&
           memchr(out->source_name, '\0', sizeof out->source_name);
}

static bool read_index(block_store *store) {
    size_t count = store->header.entry_count;
    store->entries = g_try_new(store_entry, count);
    if (!store->entries ||
        !byte_source_read(&store->bytes, store->header.index_position, count * sizeof *store->entries,
                          store->entries, NULL) ||
        libdeflate_crc32(0, store->entries, count * sizeof *store->entries) != store->header.index_checksum)
        return false;
    for (const store_entry *entry = store->entries; entry < store->entries + count; entry++)
        if (entry->total == 0 || entry->total > MAX_RUN_POINTS ||
            entry->stored != level_end(entry->total, MAX(entry->stored, LEAST_SAMPLE_POINTS)))
            return false;
    return true;
}

block_store *store_open(byte_source *bytes, const uint8_t key[STORE_KEY_BYTES]) {
    block_store *store = g_new0(block_store, 1);
    store->bytes = *bytes;
    if (store_read_header(bytes, &store->header) && memcmp(store->header.key, key, STORE_KEY_BYTES) == 0 &&
        read_index(store))
        return store;
    store_close(store);
    return NULL;
}

void store_close(block_store *store) {
    if (!store)
        return;
    byte_source_close(&store->bytes);
    g_free(store->entries);
    g_free(store);
}

static size_t point_bytes(const schema *layout, const column_set *columns) {
    size_t bytes = sizeof(uint16_t);
    for (size_t i = 0; i < layout->column_count; i++)
        bytes += column_set_has(columns, i) ? layout->columns[i].size : 0;
    return bytes;
}

static uint8_t *exchange(uint8_t *stored, void *column, size_t first, size_t end, size_t size, bool writing) {
    if (column && writing)
        memcpy(stored, (uint8_t *)column + first * size, (end - first) * size);
    else if (column)
        memcpy((uint8_t *)column + first * size, stored, (end - first) * size);
    return stored + (end - first) * size;
}

// A block is stored in tiers: the smallest sample, and then each further level, with all of its columns.
// Returns the number of the last tier.
static int exchange_tiers(uint8_t *bytes, const block *points, uint32_t count, const column_set *columns,
                          uint32_t *checksums) {
    bool writing = checksums != NULL;
    int tier = 0;
    for (uint32_t first = 0, end; first < count; first = end, tier++) {
        end = level_end(points->total, MAX(first + 1, LEAST_SAMPLE_POINTS));
        uint8_t *start = bytes;
        bytes = exchange(bytes, points->order, first, end, sizeof *points->order, writing);
        for (size_t i = 0; i < points->layout->column_count; i++)
            if (column_set_has(columns, i))
                bytes =
                    exchange(bytes, points->columns[i], first, end, points->layout->columns[i].size, writing);
        if (writing)
            checksums[tier] =
                libdeflate_crc32(tier > 0 ? checksums[tier - 1] : 0, start, (size_t)(bytes - start));
    }
    return tier - 1;
}

block *store_read(const block_store *store, size_t index, const schema *layout, const column_set *kept,
                  uint32_t count, arena *scratch, stp_error *error) {
    const store_entry *entry = &store->entries[index];
    count = level_end(entry->total, CLAMP(count, MIN(LEAST_SAMPLE_POINTS, entry->stored), entry->stored));
    size_t size = count * point_bytes(layout, &store->header.columns);
    arena_reset(scratch);
    uint8_t *bytes = arena_take(scratch, size);
    block *points = bytes ? block_allocate(layout, kept, count, entry->total, entry->first_record) : NULL;
    if (!points) {
        error_set(error, STP_ERROR_MEMORY, "%s: not enough memory", store->header.source_name);
        return NULL;
    }
    if (byte_source_read(&store->bytes, entry->position, size, bytes, NULL) &&
        libdeflate_crc32(0, bytes, size) ==
            entry->checksums[exchange_tiers(bytes, points, count, &store->header.columns, NULL)]) {
        block_measure(points);
        return points;
    }
    error_set(error, STP_ERROR_IO, "%s: its copy in the cache is damaged; open it again",
              store->header.source_name);
    block_release(points);
    return NULL;
}

void store_begin(store_writer *writer) {
    memcpy(writer->header.magic, MAGIC, sizeof MAGIC);
    writer->end = sizeof writer->header;
}

bool store_add(store_writer *writer, const block *points, uint32_t count, const integer_box *bounds,
               arena *scratch, store_entry *out, stp_error *error) {
    size_t size = count * point_bytes(points->layout, &writer->header.columns);
    arena_reset(scratch);
    uint8_t *bytes = arena_take(scratch, size);
    if (!bytes)
        return FAIL_MEMORY(error, writer->header.source_name);
    *out = (store_entry){.position = atomic_fetch_add(&writer->end, size),
                         .first_record = points->first_record,
                         .total = points->total,
                         .stored = count,
                         .bounds = *bounds};
    exchange_tiers(bytes, points, count, &writer->header.columns, out->checksums);
    return output_overwrite(&writer->file, out->position, bytes, size, error);
}

bool store_finish(store_writer *writer, const store_entry *entries, size_t count, stp_error *error) {
    store_header *header = &writer->header;
    header->entry_count = count;
    header->index_position = writer->end;
    header->index_checksum = libdeflate_crc32(0, entries, count * sizeof *entries);
    header->checksum = header_checksum(header);
    writer->file.size = header->index_position;
    return output_append(&writer->file, entries, count * sizeof *entries, error) &&
           output_overwrite(&writer->file, 0, header, sizeof *header, error);
}
