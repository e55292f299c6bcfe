// Walks a DICOM file's elements up to its pixels (PS3.5 section 7, PS3.10), and keeps the few that matter.
#include "base/endian.h"
#include "base/text.h"
#include "formats/volume/dicom/dicom.h"

#include <stddef.h>

enum {
    PREAMBLE_BYTES = 128,
    META_GROUP = 2,
    DELIMITER_GROUP = 0xFFFE,
    MOST_DEPTH = 32,
    MOST_VALUE_BYTES = 1 << 20
};

static const uint32_t ITEM = 0xFFFEE000, UNDEFINED_LENGTH = 0xFFFFFFFF, PIXEL_DATA = 0x7FE00010,
                      FLOAT_PIXEL_DATA = 0x7FE00008, DOUBLE_PIXEL_DATA = 0x7FE00009,
                      SHARED_GROUPS = 0x52009229, PER_FRAME_GROUPS = 0x52009230, GRID_OFFSETS = 0x3004000C;

// Frame content, position, orientation, pixel measures, window and rescale.
static const uint32_t PLANE_SEQUENCES[] = {0x00209111, 0x00209113, 0x00209116,
                                           0x00289110, 0x00289132, 0x00289145};

typedef enum { AS_TEXT, AS_DECIMALS, AS_BINARY } value_form;

typedef struct {
    uint32_t tag;
    value_form form;
    bool of_plane;
    size_t offset, size;
} attribute;

#define OF_FILE(name) false, offsetof(dicom_file, name), sizeof((dicom_file *)0)->name
#define OF_PLANE(name) true, offsetof(dicom_plane, name), sizeof((dicom_plane *)0)->name

static const attribute ATTRIBUTES[] = {
    {0x00020010, AS_TEXT, OF_FILE(syntax)},
    {0x00080008, AS_TEXT, OF_FILE(image_type)},
    {0x00080018, AS_TEXT, OF_FILE(instance_uid)},
    {0x00080060, AS_TEXT, OF_FILE(modality)},
    {0x0008103E, AS_TEXT, OF_FILE(description)},
    {0x00180050, AS_DECIMALS, OF_PLANE(thickness)},
    {0x00180086, AS_DECIMALS, OF_FILE(echo)},
    {0x00180088, AS_DECIMALS, OF_PLANE(slice_spacing)},
    {0x00181063, AS_DECIMALS, OF_FILE(frame_milliseconds)},
    {0x00181164, AS_DECIMALS, OF_PLANE(pixel_spacing)}, // at the detector, unless the real one follows
    {0x0020000E, AS_TEXT, OF_FILE(series_uid)},
    {0x00200011, AS_DECIMALS, OF_FILE(series_number)},
    {0x00200012, AS_DECIMALS, OF_FILE(acquisition)},
    {0x00200013, AS_DECIMALS, OF_FILE(instance)},
    {0x00200032, AS_DECIMALS, OF_PLANE(position)},
    {0x00200037, AS_DECIMALS, OF_PLANE(orientation)},
    {0x00200100, AS_DECIMALS, OF_PLANE(time_index)},
    {0x00209128, AS_BINARY, OF_PLANE(time_index)},
    {0x00280002, AS_BINARY, OF_FILE(samples)},
    {0x00280004, AS_TEXT, OF_FILE(photometric)},
    {0x00280006, AS_BINARY, OF_FILE(planar)},
    {0x00280008, AS_DECIMALS, OF_FILE(stated_images)},
    {0x00280010, AS_BINARY, OF_FILE(rows)},
    {0x00280011, AS_BINARY, OF_FILE(columns)},
    {0x00280030, AS_DECIMALS, OF_PLANE(pixel_spacing)},
    {0x00280100, AS_BINARY, OF_FILE(bits_allocated)},
    {0x00280101, AS_BINARY, OF_FILE(bits_stored)},
    {0x00280102, AS_BINARY, OF_FILE(high_bit)},
    {0x00280103, AS_BINARY, OF_FILE(is_signed)},
    {0x00280120, AS_BINARY, OF_FILE(padding)},
    {0x00281050, AS_DECIMALS, OF_PLANE(window_centre)},
    {0x00281051, AS_DECIMALS, OF_PLANE(window_width)},
    {0x00281052, AS_DECIMALS, OF_PLANE(intercept)},
    {0x00281053, AS_DECIMALS, OF_PLANE(slope)},
    {0x00281054, AS_TEXT, OF_FILE(rescale_type)},
    {0x3004000E, AS_DECIMALS, OF_PLANE(slope)}, // of a dose
};

typedef struct {
    dicom_file *file;
    const byte_source *bytes;
    byte_stream *stream;
    uint64_t offset; // in the stream
    bool implicit, big_endian;
    stp_error error;
} parser;

