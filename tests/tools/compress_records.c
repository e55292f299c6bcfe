// Makes the parts of a LAZ file from the records on standard input, for tests to assemble or damage.
// usage: compress-records FORMAT EXTRA_BYTES ITEM_VERSION COMPRESSOR CHUNK_POINTS [POINTS_OF_A_CHUNK...]
// Writes the VLR's payload, each chunk and the chunk table, each after its length as a u32.
#include "tools/laz_records.h"

#include <stdio.h>

enum { FIRST_CHUNK_ARGUMENT = 6 };

static unsigned number(const char *text) {
    return (unsigned)g_ascii_strtoull(text, NULL, 10);
}

static void write_and_free(GBytes *part) {
    uint32_t size = g_bytes_get_size(part);
    fwrite(&size, sizeof size, 1, stdout);
    fwrite(g_bytes_get_data(part, NULL), 1, size, stdout);
    g_bytes_unref(part);
}

static GBytes *read_records(size_t size) {
    uint8_t *bytes = g_malloc(size);
    if (fread(bytes, 1, size, stdin) != size)
        g_error("too few records");
    return g_bytes_new_take(bytes, size);
}

int main(int count, char **arguments) {
    if (count < FIRST_CHUNK_ARGUMENT)
        g_error("too few arguments");
    laz_layout layout = layout_in_version(number(arguments[1]), number(arguments[2]), number(arguments[3]));
    layout.compressor = number(arguments[4]);
    layout.chunk_points = number(arguments[5]);
    uint8_t payload[LAZ_LAYOUT_MAX_BYTES];
    write_and_free(g_bytes_new(payload, laz_layout_write(&layout, payload)));

    size_t chunks = count - FIRST_CHUNK_ARGUMENT;
    g_autofree laz_table_entry *entries = g_new0(laz_table_entry, chunks);
    for (size_t i = 0; i < chunks; i++) {
        entries[i].points = number(arguments[FIRST_CHUNK_ARGUMENT + i]);
        if (entries[i].points == 0)
            continue;
        g_autoptr(GBytes) records = read_records(entries[i].points * layout.record_bytes);
        GBytes *chunk = NULL;
        encode_records(&layout, &records, 1, &chunk);
        entries[i].bytes = g_bytes_get_size(chunk);
        write_and_free(chunk);
    }
    write_and_free(encode_table(&layout, entries, chunks));
    return fflush(stdout) != 0;
}
