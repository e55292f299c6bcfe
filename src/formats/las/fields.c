// The fields of each point format, and of the extra bytes after them.
#include "formats/las/las.h"

#include "base/endian.h"
#include "base/text.h"

static void add_class_flags(schema *layout, unsigned shift) {
    schema_add_bits(layout, "synthetic", shift, 1);
    schema_add_bits(layout, "key_point", shift + 1, 1);
    schema_add_bits(layout, "withheld", shift + 2, 1);
}

static void add_scan_flags(schema *layout) {
    schema_add_bits(layout, "scan_direction", 6, 1);
    schema_add_bits(layout, "edge_of_flight_line", 7, 1);
}

static void add_legacy_core(schema *layout) {
    schema_add_bits(layout, "return_number", 0, 3);
    schema_add_bits(layout, "number_of_returns", 3, 3);
    add_scan_flags(layout);
    schema_add_bits(layout, "class", 0, 5);
    add_class_flags(layout, 5);
    schema_add(layout, "scan_angle", TYPE_I8);
    schema_add(layout, "user_data", TYPE_U8);
}

static void add_core(schema *layout) {
    schema_add_bits(layout, "return_number", 0, 4);
    schema_add_bits(layout, "number_of_returns", 4, 4);
    add_class_flags(layout, 0);
    schema_add_bits(layout, "overlap", 3, 1);
    schema_add_bits(layout, "scanner_channel", 4, 2);
    add_scan_flags(layout);
    schema_add(layout, "class", TYPE_U8);
    schema_add(layout, "user_data", TYPE_U8);
    schema_add(layout, "scan_angle", TYPE_I16)->scale = 0.006;
}

void las_add_fields(schema *layout, unsigned point_format) {
    const laz_layout standard = laz_layout_for(point_format, MAX_RECORD_BYTES);
    schema_add(layout, "x", TYPE_I32);
    schema_add(layout, "y", TYPE_I32);
    schema_add(layout, "z", TYPE_I32);
    schema_add(layout, "intensity", TYPE_U16);
    if (point_format < 6)
        add_legacy_core(layout);
    else
        add_core(layout);
    schema_add(layout, "point_source_id", TYPE_U16);
    if (point_format >= 6 || standard.items[LAZ_TIME].size)
        schema_add(layout, "gps_time", TYPE_F64);
    static const char *const CHANNELS[] = {"red", "green", "blue", "nir"};
    for (unsigned channel = 0;
         channel < G_N_ELEMENTS(CHANNELS) && 2 * channel < standard.items[LAZ_COLOR].size; channel++)
        schema_add(layout, CHANNELS[channel], TYPE_U16);
    if (standard.items[LAZ_WAVE].size) {
        schema_add(layout, "wave_descriptor", TYPE_U8);
        schema_add(layout, "wave_position", TYPE_U64);
        schema_add(layout, "wave_size", TYPE_U32);
        static const char *const FLOATS[] = {"wave_location", "wave_dx", "wave_dy", "wave_dz"};
        for (size_t i = 0; i < G_N_ELEMENTS(FLOATS); i++)
            schema_add(layout, FLOATS[i], TYPE_F32);
    }
}

// The layout of one descriptor. No-data, scale and offset have room for three members each.
enum {
    EXTRA_TYPE = 2,
    EXTRA_OPTIONS = 3,
    EXTRA_NAME = 4,
    EXTRA_NO_DATA = 40,
    EXTRA_SCALE = 112,
    EXTRA_OFFSET = 136,
    EXTRA_DESCRIPTION = 160,
    EXTRA_DESCRIPTOR_BYTES = 192,
};
enum { HAS_NO_DATA = 1, HAS_SCALE = 8, HAS_OFFSET = 16 };

static void apply_options(field *added, const uint8_t *descriptor, size_t member) {
    unsigned options = descriptor[EXTRA_OPTIONS];
    const uint8_t *no_data = descriptor + EXTRA_NO_DATA + 8 * member;
    double scale = load_f64(descriptor + EXTRA_SCALE + 8 * member),
           offset = load_f64(descriptor + EXTRA_OFFSET + 8 * member);
    added->has_no_data = options & HAS_NO_DATA;
    added->no_data = added->type >= TYPE_F32 ? load_f64(no_data)
                     : added->type % 2       ? (double)load_i64(no_data)
                                             : (double)load_u64(no_data);
    if (added->type == TYPE_F32 && fabs(added->no_data) <= G_MAXFLOAT)
        added->no_data = (float)added->no_data;
    if (options & HAS_SCALE && isfinite(scale) && scale != 0)
        added->scale = scale;
    if (options & HAS_OFFSET && isfinite(offset))
        added->offset = offset;
}

