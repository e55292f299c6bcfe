// The LASzip VLR: how a file's records are cut into items and chunks.
#pragma once

#include "base/error.h"

typedef enum { LAZ_NONE, LAZ_POINTWISE, LAZ_CHUNKED, LAZ_LAYERED } laz_compressor;

// The pieces of a record, in the order in which they are stored.
typedef enum { LAZ_POINT, LAZ_TIME, LAZ_COLOR, LAZ_WAVE, LAZ_EXTRA, LAZ_ITEM_KINDS } laz_item_kind;

enum { LAZ_DEFAULT_CHUNK_POINTS = 50000, LAZ_LAYOUT_MAX_BYTES = 34 + 6 * LAZ_ITEM_KINDS };

typedef struct {
    unsigned offset, size; // size 0: the records have no such item
    unsigned version;
} laz_item;

typedef struct {
    laz_compressor compressor;
    uint32_t chunk_points; // 0: each chunk has its own count
    unsigned record_bytes;
    laz_item items[LAZ_ITEM_KINDS];
} laz_layout;

// What LASzip writes by default for such records.
laz_layout laz_layout_for(unsigned point_format, unsigned record_bytes);

bool laz_layout_parse(laz_layout *layout, const uint8_t *payload, size_t size, unsigned point_format,
                      unsigned record_bytes, const char *name, stp_error *error);

// Returns the payload's size.
size_t laz_layout_write(const laz_layout *layout, uint8_t payload[LAZ_LAYOUT_MAX_BYTES]);

// The range-coded streams in one chunk: its layers, or the single one of a pointwise chunk.
size_t laz_stream_count(const laz_layout *layout);