typedef struct {
    uint32_t tag, length;
    char vr[3];
} element;

#define BROKEN(from, cause) FAIL(&(from)->error, STP_ERROR_FORMAT, "%s: %s", (from)->bytes->name, cause)

static bool take(parser *from, void *out, size_t size) {
    from->offset += size;
    return stream_read(from->stream, out, size, &from->error);
}

static bool skip(parser *from, uint64_t size) {
    from->offset += size;
    return stream_skip(from->stream, size, &from->error);
}

static uint32_t number_at(const parser *from, const void *bytes, size_t size) {
    uint32_t number = 0;
    memcpy(&number, bytes, size);
    if (from->big_endian)
        swap_bytes(&number, 1, size);
    return number;
}

static bool is_vr(const char *letters) {
    return g_ascii_isupper(letters[0]) && g_ascii_isupper(letters[1]);
}

// Where the file may end, the tag is 0 there.
static bool next_element(parser *from, element *out, bool may_end) {
    char head[8];
    size_t got = 0;
    *out = (element){0};
    if (!stream_read_some(from->stream, head, sizeof head, &got, &from->error))
        return false;
    if (got < sizeof head)
        return (got == 0 && may_end) || BROKEN(from, "the file is cut short");
    from->offset += got;
    out->tag = number_at(from, head, 2) << 16 | number_at(from, head + 2, 2);
    out->length = number_at(from, head + 4, 4);
    if (from->implicit || out->tag >> 16 == DELIMITER_GROUP || !is_vr(head + 4))
        return true;
    memcpy(out->vr, head + 4, 2);
    const bool is_long = strstr("OB OD OF OL OV OW SQ SV UC UN UR UT UV", out->vr);
    if (is_long && !take(from, head, 4))
        return false;
    out->length = is_long ? number_at(from, head, 4) : number_at(from, head + 6, 2);
    return true;
}

// Some programs write the decimal comma of their locale.
static GArray *parse_decimals(char *text) {
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(double));
    for (char *at = g_strdelimit(text, ",", '.'), *end = NULL; at; at = strchr(end, '\\')) {
        at += *at == '\\';
        double number = g_ascii_strtod(at, &end);
        if (end == at || !isfinite(number))
            break;
        g_array_append_val(numbers, number);
    }
    return numbers;
}

static void store_attribute(parser *from, const attribute *known, char *value, size_t length,
                            dicom_plane *plane) {
    char *out = (known->of_plane ? (char *)plane : (char *)from->file) + known->offset;
    if (known->form == AS_TEXT) {
        text_copy(out, known->size, value, length);
    } else if (known->form == AS_DECIMALS) {
        g_autoptr(GArray) numbers = parse_decimals(value);
        if (numbers->len >= known->size / sizeof(double))
            memcpy(out, numbers->data, known->size);
    } else if (length == 2 || length == 4) {
        store_f64(out, number_at(from, value, length));
    }
}

static bool take_value(parser *from, const element *found, dicom_plane *plane, int depth) {
    const attribute *known = NULL;
    for (size_t i = 0; plane && i < G_N_ELEMENTS(ATTRIBUTES); i++)
        if (ATTRIBUTES[i].tag == found->tag && (depth == 0 || ATTRIBUTES[i].of_plane))
            known = &ATTRIBUTES[i];
    const bool offsets = found->tag == GRID_OFFSETS && depth == 0 && !from->file->offsets;
    if (!(known || offsets) || found->length > MOST_VALUE_BYTES)
        return skip(from, found->length);
    g_autofree char *value = g_malloc0(found->length + 1);
    if (!take(from, value, found->length))
        return false;
    if (known)
        store_attribute(from, known, value, found->length, plane);
    else
        from->file->offsets = parse_decimals(value);
    return true;
}

static void forget_numbers(void *record, bool of_plane) {
    for (const attribute *known = ATTRIBUTES; known < ATTRIBUTES + G_N_ELEMENTS(ATTRIBUTES); known++)
        for (size_t at = 0; known->of_plane == of_plane && known->form != AS_TEXT && at < known->size;
             at += sizeof(double))
            store_f64((char *)record + known->offset + at, NAN);
}

static bool take_element(parser *from, const element *found, dicom_plane *plane, int depth);

static uint64_t end_of(const parser *from, const element *found) {
    return found->length == UNDEFINED_LENGTH ? UINT64_MAX : from->offset + found->length;
}

static bool take_item(parser *from, const element *item, dicom_plane *plane, int depth) {
    if (!plane && item->length != UNDEFINED_LENGTH)
        return skip(from, item->length);
    element found;
    for (const uint64_t end = end_of(from, item); from->offset < end;) {
        if (!next_element(from, &found, false))
            return false;
        if (found.tag >> 16 == DELIMITER_GROUP)
            break;
        if (!take_element(from, &found, plane, depth))
            return false;
    }
    return true;
}