// False if the descriptor has an unknown type or describes more than the record holds.
static bool add_described(schema *layout, const uint8_t *descriptor, unsigned record_bytes) {
    // Type 0 is a run of plain bytes; 11 to 30 are pairs and triples, from before LAS 1.4 R14.
    unsigned code = descriptor[EXTRA_TYPE];
    value_type type = code == 0 ? TYPE_U8 : (code - 1) % TYPE_COUNT;
    unsigned members = code == 0 ? descriptor[EXTRA_OPTIONS] : (code - 1) / TYPE_COUNT + 1;
    if (code > 3 * TYPE_COUNT || layout->record_bytes + members * value_size(type) > record_bytes)
        return false;
    char stem[40], name[STP_NAME_SIZE];
    text_copy(stem, sizeof stem, descriptor + EXTRA_NAME, 32);
    for (unsigned member = 0; member < members; member++) {
        g_snprintf(name, sizeof name, members > 1 ? "%s[%u]" : "%s", stem[0] ? stem : "extra", member);
        field *added = schema_add(layout, name, type);
        text_copy(added->description, sizeof added->description, descriptor + EXTRA_DESCRIPTION, 32);
        if (code != 0)
            apply_options(added, descriptor, member);
    }
    return true;
}

bool las_add_extra_fields(las_source *las, stp_error *error) {
    schema *layout = &las->base.layout;
    unsigned standard_bytes = layout->record_bytes;
    bool fits = true;
    for (size_t i = 0; fits && i < las->base.metadata_count; i++) {
        const metadata_record *record = &las->base.metadata[i];
        if (record->id != EXTRA_BYTES_RECORD || strcmp(record->owner, "LASF_Spec") != 0)
            continue;
        g_autofree uint8_t *payload = las_read_payload(las, record, error);
        if (!payload)
            return false;
        for (size_t at = 0; fits && at + EXTRA_DESCRIPTOR_BYTES <= record->bytes;
             at += EXTRA_DESCRIPTOR_BYTES)
            fits = add_described(layout, payload + at, las->record_bytes);
    }
    while (layout->record_bytes < las->record_bytes) {
        char name[STP_NAME_SIZE];
        g_snprintf(name, sizeof name, "extra_byte_%u", layout->record_bytes - standard_bytes);
        schema_add(layout, name, TYPE_U8);
    }
    return true;
}

static void describe_extra(uint8_t *descriptor, const field *described) {
    descriptor[EXTRA_TYPE] = (uint8_t)(described->type + 1);
    descriptor[EXTRA_OPTIONS] = (described->has_no_data ? HAS_NO_DATA : 0) |
                                (described->scale != 1 ? HAS_SCALE : 0) |
                                (described->offset != 0 ? HAS_OFFSET : 0);
    memcpy(descriptor + EXTRA_NAME, described->name, strnlen(described->name, 32));
    memcpy(descriptor + EXTRA_DESCRIPTION, described->description, strnlen(described->description, 32));
    store_f64(descriptor + EXTRA_SCALE, described->scale != 1 ? described->scale : 0);
    store_f64(descriptor + EXTRA_OFFSET, described->offset);
    if (described->has_no_data)
        store_as(described->type >= TYPE_F32 ? TYPE_F64
                 : described->type % 2       ? TYPE_I64
                                             : TYPE_U64,
                 described->no_data, descriptor + EXTRA_NO_DATA);
}

GBytes *las_describe_extras(const schema *layout, unsigned first_byte) {
    GByteArray *descriptors = g_byte_array_new();
    for (const field *described = layout->fields; described < layout->fields + layout->field_count;
         described++) {
        uint8_t descriptor[EXTRA_DESCRIPTOR_BYTES] = {0};
        if (layout->columns[described->column].offset < first_byte)
            continue;
        describe_extra(descriptor, described);
        g_byte_array_append(descriptors, descriptor, sizeof descriptor);
    }
    return g_byte_array_free_to_bytes(descriptors);
}
