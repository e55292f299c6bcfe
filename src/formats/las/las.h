// LAS and LAZ files, as their readers share them.
#pragma once

#include "base/byte_source.h"
#include "data/source.h"
#include "formats/laz/chunk.h"

// Where the fields of the header lie.
enum {
    LAS_SOURCE_ID = 4,
    LAS_GLOBAL_ENCODING = 6,
    LAS_VERSION = 24,
    LAS_SOFTWARE = 58,
    LAS_CREATION_DAY = 90,
    LAS_HEADER_SIZE = 94,
    LAS_POINTS_POSITION = 96,
    LAS_VLR_COUNT = 100,
    LAS_POINT_FORMAT = 104,
    LAS_RECORD_BYTES = 105,
    LAS_LEGACY_COUNT = 107,
    LAS_LEGACY_RETURNS = 111,
    LAS_SCALE = 131,
    LAS_OFFSET = 155,
    LAS_BOUNDS = 179, // for each axis the maximum, then the minimum
    LAS_WAVEFORM_POSITION = 227,
    LAS_EVLR_POSITION = 235,
    LAS_EVLR_COUNT = 243,
    LAS_COUNT = 247,
    LAS_RETURNS = 255,
    LAS_TIME_BOUNDS = 375,
    LAS_TIME_OFFSET = 391,
    LAS_LONGEST_HEADER = 393,
};

enum { LAS_ENCODING_STANDARD_TIME = 1, LAS_ENCODING_WKT = 16, LAS_ENCODING_TIME_OFFSET = 64 };
enum { LAS_COMPRESSED = 0x80, LAS_LAST_FORMAT = 10, VLR_HEAD = 54, EVLR_HEAD = 60 };
enum {
    LASZIP_RECORD = 22204,
    EXTRA_BYTES_RECORD = 4,
    WKT_RECORD = 2112,
    GEOTIFF_RECORD = 34735,
    WAVEFORM_RECORD = 65535
};

// Some writers of LAS 1.3 call its owner "LAS_Spec".
static inline bool las_is_waveforms(const metadata_record *record) {
    return record->id == WAVEFORM_RECORD &&
           (strcmp(record->owner, "LASF_Spec") == 0 || strcmp(record->owner, "LAS_Spec") == 0);
}

typedef struct {
    stp_source base;
    byte_source bytes;
    uint8_t header[LAS_LONGEST_HEADER]; // zeros past its real end
    unsigned minor_version, point_format, record_bytes;
    uint64_t claimed_points;
    uint64_t points_position, points_end; // the end is where the EVLRs or the file's end begin
    laz_layout compression;
    laz_table_entry *chunks; // one for each part
    bool exact_chunks;       // their lengths are known to the byte
} las_source;

stp_source *las_open(stp_context *context, byte_source *bytes, const stp_progress *progress,
                     stp_error *error);

// NULL unless the source is a LAS or LAZ file.
const las_source *source_as_las(const stp_source *source);

static inline unsigned las_header_size(unsigned minor_version) {
    return minor_version < 3 ? 227 : minor_version == 3 ? 235 : minor_version == 4 ? 375 : LAS_LONGEST_HEADER;
}

// The header, and the list of VLRs and EVLRs.
bool las_read_header(las_source *las, stp_error *error);

// The last such record, which supersedes any before it. NULL if there is none.
const metadata_record *las_find_record(const las_source *las, const char *owner, unsigned id);

// The payload, followed by a NUL. Free it with g_free.
void *las_read_payload(const las_source *las, const metadata_record *record, stp_error *error);

void las_note_damage(las_source *las, const char *format, ...) G_GNUC_PRINTF(2, 3);

// The standard fields of a point format.
void las_add_fields(schema *layout, unsigned point_format);

// The fields that the extra bytes records describe, and one for each byte that they do not.
bool las_add_extra_fields(las_source *las, stp_error *error);

// The descriptors of the fields whose columns start at `first_byte` or later.
GBytes *las_describe_extras(const schema *layout, unsigned first_byte);

void las_find_crs(stp_source *source, crs *out);

// The parts of a compressed file, from its chunk table or by walking it.
bool laz_find_chunks(las_source *las, const stp_progress *progress, stp_error *error);

// Gives the parts of a COPC file their boxes. A hierarchy that makes no sense is ignored, since the chunk
// table finds every point without it.
bool copc_read_hierarchy(las_source *las, stp_error *error);

bool laz_read(stp_source *source, const size_t *parts, size_t count, const read_request *request,
              stp_error *error);

// Decodes and drops the pointwise chunk at `extent`, which may claim more bytes than it has. Sets the bytes
// to those that it really has, or to 0 if it is not whole.
bool laz_measure_chunk(las_source *las, laz_table_entry *extent, arena *scratch, stp_error *error);

// The place of each byte of the record in `columns`, in `scratch`. NULL when memory runs out.
byte_column *laz_byte_columns(const schema *layout, void *const *columns, arena *scratch);
