// A file of blocks, or of their first levels, from which any prefix is one read. It holds the machine's
// own structs: it is a cache, and one that does not match is made again.
#pragma once

#include "base/output_file.h"
#include "data/block.h"
#include "data/tally.h"

enum { STORE_KEY_BYTES = 32, STORE_TIERS = 13 };

typedef struct {
    uint64_t position, first_record;
    uint32_t total, stored;
    integer_box bounds;
    uint32_t checksums[STORE_TIERS]; // of the bytes up to the end of each tier
    uint32_t unused;
} store_entry;

typedef struct {
    char magic[16];
    uint8_t key[STORE_KEY_BYTES]; // stands for the source as it was
    char source_name[1024];
    column_set columns;
    point_tally tally;
    uint64_t points, entry_count, index_position;
    uint32_t sorted; // the blocks are not the source's runs but a spatial sort of all its points
    uint32_t index_checksum, unused, checksum;
} store_header;

typedef struct {
    byte_source bytes;
    store_header header;
    store_entry *entries;
} block_store;

// False, with no more said, if the file is not a whole store of this version.
bool store_read_header(const byte_source *bytes, store_header *out);

// Takes over `bytes`, also on failure. NULL if the file is not whole, or has another key.
block_store *store_open(byte_source *bytes, const uint8_t key[STORE_KEY_BYTES]);
void store_close(block_store *store);

// The levels that reach `count` points, or all that are stored. `kept` must be among the store's columns.
block *store_read(const block_store *store, size_t index, const schema *layout, const column_set *kept,
                  uint32_t count, arena *scratch, stp_error *error);

// Any thread may add blocks.
typedef struct {
    output_file file;
    store_header header;
    atomic_uint_fast64_t end;
} store_writer;

// The file is open, and the header has all but its counts and checksums.
void store_begin(store_writer *writer);
bool store_add(store_writer *writer, const block *points, uint32_t count, const integer_box *bounds,
               arena *scratch, store_entry *out, stp_error *error);
bool store_finish(store_writer *writer, const store_entry *entries, size_t count, stp_error *error);
