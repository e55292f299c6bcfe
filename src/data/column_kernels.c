#include "data/column_kernels.h"

#include <math.h>

static void widen(double range[2], double low, double high) {
    range[0] = low < range[0] ? low : range[0];
    range[1] = high > range[1] ? high : range[1];
}

#define DEFINE_INTEGER_RANGE(enumerator, type)                                                               \
    static void range_of_##type(const type *values, size_t count, type mask, double range[2]) {              \
        type low = values[0] & mask, high = low;                                                             \
        for (size_t i = 0; i < count; i++) {                                                                 \
            type value = values[i] & mask;                                                                   \
            low = value < low ? value : low;                                                                 \
            high = value > high ? value : high;                                                              \
        }                                                                                                    \
        range[0] = (double)low;                                                                              \
        range[1] = (double)high;                                                                             \
    }
FOR_EACH_INTEGER_TYPE(DEFINE_INTEGER_RANGE)

// Floats, and fields with a no-data value. Separate minima for eight points at a time vectorise.
static void widen_by_doubles(const field *described, const void *column, size_t count, double range[2]) {
    enum { AT_A_TIME = 512, WIDTH = 8 };
    field stored = *described;
    stored.column = 0;
    stored.scale = 1;
    stored.offset = 0;
    double values[AT_A_TIME], low[WIDTH], high[WIDTH];
    for (int i = 0; i < WIDTH; i++) {
        low[i] = INFINITY;
        high[i] = -INFINITY;
    }
    for (size_t first = 0; first < count; first += AT_A_TIME) {
        size_t some = count - first < AT_A_TIME ? count - first : AT_A_TIME;
        field_values(&stored, (void *const[]){(void *)column}, first, some, values);
        for (; some % WIDTH; some++)
            values[some] = NAN;
        for (const double *group = values; group < values + some; group += WIDTH) {
#pragma GCC unroll 1
            for (int i = 0; i < WIDTH; i++) {
                low[i] = group[i] < low[i] ? group[i] : low[i];
                high[i] = group[i] > high[i] ? group[i] : high[i];
            }
        }
    }
    for (int i = 0; i < WIDTH; i++)
        widen(range, low[i], high[i]);
}

static void widen_range(const field *described, const void *column, size_t count, double range[2]) {
    uint64_t mask = described->bits ? field_mask(described) << described->shift : UINT64_MAX;
    double found[2];
    switch (described->has_no_data ? TYPE_F64 : described->type) {
#define CALL_INTEGER_RANGE(enumerator, type)                                                                 \
    case enumerator:                                                                                         \
        range_of_##type(column, count, (type)mask, found);                                                   \
        break;
        FOR_EACH_INTEGER_TYPE(CALL_INTEGER_RANGE)
    default:
        widen_by_doubles(described, column, count, range);
        return;
    }
    widen(range, found[0] / (1 << described->shift), found[1] / (1 << described->shift));
}

static void integer_bounds(const int32_t *values, size_t count, int32_t *min, int32_t *max) {
    double range[2];
    range_of_int32_t(values, count, -1, range);
    *min = (int32_t)range[0];
    *max = (int32_t)range[1];
}

const column_kernels SIMD_NAME(column_kernel_table) = {widen_range, integer_bounds};
