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
    double scale = described->scale, offset = described->offset;
    double no_data = described->has_no_data ? described->no_data : NAN;
    for (size_t i = 0; i < count; i++)
        out[i] = out[i] == no_data ? NAN : out[i] * scale + offset;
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
