// Everything about a LAS file to be written except its points: the header and the metadata records.
#pragma once

#include "formats/las/las.h"

// A VLR or EVLR with its head: a stretch of an open file, or bytes of its own.
typedef struct {
    metadata_record described;
    const byte_source *from;
    GBytes *made;
} las_record;

typedef struct {
    uint8_t header[LAS_LONGEST_HEADER];
    GArray *records; // of las_record
    // What some writers put after the header's own fields, and between the VLRs and the points.
    las_record header_extension, padding;
} las_template;

// Starts from what `first` has, if it is a LAS file, and from an empty LAS 1.4 header otherwise. The
// records that describe its compression or index its points are left behind.
void las_template_init(las_template *file, const stp_source *first);
void las_template_free(las_template *file);

// Adds the records of another input that the template has no counterpart of, except those for its
// coordinate system, its extra bytes and its waveforms.
void las_template_merge(las_template *file, const stp_source *other);

// `layout` begins with the standard fields of the format. The version rises as far as they and the count
// need. With `describe_extras`, the extra bytes records are replaced by one for the fields after those.
void las_template_set_points(las_template *file, const schema *layout, unsigned point_format,
                             uint64_t most_points, bool describe_extras);

// Says of the GPS times what that file says of its own.
void las_template_take_time_base(las_template *file, const las_source *las);

// Replaces the records for the coordinate system, unless `wkt` is NULL, and says in the header that it is
// WKT.
void las_template_set_crs(las_template *file, const char *wkt);
bool las_template_has_wkt(const las_template *file);

las_record las_record_make(const char *owner, unsigned id, const char *description, const void *payload,
                           size_t size, bool extended);
