#include "data/schema.h"

#include "base/simd.h"
#include "base/text.h"

#include <glib.h>
#include <math.h>
#include <string.h>

unsigned value_size(value_type type) {
    static const uint8_t SIZES[TYPE_COUNT] = {1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    return SIZES[type];
}

const char *value_type_name(value_type type) {
    static const char *const NAMES[TYPE_COUNT] = {"u8",  "i8",  "u16", "i16", "u32",
                                                  "i32", "u64", "i64", "f32", "f64"};
    return NAMES[type];
}

void store_as(value_type type, double value, void *out) {
    if (type >= TYPE_F32) {
        float narrow = fabs(value) > G_MAXFLOAT ? (float)copysign(INFINITY, value) : (float)value;
        memcpy(out, type == TYPE_F32 ? (void *)&narrow : &value, value_size(type));
        return;
    }
    bool is_signed = type % 2;
    uint64_t highest = UINT64_MAX >> (64 - 8 * value_size(type) + is_signed),
             lowest = is_signed ? ~highest : 0;
    value = isnan(value) ? 0 : rint(value);
    uint64_t bits = value >= (double)highest           ? highest
                    : value <= (double)(int64_t)lowest ? lowest
                    : value < 0                        ? (uint64_t)(int64_t)value
                                                       : (uint64_t)value;
    memcpy(out, &bits, value_size(type));
}

static const field *find_exactly(const schema *layout, const char *name) {
    for (size_t i = 0; i < layout->field_count; i++)
        if (strcmp(layout->fields[i].name, name) == 0)
            return &layout->fields[i];
    return NULL;
}

static field *add_field(schema *layout, const char *name, value_type type) {
    field added = {.type = type, .column = layout->column_count - 1, .scale = 1};
    text_copy(added.name, sizeof added.name, name, SIZE_MAX);
    for (size_t number = 2; find_exactly(layout, added.name); number = MAX(number + 1, layout->field_count))
        g_snprintf(added.name, sizeof added.name, "%.48s_%zu", name, number);
    layout->fields = g_renew(field, layout->fields, layout->field_count + 1);
    layout->fields[layout->field_count] = added;
    return &layout->fields[layout->field_count++];
}

field *schema_add(schema *layout, const char *name, value_type type) {
    layout->columns = g_renew(column_place, layout->columns, layout->column_count + 1);
    layout->columns[layout->column_count++] = (column_place){layout->record_bytes, value_size(type)};
    layout->record_bytes += value_size(type);
    return add_field(layout, name, type);
}

field *schema_add_bits(schema *layout, const char *name, unsigned shift, unsigned bits) {
    field *added = shift == 0 ? schema_add(layout, name, TYPE_U8) : add_field(layout, name, TYPE_U8);
    added->shift = shift;
    added->bits = bits;
    return added;
}

void schema_free(schema *layout) {
    g_free(layout->fields);
    g_free(layout->columns);
    *layout = (schema){0};
}

static bool names_match(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, "_ ");
        b += strspn(b, "_ ");
        if (g_ascii_tolower(*a) != g_ascii_tolower(*b))
            return false;
        if (!*a)
            return true;
    }
}

const field *schema_find(const schema *layout, const char *name) {
    const field *found = find_exactly(layout, name);
    for (size_t i = 0; !found && i < layout->field_count; i++)
        if (names_match(layout->fields[i].name, name))
            found = &layout->fields[i];
    return found || !names_match(name, "classification") ? found : find_exactly(layout, "class");
}

char *schema_field_names(const schema *layout) {
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < layout->field_count; i++)
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", layout->fields[i].name);
    return g_string_free(names, FALSE);
}

void schema_copy(schema *to, const schema *from) {
    *to = *from;
    to->fields = g_memdup2(from->fields, from->field_count * sizeof *from->fields);
    to->columns = g_memdup2(from->columns, from->column_count * sizeof *from->columns);
}

// A scale of 0.01 is not exactly that, so 1001 * 0.01 is not the number that "10.01" stands for. 1001 / 100
// is.
static void scale_values(const field *described, double *values, size_t count) {
    double scale = described->scale, offset = described->offset, divisor = rint(1 / scale),
           shift = rint(offset * divisor);
    if (scale == 1 && offset == 0)
        return;
    if (divisor > 1 && 1 / divisor == scale && shift / divisor == offset) {
        for (size_t i = 0; i < count; i++)
            values[i] = (values[i] + shift) / divisor;
    } else {
        for (size_t i = 0; i < count; i++)
            values[i] = values[i] * scale + offset;
    }
}

