// What a point holds. A column is an array of fixed-size values; a field gives one a name and a meaning.
// Several bit fields may share a column. The first three of each are x, y and z, as 32-bit integers.
#pragma once

#include "stippel/style.h"

typedef enum {
    TYPE_U8,
    TYPE_I8,
    TYPE_U16,
    TYPE_I16,
    TYPE_U32,
    TYPE_I32,
    TYPE_U64,
    TYPE_I64,
    TYPE_F32,
    TYPE_F64,
    TYPE_COUNT,
} value_type;

// X(enumerator, C type) for each, so that a loop can be written once for all.
#define FOR_EACH_INTEGER_TYPE(X)                                                                             \
    X(TYPE_U8, uint8_t)                                                                                      \
    X(TYPE_I8, int8_t)                                                                                       \
    X(TYPE_U16, uint16_t)                                                                                    \
    X(TYPE_I16, int16_t)                                                                                     \
    X(TYPE_U32, uint32_t) X(TYPE_I32, int32_t) X(TYPE_U64, uint64_t) X(TYPE_I64, int64_t)
#define FOR_EACH_VALUE_TYPE(X) FOR_EACH_INTEGER_TYPE(X) X(TYPE_F32, float) X(TYPE_F64, double)

unsigned value_size(value_type type);
const char *value_type_name(value_type type);

// Writes a number as that type, or the nearest that the type has.
void store_as(value_type type, double value, void *out);

enum { MAX_RECORD_BYTES = 2048 };

typedef struct {
    char name[STP_NAME_SIZE], description[STP_NAME_SIZE];
    value_type type;
    size_t column;
    unsigned shift, bits; // of a bit field in a byte; 0 bits means the whole value
    double scale, offset;
    bool has_no_data;
    double no_data; // before scaling
} field;

typedef struct {
    unsigned offset, size; // in a record
} column_place;

typedef struct {
    field *fields;
    size_t field_count;
    column_place *columns;
    size_t column_count;
    unsigned record_bytes;
} schema;

// Appends a column to the record, and a field that reads all of it. A name that is taken gets a number.
// The pointer holds until the next field is added.
field *schema_add(schema *layout, const char *name, value_type type);

// Appends a bit field. One with shift 0 begins a new byte.
field *schema_add_bits(schema *layout, const char *name, unsigned shift, unsigned bits);

void schema_free(schema *layout);

// By exact name, or else without regard to case, spaces and underscores. NULL if there is none.
const field *schema_find(const schema *layout, const char *name);

// "x, y, z, ...". Free it with g_free.
char *schema_field_names(const schema *layout);

void schema_copy(schema *to, const schema *from);

typedef struct {
    uint64_t words[MAX_RECORD_BYTES / 64 + 1];
} column_set;

static inline void column_set_add(column_set *set, size_t column) {
    set->words[column / 64] |= UINT64_C(1) << column % 64;
}

// NULL is the set of all columns.
static inline bool column_set_has(const column_set *set, size_t column) {
    return !set || set->words[column / 64] >> column % 64 & 1;
}

// The mask of a field's bits, once they are shifted down.
static inline unsigned field_mask(const field *described) {
    return described->bits ? (1U << described->bits) - 1 : 0xFF;
}

// The scaled values of `count` points from `first` on, NAN where a point has none.
void field_values(const field *described, void *const *columns, size_t first, size_t count, double *out);

double field_scaled(const field *described, double stored);

// Moves the points whose byte in `passes` is 1 to the front of each column, and returns how many they are.
size_t schema_select(const schema *layout, void *const *columns, size_t count, const uint8_t *passes);

// The same columns, starting at point `first`.
void shift_columns(const schema *layout, void *const *columns, size_t first, void **out);

// Between records and columns. Columns that are NULL are left out.
void schema_split(const schema *layout, const uint8_t *records, size_t count, void *const *columns);
void schema_join(const schema *layout, void *const *columns, size_t count, uint8_t *records);
