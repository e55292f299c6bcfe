#include "formats/las/template.h"

static bool is_crs(const metadata_record *record) {
    return strcmp(record->owner, "LASF_Projection") == 0 ||
           (strcmp(record->owner, "liblas") == 0 && record->id == WKT_RECORD);
}

static bool is_extra_bytes(const metadata_record *record) {
    return strcmp(record->owner, "LASF_Spec") == 0 && record->id == EXTRA_BYTES_RECORD;
}

// These speak of where points lie in the file that they came from.
static bool is_structure(const metadata_record *record) {
    enum { SPATIAL_INDEX_RECORD = 30 };
    return strcmp(record->owner, "laszip encoded") == 0 || strcmp(record->owner, "copc") == 0 ||
           (g_ascii_strcasecmp(record->owner, "LAStools") == 0 && record->id == SPATIAL_INDEX_RECORD);
}

static void clear_record(void *record) {
    g_clear_pointer(&((las_record *)record)->made, g_bytes_unref);
}

static las_record stretch_of(const las_source *las, uint64_t position, uint64_t end) {
    return (las_record){
        {.position = position, .bytes = end > position ? end - position : 0}, &las->bytes, NULL};
}

static void add_copy(las_template *file, const las_source *las, const metadata_record *record) {
    las_record copy = {*record, &las->bytes, NULL};
    copy.described.position -= record->extended ? EVLR_HEAD : VLR_HEAD;
    copy.described.bytes += record->extended ? EVLR_HEAD : VLR_HEAD;
    g_array_append_val(file->records, copy);
}

static void stamp_header(uint8_t *header) {
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    memset(header + LAS_SOFTWARE, 0, 32);
    memcpy(header + LAS_SOFTWARE, "stippel " STP_VERSION, sizeof("stippel " STP_VERSION));
    store_u16(header + LAS_CREATION_DAY, (uint16_t)g_date_time_get_day_of_year(now));
    store_u16(header + LAS_CREATION_DAY + 2, (uint16_t)g_date_time_get_year(now));
}

void las_template_init(las_template *file, const stp_source *first) {
    *file = (las_template){.header = {'L', 'A', 'S', 'F', [LAS_VERSION] = 1, 4},
                           .records = g_array_new(FALSE, FALSE, sizeof(las_record))};
    g_array_set_clear_func(file->records, clear_record);
    const las_source *las = source_as_las(first);
    if (!las) {
        stamp_header(file->header);
        return;
    }
    memcpy(file->header, las->header, sizeof file->header);
    uint64_t end = load_u16(las->header + LAS_HEADER_SIZE);
    file->header_extension = stretch_of(las, las_header_size(las->minor_version), end);
    for (const metadata_record *record = first->metadata; record < first->metadata + first->metadata_count;
         record++) {
        if (!record->extended)
            end = record->position + record->bytes;
        if (!is_structure(record))
            add_copy(file, las, record);
    }
    file->padding = stretch_of(las, end, las->points_position);
}

void las_template_free(las_template *file) {
    g_clear_pointer(&file->records, g_array_unref);
}

static const metadata_record *record_at(const las_template *file, size_t index) {
    return &g_array_index(file->records, las_record, index).described;
}

void las_template_merge(las_template *file, const stp_source *other) {
    const las_source *las = source_as_las(other);
    size_t known = file->records->len;
    stamp_header(file->header);
    if (!las || load_u16(las->header + LAS_SOURCE_ID) != load_u16(file->header + LAS_SOURCE_ID))
        store_u16(file->header + LAS_SOURCE_ID, 0);
    for (const metadata_record *record = other->metadata;
         las && record < other->metadata + other->metadata_count; record++) {
        bool skip =
            is_structure(record) || is_crs(record) || is_extra_bytes(record) || las_is_waveforms(record);
        for (size_t i = 0; !skip && i < known; i++)
            skip =
                record_at(file, i)->id == record->id && strcmp(record_at(file, i)->owner, record->owner) == 0;
        if (!skip)
            add_copy(file, las, record);
    }
}

static void remove_records(las_template *file, bool (*matches)(const metadata_record *record)) {
    for (guint i = file->records->len; i-- > 0;)
        if (matches(record_at(file, i)))
            g_array_remove_index(file->records, i);
}

static void raise_version(las_template *file, unsigned minor) {
    if (file->header[LAS_VERSION + 1] >= minor)
        return;
    file->header[LAS_VERSION + 1] = (uint8_t)minor;
    file->header_extension = (las_record){0};
}

