#include "formats/las/las.h"

#include "base/endian.h"
#include "base/text.h"

#include <inttypes.h>

enum { MOST_RECORDS = 100000, LARGEST_PARSED_PAYLOAD = 16 << 20 };

#define FAIL_FORMAT(las, error, format, ...)                                                                 \
    FAIL(error, STP_ERROR_FORMAT, "%s: " format, (las)->base.name, __VA_ARGS__)

void las_note_damage(las_source *las, const char *format, ...) {
    char *damage = las->base.damage;
    if (damage[0])
        g_strlcat(damage, "; ", sizeof las->base.damage);
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(damage + strlen(damage), sizeof las->base.damage - strlen(damage), format, arguments);
    va_end(arguments);
}

static bool read_fixed_part(las_source *las, stp_error *error) {
    uint8_t *header = las->header;
    if (las->bytes.size < las_header_size(0))
        return FAIL_FORMAT(las, error, "the file is cut short inside its header, after %" PRIu64 " bytes",
                           las->bytes.size);
    if (!byte_source_read(&las->bytes, 0, MIN(las->bytes.size, sizeof las->header), header, error))
        return false;
    las->minor_version = header[LAS_VERSION + 1];
    if (header[LAS_VERSION] != 1 || las->minor_version > 5)
        return FAIL_FORMAT(las, error, "unknown LAS version %u.%u; 1.0 to 1.5 can be read",
                           header[LAS_VERSION], las->minor_version);
    unsigned size = load_u16(header + LAS_HEADER_SIZE);
    las->points_position = load_u32(header + LAS_POINTS_POSITION);
    // Some writers of LAS 1.3 leave out its one new field, which only waveforms need.
    if (size < las_header_size(las->minor_version == 3 ? 2 : MIN(las->minor_version, 4)))
        return FAIL_FORMAT(las, error, "the header is damaged: it gives its own size as %u bytes", size);
    if (las->points_position < size)
        return FAIL_FORMAT(las, error,
                           "the header was never finished, or is damaged: it puts the points at byte %" PRIu64
                           ", inside itself",
                           las->points_position);
    if (las->points_position > las->bytes.size)
        return FAIL_FORMAT(las, error,
                           "the file is cut short: it ends at byte %" PRIu64
                           ", before its points begin at %" PRIu64,
                           las->bytes.size, las->points_position);
    size = MIN(size, las_header_size(las->minor_version));
    memset(header + size, 0, sizeof las->header - size);
    return true;
}

static bool read_point_layout(las_source *las, stp_error *error) {
    const uint8_t *header = las->header;
    las->point_format = header[LAS_POINT_FORMAT] & 63;
    las->record_bytes = load_u16(header + LAS_RECORD_BYTES);
    if (las->point_format > LAS_LAST_FORMAT)
        return FAIL_FORMAT(las, error, "unknown point format %u; 0 to 10 can be read", las->point_format);
    schema *layout = &las->base.layout;
    las_add_fields(layout, las->point_format);
    if (las->record_bytes < layout->record_bytes)
        return FAIL_FORMAT(las, error,
                           "the header is damaged: records of %u bytes are too short for point format %u",
                           las->record_bytes, las->point_format);
    if (las->record_bytes > MAX_RECORD_BYTES)
        return FAIL_FORMAT(las, error, "records of %u bytes are past the limit of %d", las->record_bytes,
                           MAX_RECORD_BYTES);
    for (size_t axis = 0; axis < 3; axis++) {
        field *coordinate = &layout->fields[axis];
        coordinate->scale = load_f64(header + LAS_SCALE + 8 * axis);
        coordinate->offset = load_f64(header + LAS_OFFSET + 8 * axis);
        if (!(fabs(coordinate->scale) >= 1e-20 && fabs(coordinate->scale) <= 1e6 &&
              fabs(coordinate->offset) <= 1e15))
            return FAIL_FORMAT(las, error, "the header is damaged: %c has scale %g and offset %g",
                               "XYZ"[axis], coordinate -> scale, coordinate -> offset);
        las->base.claimed_bounds.max[axis] = load_f64(header + LAS_BOUNDS + 16 * axis);
        las->base.claimed_bounds.min[axis] = load_f64(header + LAS_BOUNDS + 16 * axis + 8);
    }
    // Where the two counts disagree the standard prefers the old one, unless that has merely overflowed.
    uint32_t legacy = load_u32(header + LAS_LEGACY_COUNT);
    uint64_t count = load_u64(header + LAS_COUNT);
    bool overflowed = count > UINT32_MAX && (legacy == (uint32_t)count || legacy == UINT32_MAX);
    las->claimed_points = legacy == 0 || overflowed ? count : legacy;
    return true;
}

