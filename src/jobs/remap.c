#include "jobs/remap.h"

#include <glib.h>
#include <math.h>
#include <string.h>

static bool stored_alike(const field *a, const field *b) {
    return a->type == b->type && a->shift == b->shift && a->bits == b->bits && a->scale == b->scale &&
           a->offset == b->offset;
}

bool remap_changes_nothing(const schema *from, const size_t *places, const schema *to) {
    for (size_t i = 0; i < from->field_count; i++)
        if (places[i] != i || !stored_alike(&from->fields[i], &to->fields[i]))
            return false;
    return from->field_count == to->field_count;
}

bool remap_coordinates(const field *to, const double *values, size_t count, int32_t *out) {
    bool fits = true;
    for (size_t i = 0; i < count; i++) {
        double steps = floor((values[i] - to->offset) / to->scale + 0.5);
        bool inside = steps >= INT32_MIN && steps <= INT32_MAX;
        fits &= inside;
        out[i] = inside ? (int32_t)steps : 0;
    }
    return fits;
}

static void remap_field(const field *from, void *const *columns, const field *to, uint8_t *out,
                        size_t count) {
    size_t size = value_size(to->type);
    const uint8_t *in = columns[from->column];
    if (from->bits || to->bits) {
        for (size_t i = 0; i < count; i++)
            out[i] |= (uint8_t)((in[i] >> from->shift & field_mask(from)) << to->shift);
    } else if (stored_alike(from, to)) {
        memcpy(out, in, count * size);
    } else { // only the scan angle, from whole degrees to finer steps
        uint8_t by_byte[256][sizeof(double)];
        for (int byte = 0; byte < 256; byte++)
            store_as(to->type, field_scaled(from, (int8_t)byte) / to->scale, by_byte[byte]);
        for (size_t i = 0; i < count; i++)
            memcpy(out + i * sizeof(int16_t), by_byte[in[i]], sizeof(int16_t));
    }
}

void remap_fields(const schema *from, void *const *columns, const size_t *places, const schema *to,
                  void *const *out, size_t count) {
    for (size_t column = 3; column < to->column_count; column++)
        memset(out[column], 0, count * to->columns[column].size);
    g_autofree bool *filled = g_new0(bool, to->field_count);
    for (size_t i = 3; i < from->field_count; i++) {
        remap_field(&from->fields[i], columns, &to->fields[places[i]], out[to->fields[places[i]].column],
                    count);
        filled[places[i]] = true;
    }
    for (const field *missing = to->fields + 3; missing < to->fields + to->field_count; missing++)
        for (size_t i = 0; !filled[missing - to->fields] && missing->has_no_data && i < count; i++)
            store_as(missing->type, missing->no_data,
                     (uint8_t *)out[missing->column] + i * value_size(missing->type));
}
