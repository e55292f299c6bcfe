// Opening a LAS or LAZ file, and reading uncompressed points.
#include "formats/las/las.h"

#include "base/endian.h"

#include <inttypes.h>

// The same as LAZ's usual chunk, so that a file and its compressed twin give the same picture.
enum { PART_POINTS = LAZ_DEFAULT_CHUNK_POINTS };

// From a disk, few enough to stay in the cache. From a server, a part in one request.
static size_t records_at_a_time(const las_source *las) {
    return las->bytes.remote ? PART_POINTS : 4096;
}

static bool read_part(las_source *las, size_t part, void **columns, uint8_t *records, stp_error *error) {
    const schema *layout = &las->base.layout;
    const source_part *points = &las->base.parts[part];
    void *shifted[MAX_RECORD_BYTES];
    for (size_t first = 0; first < points->count; first += records_at_a_time(las)) {
        size_t count = MIN(records_at_a_time(las), points->count - first);
        if (!byte_source_read(&las->bytes,
                              las->points_position + (points->first_record + first) * las->record_bytes,
                              count * las->record_bytes, records, error))
            return false;
        shift_columns(layout, columns, first, shifted);
        schema_split(layout, records, count, shifted);
    }
    return true;
}

static bool read_parts(stp_source *source, const size_t *parts, size_t count, const read_request *request,
                       stp_error *error) {
    las_source *las = (las_source *)source;
    if (las->compression.compressor != LAZ_NONE)
        return laz_read(source, parts, count, request, error);
    uint8_t *records = arena_take(request->scratch, records_at_a_time(las) * las->record_bytes);
    void **columns = take_columns(&source->layout, request->columns, PART_POINTS, request->scratch);
    if (!records || !columns)
        return FAIL_MEMORY(error, source->name);
    for (size_t i = 0; i < count; i++)
        if (!read_part(las, parts[i], columns, records, error) ||
            !source_deliver(source, parts[i], 0, columns, source->parts[parts[i]].count, request, error))
            return false;
    return true;
}

static bool peek(stp_source *source, const size_t *parts, size_t count, uint8_t *records, stp_error *error) {
    const las_source *las = (las_source *)source;
    g_autofree byte_piece *pieces = g_new(byte_piece, count);
    for (size_t i = 0; i < count; i++) {
        uint64_t position = source->compressed ? las->chunks[parts[i]].position
                                               : las->points_position +
                                                     source->parts[parts[i]].first_record * las->record_bytes;
        uint8_t *record = records + i * las->record_bytes;
        pieces[i] = (byte_piece){position, las->record_bytes, record};
    }
    return byte_source_read_pieces(&las->bytes, pieces, count, error);
}

static void free_source(stp_source *source) {
    las_source *las = (las_source *)source;
    byte_source_close(&las->bytes);
    g_free(las->chunks);
    g_free(las);
}

static bool read_position(const las_source *las, uint64_t position, double out[3], stp_error *error) {
    int32_t stored[3];
    if (!byte_source_read(&las->bytes, position, sizeof stored, stored, error))
        return false;
    for (int axis = 0; axis < 3; axis++)
        out[axis] = stored[axis] * las->base.layout.fields[axis].scale + las->base.layout.fields[axis].offset;
    return true;
}

static bool record_is_zeros(const las_source *las, uint64_t index) {
    uint8_t record[MAX_RECORD_BYTES], zeros[MAX_RECORD_BYTES] = {0};
    return byte_source_read(&las->bytes, las->points_position + index * las->record_bytes, las->record_bytes,
                            record, NULL) &&
           memcmp(record, zeros, las->record_bytes) == 0;
}

// Downloaders and writers reserve a file's whole length, and leave zeros if they are stopped. Real points
// that are all zeros would be within the bounds.
static uint64_t records_before_zeros(const las_source *las, uint64_t held) {
    enum { FEWEST_ZEROS = 128 };
    const field *axes = las->base.layout.fields;
    if (held <= FEWEST_ZEROS ||
        box_contains(&las->base.claimed_bounds,
                     (double[3]){axes[0].offset, axes[1].offset, axes[2].offset}) ||
        !record_is_zeros(las, held - 1) || !record_is_zeros(las, held - FEWEST_ZEROS) ||
        record_is_zeros(las, 0))
        return held;
    uint64_t written = 0, zeros = held - FEWEST_ZEROS;
    while (zeros - written > 1) {
        uint64_t middle = written + (zeros - written) / 2;
        *(record_is_zeros(las, middle) ? &zeros : &written) = middle;
    }
    // Unless the header ends the points there, the last may be only half written.
    return zeros == las->claimed_points ? zeros : written;
}