double field_scaled(const field *described, double stored) {
    scale_values(described, &stored, 1);
    return stored;
}

void field_values(const field *described, void *const *columns, size_t first, size_t count, double *out) {
    const void *column = columns[described->column];
    if (described->bits) {
        for (size_t i = 0; i < count; i++)
            out[i] = ((const uint8_t *)column)[first + i] >> described->shift & field_mask(described);
        return;
    }
    switch (described->type) {
#define CONVERT(enumerator, type)                                                                            \
    case enumerator:                                                                                         \
        for (size_t i = 0; i < count; i++)                                                                   \
            out[i] = (double)((const type *)column)[first + i];                                              \
        break;
        FOR_EACH_VALUE_TYPE(CONVERT)
    default:
        return;
    }
    for (size_t i = 0; described->has_no_data && i < count; i++)
        out[i] = out[i] == described->no_data ? NAN : out[i];
    scale_values(described, out, count);
}

ALWAYS_INLINE size_t select_values(uint8_t *values, size_t size, size_t count, const uint8_t *passes) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        memmove(values + kept * size, values + i * size, size);
        kept += passes[i];
    }
    return kept;
}

size_t schema_select(const schema *layout, void *const *columns, size_t count, const uint8_t *passes) {
    size_t kept = count;
    if (!memchr(passes, 0, count))
        return count;
    for (size_t i = 0; i < layout->column_count; i++) {
        size_t size = layout->columns[i].size;
        if (columns[i])
            kept = size == 1   ? select_values(columns[i], 1, count, passes)
                   : size == 2 ? select_values(columns[i], 2, count, passes)
                   : size == 4 ? select_values(columns[i], 4, count, passes)
                               : select_values(columns[i], 8, count, passes);
    }
    return kept;
}

void shift_columns(const schema *layout, void *const *columns, size_t first, void **out) {
    for (size_t i = 0; i < layout->column_count; i++)
        out[i] = columns[i] ? (uint8_t *)columns[i] + first * layout->columns[i].size : NULL;
}

ALWAYS_INLINE void copy_values(uint8_t *to, size_t to_stride, const uint8_t *from, size_t from_stride,
                               size_t size, size_t count) {
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * to_stride, from + i * from_stride, size);
}

static void copy_strided(uint8_t *to, size_t to_stride, const uint8_t *from, size_t from_stride, size_t size,
                         size_t count) {
    if (size == 1)
        copy_values(to, to_stride, from, from_stride, 1, count);
    else if (size == 2)
        copy_values(to, to_stride, from, from_stride, 2, count);
    else if (size == 4)
        copy_values(to, to_stride, from, from_stride, 4, count);
    else
        copy_values(to, to_stride, from, from_stride, 8, count);
}

// So many records at a time stay in the first-level cache while each column visits them.
enum { RECORDS_AT_A_TIME = 512 };

void schema_split(const schema *layout, const uint8_t *records, size_t count, void *const *columns) {
    for (size_t first = 0; first < count; first += RECORDS_AT_A_TIME) {
        for (size_t i = 0; i < layout->column_count; i++) {
            column_place place = layout->columns[i];
            if (columns[i])
                copy_strided((uint8_t *)columns[i] + first * place.size, place.size,
                             records + first * layout->record_bytes + place.offset, layout->record_bytes,
                             place.size, MIN(RECORDS_AT_A_TIME, count - first));
        }
    }
}

void schema_join(const schema *layout, void *const *columns, size_t count, uint8_t *records) {
    for (size_t first = 0; first < count; first += RECORDS_AT_A_TIME) {
        for (size_t i = 0; i < layout->column_count; i++) {
            column_place place = layout->columns[i];
            if (columns[i])
                copy_strided(records + first * layout->record_bytes + place.offset, layout->record_bytes,
                             (const uint8_t *)columns[i] + first * place.size, place.size, place.size,
                             MIN(RECORDS_AT_A_TIME, count - first));
        }
    }
}