// Lists up to `count` records, and sets it to the number that did not fit before `end`.
static bool list_records(las_source *las, uint64_t position, uint64_t end, uint32_t *count, bool extended,
                         stp_error *error) {
    size_t head_size = extended ? EVLR_HEAD : VLR_HEAD;
    for (; *count > 0 && position <= end && end - position >= head_size; --*count) {
        uint8_t head[EVLR_HEAD];
        if (las->base.metadata_count == MOST_RECORDS)
            return FAIL_FORMAT(las, error, "it has more than the limit of %d VLRs and EVLRs", MOST_RECORDS);
        if (!byte_source_read(&las->bytes, position, head_size, head, error))
            return false;
        metadata_record record = {.id = load_u16(head + 18),
                                  .extended = extended,
                                  .position = position + head_size,
                                  .bytes = extended ? load_u64(head + 20) : load_u16(head + 20)};
        if (record.bytes > end - record.position)
            break;
        text_copy(record.owner, sizeof record.owner, head + 2, 16);
        text_copy(record.description, sizeof record.description, head + head_size - 32, 32);
        las->base.metadata = g_renew(metadata_record, las->base.metadata, las->base.metadata_count + 1);
        las->base.metadata[las->base.metadata_count++] = record;
        position = record.position + record.bytes;
    }
    return true;
}

static bool list_extended_records(las_source *las, stp_error *error) {
    uint64_t position = load_u64(las->header + LAS_EVLR_POSITION);
    uint32_t count = load_u32(las->header + LAS_EVLR_COUNT);
    // LAS 1.3 has one EVLR at most, the waveforms. Its position is often set when they are in another file.
    if (las->minor_version == 3 && load_u16(las->header + LAS_GLOBAL_ENCODING) & 2) {
        position = load_u64(las->header + LAS_WAVEFORM_POSITION);
        count = position >= las->points_position && position < las->bytes.size;
    }
    las->points_end = las->bytes.size;
    if (count == 0)
        return true;
    if (position >= las->points_position) {
        size_t listed = las->base.metadata_count;
        if (!list_records(las, position, las->bytes.size, &count, true, error))
            return false;
        if (las->base.metadata_count > listed)
            las->points_end = position;
    }
    if (count > 0 && las->minor_version > 3)
        las_note_damage(las, "%" PRIu32 " of its EVLRs %s cut off or damaged", count,
                        count > 1 ? "are" : "is");
    return true;
}

bool las_read_header(las_source *las, stp_error *error) {
    if (!read_fixed_part(las, error) || !read_point_layout(las, error))
        return false;
    text_copy(las->base.software, sizeof las->base.software, las->header + LAS_SOFTWARE, 32);
    uint32_t count = load_u32(las->header + LAS_VLR_COUNT);
    if (!list_records(las, load_u16(las->header + LAS_HEADER_SIZE), las->points_position, &count, false,
                      error))
        return false;
    if (count > 0)
        las_note_damage(las, "%" PRIu32 " of its VLRs would run into the points", count);
    return list_extended_records(las, error);
}

const metadata_record *las_find_record(const las_source *las, const char *owner, unsigned id) {
    for (size_t i = las->base.metadata_count; i-- > 0;)
        if (las->base.metadata[i].id == id && strcmp(las->base.metadata[i].owner, owner) == 0)
            return &las->base.metadata[i];
    return NULL;
}

void *las_read_payload(const las_source *las, const metadata_record *record, stp_error *error) {
    if (record->bytes > LARGEST_PARSED_PAYLOAD) {
        error_set(error, STP_ERROR_FORMAT, "%s: its %s record %u is past the limit of 16 MiB", las->base.name,
                  record->owner, record->id);
        return NULL;
    }
    g_autofree char *payload = g_malloc0(record->bytes + 1);
    return byte_source_read(&las->bytes, record->position, record->bytes, payload, error)
               ? g_steal_pointer(&payload)
               : NULL;
}