las_record las_record_make(const char *owner, unsigned id, const char *description, const void *payload,
                           size_t size, bool extended) {
    size_t head = extended ? EVLR_HEAD : VLR_HEAD;
    uint8_t *bytes = g_malloc0(head + size);
    memcpy(bytes + 2, owner, strnlen(owner, 16));
    store_u16(bytes + 18, (uint16_t)id);
    memcpy(bytes + 20, &(uint64_t){size}, extended ? 8 : 2);
    memcpy(bytes + head - 32, description, strnlen(description, 32));
    memcpy(bytes + head, payload, size);
    las_record record = {
        {.id = id, .extended = extended, .bytes = head + size}, NULL, g_bytes_new_take(bytes, head + size)};
    g_strlcpy(record.described.owner, owner, sizeof record.described.owner);
    return record;
}

static void add_made(las_template *file, const char *owner, unsigned id, const char *description,
                     const void *payload, size_t size) {
    las_record record = las_record_make(owner, id, description, payload, size, size > UINT16_MAX);
    g_array_append_val(file->records, record);
}

void las_template_set_points(las_template *file, const schema *layout, unsigned point_format,
                             uint64_t most_points, bool describe_extras) {
    unsigned standard_bytes = laz_layout_for(point_format, layout->record_bytes).items[LAZ_EXTRA].offset;
    if (describe_extras)
        remove_records(file, is_extra_bytes);
    if (describe_extras && layout->record_bytes > standard_bytes) {
        g_autoptr(GBytes) descriptors = las_describe_extras(layout, standard_bytes);
        add_made(file, "LASF_Spec", EXTRA_BYTES_RECORD, "Extra bytes", g_bytes_get_data(descriptors, NULL),
                 g_bytes_get_size(descriptors));
    }
    if ((file->header[LAS_POINT_FORMAT] & 63) != point_format)
        raise_version(file, point_format >= 6 ? 4 : point_format >= 4 ? 3 : point_format >= 2 ? 2 : 0);
    for (size_t i = 0; i < file->records->len; i++)
        if (record_at(file, i)->extended)
            raise_version(file, las_is_waveforms(record_at(file, i)) ? 3 : 4);
    if (most_points > UINT32_MAX)
        raise_version(file, 4);
    file->header[LAS_POINT_FORMAT] = (uint8_t)point_format;
    store_u16(file->header + LAS_RECORD_BYTES, (uint16_t)layout->record_bytes);
    for (size_t axis = 0; axis < 3; axis++) {
        store_f64(file->header + LAS_SCALE + 8 * axis, layout->fields[axis].scale);
        store_f64(file->header + LAS_OFFSET + 8 * axis, layout->fields[axis].offset);
    }
}

void las_template_take_time_base(las_template *file, const las_source *las) {
    const unsigned bits = LAS_ENCODING_STANDARD_TIME | LAS_ENCODING_TIME_OFFSET,
                   theirs = load_u16(las->header + LAS_GLOBAL_ENCODING) & bits;
    if ((load_u16(file->header + LAS_GLOBAL_ENCODING) & bits) != theirs)
        raise_version(file, theirs & LAS_ENCODING_TIME_OFFSET ? 5 : 2);
    store_u16(file->header + LAS_GLOBAL_ENCODING,
              (uint16_t)((load_u16(file->header + LAS_GLOBAL_ENCODING) & ~bits) | theirs));
    memcpy(file->header + LAS_TIME_OFFSET, las->header + LAS_TIME_OFFSET, 2);
}

bool las_template_has_wkt(const las_template *file) {
    bool found = false;
    for (size_t i = 0; i < file->records->len; i++)
        found |=
            record_at(file, i)->id == WKT_RECORD && strcmp(record_at(file, i)->owner, "LASF_Projection") == 0;
    return found && load_u16(file->header + LAS_GLOBAL_ENCODING) & LAS_ENCODING_WKT;
}

void las_template_set_crs(las_template *file, const char *wkt) {
    if (wkt) {
        remove_records(file, is_crs);
        add_made(file, "LASF_Projection", WKT_RECORD, "OGC WKT coordinate system", wkt, strlen(wkt) + 1);
    }
    raise_version(file, 4);
    store_u16(file->header + LAS_GLOBAL_ENCODING,
              load_u16(file->header + LAS_GLOBAL_ENCODING) | LAS_ENCODING_WKT);
}