static bool take_sequence(parser *from, const element *sequence, dicom_plane *plane, int depth) {
    GArray *planes = from->file->planes;
    element item;
    for (const uint64_t end = end_of(from, sequence); from->offset < end;) {
        if (!next_element(from, &item, false))
            return false;
        if (item.tag != ITEM)
            return item.tag >> 16 == DELIMITER_GROUP || BROKEN(from, "its DICOM header is damaged");
        const bool of_one_image =
            depth == 0 && sequence->tag == PER_FRAME_GROUPS && planes->len < MOST_GRID_SIDE;
        dicom_plane own = from->file->shared;
        if (of_one_image)
            own.position[0] = NAN;
        if (!take_item(from, &item, of_one_image ? &own : plane, depth + 1))
            return false;
        if (of_one_image)
            g_array_append_val(planes, own);
    }
    return true;
}

// With no `plane`, nothing of it is kept: an icon, for one, has a size of its own.
static bool take_element(parser *from, const element *found, dicom_plane *plane, int depth) {
    bool wanted = depth == 0 && (found->tag == SHARED_GROUPS || found->tag == PER_FRAME_GROUPS);
    for (size_t i = 0; i < G_N_ELEMENTS(PLANE_SEQUENCES); i++)
        wanted |= found->tag == PLANE_SEQUENCES[i];
    if (!wanted && found->length != UNDEFINED_LENGTH)
        return take_value(from, found, plane, depth);
    if (depth == MOST_DEPTH)
        return BROKEN(from, "its DICOM header is damaged");
    const bool implicit = from->implicit, big_endian = from->big_endian,
               unknown = strcmp(found->vr, "UN") == 0;
    from->implicit |= unknown;
    from->big_endian &= !unknown;
    const bool taken = take_sequence(from, found, wanted ? plane : NULL, depth);
    from->implicit = implicit;
    from->big_endian = big_endian;
    return taken;
}

// An image may take several fragments. Its first begins as JPEG or JPEG 2000 does, which no other can.
static bool take_fragments(parser *from, size_t image_count) {
    dicom_file *file = from->file;
    file->fragments = g_array_new(FALSE, FALSE, sizeof(dicom_fragment));
    file->first_fragments = g_array_new(FALSE, FALSE, sizeof(guint));
    element item;
    if (!next_element(from, &item, false) || !skip(from, item.length)) // the table of offsets, often empty
        return false;
    for (;;) {
        if (!next_element(from, &item, true))
            return false;
        if (item.tag != ITEM)
            break;
        char start[8] = {0};
        dicom_fragment fragment = {file->body + from->offset, item.length, false};
        if (!take(from, start, MIN(item.length, sizeof start)) ||
            !skip(from, item.length - MIN(item.length, sizeof start)))
            return false;
        fragment.begins_image = !memcmp(start, "\xFF\xD8\xFF", 3) || !memcmp(start, "\xFF\x4F\xFF\x51", 4) ||
                                !memcmp(start + 4, "jP  ", 4);
        if (item.length > 0)
            g_array_append_val(file->fragments, fragment);
    }
    const guint count = file->fragments->len;
    for (guint i = 0; i <= count; i++)
        if (i == 0 || i == count || count == image_count ||
            (image_count > 1 && g_array_index(file->fragments, dicom_fragment, i).begins_image))
            g_array_append_val(file->first_fragments, i);
    return file->first_fragments->len > image_count ||
           BROKEN(from, "it holds fewer images than its header says");
}

size_t dicom_image_bytes(const dicom_file *file) {
    return (size_t)ceil(file->rows * file->columns * (dicom_shares_colors(file) ? 2 : file->samples) *
                        file->bits_allocated / 8);
}

bool dicom_shares_colors(const dicom_file *file) {
    return !file->fragments && file->samples == 3 && strcmp(file->photometric, "YBR_FULL_422") == 0;
}

static bool check_pixel_format(parser *from) {
    dicom_file *file = from->file;
    const double bits = file->bits_allocated;
    if (!(file->rows >= 1 && file->rows <= UINT16_MAX && file->columns >= 1 && file->columns <= UINT16_MAX))
        return BROKEN(from, "its header gives no size for its pixels");
    file->samples = isnan(file->samples) ? 1 : file->samples;
    if (file->floats ? file->samples != 1 || (bits != 32 && bits != 64)
                     : !(file->samples == 1 && (bits == 8 || bits == 16 || bits == 32)) &&
                           !(file->samples == 3 && bits == 8))
        return BROKEN(from, "its pixels are neither grey of 8, 16 or 32 bits nor colours of 3 times 8 bits");
    if (file->floats || !(file->bits_stored >= 1 && file->bits_stored <= bits))
        file->bits_stored = bits;
    if (!(file->high_bit >= file->bits_stored - 1 && file->high_bit < bits))
        file->high_bit = file->bits_stored - 1;
    if (file->is_signed == 1 && file->padding > INT16_MAX)
        file->padding -= 0x10000;
    return !(file->stated_images > MOST_GRID_SIDE) ||
           BROKEN(from, "its header gives an absurd number of images");
}

