// The LAZ codec for plain LAS records, which tests find easier than columns.
#pragma once

#include "formats/laz/chunk.h"

// The usual layout for the format, with every item in that version where it has one.
laz_layout layout_in_version(unsigned point_format, unsigned extra_bytes, unsigned version);

// Both code `count` chunks side by side. The caller frees what they put in `out`.
void encode_records(const laz_layout *layout, GBytes *const *records, int count, GBytes **out);
// A chunk that is not whole gives NULL.
void decode_records(const laz_layout *layout, GBytes *const *chunks, const uint32_t *points, int count,
                    GBytes **out);

GBytes *encode_table(const laz_layout *layout, laz_table_entry *entries, size_t count);
