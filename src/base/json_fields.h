// Reading JSON that people write. A mistake is named by its line, or by the path of keys that leads to it.
#pragma once

#include "base/error.h"

#include <jansson.h>

// A value, which may be absent, and the way to it. It must not outlive its parent.
typedef struct json_field json_field;
struct json_field {
    json_t *value;
    const json_field *parent;
    const char *key; // NULL in a list
    size_t index;
    const char *file;
    stp_error *error;
};

// All numbers become reals. Release `out->value` with json_decref.
bool json_field_parse(json_field *out, const char *text, const char *file, stp_error *error);

json_field json_member(const json_field *object, const char *key);
json_field json_item(const json_field *list, size_t index);

// Sets the error to "FILE: KEY PATH: ...", and is false.
bool json_refuse(const json_field *field, const char *format, ...) G_GNUC_PRINTF(2, 3);

// All of these pass a field that is absent, and leave `out` as it is then.
// `keys` has spaces between them, and is NULL to allow any.
bool json_expect_object(const json_field *field, const char *keys);
bool json_expect_list(const json_field *field, size_t most);
bool json_read_bool(const json_field *field, bool *out);
bool json_read_text(const json_field *field, const char **out);
bool json_read_number(const json_field *field, double least, double most, double *out);
bool json_read_numbers(const json_field *field, size_t count, double *out);

// The text for a file: indented, with short lists on one line, and numbers in the fewest exact digits.
// Free it with g_free.
char *json_to_readable_text(json_t *value);