static bool take_pixels(parser *from, const element *found) {
    dicom_file *file = from->file;
    file->floats = found->tag != PIXEL_DATA;
    file->in_words = strcmp(found->vr, "OW") == 0;
    file->pixels = from->offset;
    if (!check_pixel_format(from))
        return false;
    const size_t count = (size_t)fmax(file->stated_images, 1), size = count * dicom_image_bytes(file);
    if (found->length == UNDEFINED_LENGTH) {
        if (!take_fragments(from, count))
            return false;
    } else if (found->length < size || (dicom_shares_colors(file) && fmod(file->columns, 2) != 0)) {
        return BROKEN(from, "it holds fewer pixels than its header says");
    } else if (!skip(from, size)) {
        return false;
    }
    file->image_count = count;
    return true;
}

// The first group is always explicit and little-endian, and says how the rest is written.
static bool take_meta_group(parser *from) {
    dicom_file *file = from->file;
    for (element found; file->body = from->offset, next_element(from, &found, false);) {
        if (found.tag >> 16 != META_GROUP)
            return true;
        if (!take_value(from, &found, &file->shared, 0))
            return false;
    }
    return false;
}

static bool take_data_set(parser *from) {
    dicom_file *file = from->file;
    from->big_endian = file->big_endian = strcmp(file->syntax, "1.2.840.10008.1.2.2") == 0;
    file->packing =
        strcmp(file->syntax, "1.2.840.10008.1.2.1.99") == 0 ? ENCODING_BARE_DEFLATE : ENCODING_NONE;
    stream_close(from->stream);
    from->stream = stream_open(from->bytes, file->body, file->packing);
    from->offset = 0;
    for (bool first = true;; first = false) {
        element found;
        if (!next_element(from, &found, true))
            return false;
        from->implicit |= first && !found.vr[0]; // files that misstate this are common
        if (found.tag == PIXEL_DATA || found.tag == FLOAT_PIXEL_DATA || found.tag == DOUBLE_PIXEL_DATA)
            return take_pixels(from, &found);
        if (found.tag == 0)
            return (isnan(file->rows) && !file->image_type[0]) || BROKEN(from, "it ends before its pixels");
        if (!take_element(from, &found, &file->shared, 0))
            return false;
    }
}

bool begins_dicom(const char *start) {
    return memcmp(start + PREAMBLE_BYTES, "DICM", 4) == 0;
}

bool begins_bare_dicom(const char *start) {
    const uint32_t group = load_u16(start), length = load_u32(start + 4);
    return (group == META_GROUP || group == 8) && load_u16(start + 2) <= 0x18 &&
           (is_vr(start + 4) ||
            (length > 0 && length <= 128 && length % 2 == 0 && load_u16(start + 8 + length) == group));
}

void dicom_parse(dicom_file *file, const char *path, const byte_source *bytes) {
    *file = (dicom_file){.path = path, .planes = g_array_new(FALSE, FALSE, sizeof(dicom_plane))};
    forget_numbers(file, false);
    forget_numbers(&file->shared, true);
    char start[2 * PREAMBLE_BYTES] = {0};
    parser from = {file, bytes, stream_open(bytes, 0, ENCODING_NONE), .offset = 0};
    bool sound = byte_source_read(bytes, 0, MIN(bytes->size, sizeof start), start, &from.error);
    if (sound && begins_dicom(start))
        sound = skip(&from, PREAMBLE_BYTES + 4) && take_meta_group(&from) && take_data_set(&from);
    else if (sound && begins_bare_dicom(start)) // which other files may do by chance
        sound = (take_meta_group(&from) && take_data_set(&from)) || !file->instance_uid[0];
    else if (sound && name_ends_with(path, ".dcm"))
        sound = BROKEN(&from, bytes->size ? "it is not a DICOM file" : "the file is empty");
    file->fault = sound ? NULL : g_strdup(from.error.message);
    stream_close(from.stream);
}

void dicom_file_clear(dicom_file *file) {
    g_clear_pointer(&file->planes, g_array_unref);
    g_clear_pointer(&file->offsets, g_array_unref);
    g_clear_pointer(&file->fragments, g_array_unref);
    g_clear_pointer(&file->first_fragments, g_array_unref);
    g_free(file->fault);
}