// A writer that was stopped leaves a count that is too low, and bounds that are too small. Other bytes after
// the points, such as padding or an index, do not lie near those bounds when they are read as a point.
static bool surplus_is_points(const las_source *las) {
    if (las->claimed_points == 0 && (las->points_end - las->points_position) % las->record_bytes == 0)
        return true;
    box near = las->base.claimed_bounds;
    double margin = 2 * fmax(near.max[0] - near.min[0], near.max[1] - near.min[1]), point[3];
    for (int axis = 0; axis < 3; axis++) {
        near.min[axis] -= margin;
        near.max[axis] += margin;
    }
    return !record_is_zeros(las, las->claimed_points) &&
           read_position(las, las->points_position + las->claimed_points * las->record_bytes, point, NULL) &&
           (las->claimed_points == 0 || box_contains(&near, point));
}

static bool find_plain_parts(las_source *las, stp_error *error) {
    uint64_t room = (las->points_end - las->points_position) / las->record_bytes,
             held = records_before_zeros(las, room), count = las->claimed_points;
    char claimed[STP_COUNT_TEXT_SIZE];
    if (held < count) {
        las_note_damage(las, held < room ? "the end of the file is only zeros" : "the file is cut short");
        las->base.missing_points = count - held;
        count = held;
    } else if (held > count && surplus_is_points(las)) {
        las_note_damage(las, "its header counts only %s points", stp_format_count(claimed, count));
        count = held;
    }
    while (las->base.points < count)
        if (!source_add_part(&las->base, MIN(PART_POINTS, count - las->base.points)))
            return FAIL_MEMORY(error, las->base.name);
    return true;
}

static bool read_compression(las_source *las, stp_error *error) {
    // Decompressors have been known to leave the record behind, so the header has the say.
    if (las->header[LAS_POINT_FORMAT] == las->point_format)
        return true;
    const metadata_record *record = las_find_record(las, "laszip encoded", LASZIP_RECORD);
    if (!record)
        return FAIL(error, STP_ERROR_FORMAT,
                    "%s: the points are compressed, but the LASzip record that says how is missing",
                    las->base.name);
    g_autofree uint8_t *payload = las_read_payload(las, record, error);
    return payload && laz_layout_parse(&las->compression, payload, record->bytes, las->point_format,
                                       las->record_bytes, las->base.name, error);
}

static bool open_points(las_source *las, const stp_progress *progress, stp_error *error) {
    if (!las_read_header(las, error) || !las_add_extra_fields(las, error) || !read_compression(las, error))
        return false;
    bool compressed = las->base.compressed = las->compression.compressor != LAZ_NONE;
    g_snprintf(las->base.format, sizeof las->base.format, "%s 1.%u, point format %u",
               !compressed                       ? "LAS"
               : las_find_record(las, "copc", 1) ? "COPC LAZ"
                                                 : "LAZ",
               las->minor_version, las->point_format);
    if (!(compressed ? laz_find_chunks(las, progress, error) : find_plain_parts(las, error)))
        return false;
    if (compressed && !copc_read_hierarchy(las, error))
        return false;
    if (las->base.points > 0)
        return read_position(las, compressed ? las->chunks[0].position : las->points_position,
                             las->base.first_point, error);
    char count[STP_COUNT_TEXT_SIZE];
    if (las->base.missing_points > 0)
        return FAIL(error, STP_ERROR_FORMAT, "%s: %s; none of its %s points can be read", las->base.name,
                    las->base.damage, stp_format_count(count, las->base.missing_points));
    return true;
}

static const source_methods METHODS = {read_parts, peek, las_find_crs, free_source};

const las_source *source_as_las(const stp_source *source) {
    while (source->inner)
        source = source->inner;
    return source->methods == &METHODS ? (const las_source *)source : NULL;
}

stp_source *las_open(stp_context *context, byte_source *bytes, const stp_progress *progress,
                     stp_error *error) {
    las_source *las = g_new0(las_source, 1);
    las->bytes = *bytes;
    source_init(&las->base, &METHODS, context, bytes->name);
    las->base.bytes = &las->bytes;
    if (open_points(las, progress, error))
        return &las->base;
    stp_source_close(&las->base);
    return NULL;
}
