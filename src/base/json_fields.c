#include "base/json_fields.h"

#include "base/text.h"
#include "stippel/option.h"

#include <math.h>
#include <string.h>

bool json_field_parse(json_field *out, const char *text, const char *file, stp_error *error) {
    json_error_t mistake;
    *out = (json_field){.value = json_loads(text, JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, &mistake),
                        .file = file,
                        .error = error};
    char cause[JSON_ERROR_TEXT_LENGTH];
    text_copy(cause, sizeof cause, out->value ? "" : mistake.text, SIZE_MAX);
    return out->value || FAIL(error, STP_ERROR_FORMAT, "%s: line %d, column %d: %s", file, mistake.line,
                              mistake.column, cause);
}

json_field json_member(const json_field *object, const char *key) {
    return (json_field){json_object_get(object->value, key), object, key, 0, object->file, object->error};
}

json_field json_item(const json_field *list, size_t index) {
    return (json_field){json_array_get(list->value, index), list, NULL, index, list->file, list->error};
}

static void append_path(GString *text, const json_field *field) {
    if (!field->parent)
        return;
    append_path(text, field->parent);
    if (field->key)
        g_string_append_printf(text, "%s%s", text->len ? "." : "", field->key);
    else
        g_string_append_printf(text, "[%zu]", field->index);
}

bool json_refuse(const json_field *field, const char *format, ...) {
    g_autoptr(GString) text = g_string_new(NULL);
    append_path(text, field);
    g_string_append(text, text->len ? ": " : "");
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(text, format, arguments);
    va_end(arguments);
    char cause[768];
    text_copy(cause, sizeof cause, text->str, SIZE_MAX);
    return FAIL(field->error, STP_ERROR_FORMAT, "%s: %s", field->file, cause);
}

bool json_expect_object(const json_field *field, const char *keys) {
    if (field->value && !json_is_object(field->value))
        return json_refuse(field, "expected an object, in { }");
    g_auto(GStrv) known = keys ? g_strsplit(keys, " ", -1) : NULL;
    for (void *at = json_object_iter(field->value); known && at;
         at = json_object_iter_next(field->value, at)) {
        json_field member = json_member(field, json_object_iter_key(at));
        g_autofree char *listed =
            g_strv_contains((const char **)known, member.key) ? NULL : g_strjoinv(", ", known);
        if (listed)
            return json_refuse(&member, "there is no such key here; there is: %s", listed);
    }
    return true;
}

bool json_expect_list(const json_field *field, size_t most) {
    if (field->value && !json_is_array(field->value))
        return json_refuse(field, "expected a list, in [ ]");
    return json_array_size(field->value) <= most || json_refuse(field, "at most %zu are allowed", most);
}

bool json_read_bool(const json_field *field, bool *out) {
    if (json_is_boolean(field->value))
        *out = json_is_true(field->value);
    return !field->value || json_is_boolean(field->value) || json_refuse(field, "expected true or false");
}

bool json_read_text(const json_field *field, const char **out) {
    if (json_is_string(field->value))
        *out = json_string_value(field->value);
    return !field->value || json_is_string(field->value) || json_refuse(field, "expected text, in quotes");
}

bool json_read_number(const json_field *field, double least, double most, double *out) {
    double number = json_number_value(field->value);
    if (!field->value)
        return true;
    if (!json_is_number(field->value) || number < least || number > most)
        return json_refuse(field, "expected a number from %g to %g", least, most);
    *out = number;
    return true;
}

bool json_read_numbers(const json_field *field, size_t count, double *out) {
    if (field->value && json_array_size(field->value) != count)
        return json_refuse(field, "expected a list of %zu numbers", count);
    for (size_t i = 0; field->value && i < count; i++) {
        json_field item = json_item(field, i);
        if (!json_read_number(&item, -1e15, 1e15, &out[i]))
            return false;
    }
    return true;
}

static void append_plain(GString *text, const json_t *value) {
    char number[STP_NUMBER_TEXT_SIZE];
    g_autofree char *other = json_is_number(value) ? NULL : json_dumps(value, JSON_ENCODE_ANY);
    g_string_append(text, other ? other : stp_format_number(number, json_number_value(value)));
}

static void append_value(GString *text, json_t *value, int indent) {
    bool is_object = json_is_object(value);
    size_t count = is_object ? json_object_size(value) : json_array_size(value);
    if (count == 0) {
        append_plain(text, value);
        return;
    }
    const json_t *first = json_array_get(value, 0);
    bool one_line = !is_object && !json_is_object(first) && !json_is_array(first);
    g_string_append_c(text, is_object ? '{' : '[');
    void *member = json_object_iter(value);
    for (size_t i = 0; i < count; i++, member = json_object_iter_next(value, member)) {
        g_string_append(text, i == 0 ? "" : one_line ? ", " : ",");
        if (!one_line)
            g_string_append_printf(text, "\n%*s", indent + 2, "");
        if (is_object) {
            json_auto_t *key = json_string(json_object_iter_key(member));
            append_plain(text, key);
            g_string_append(text, ": ");
        }
        append_value(text, is_object ? json_object_iter_value(member) : json_array_get(value, i), indent + 2);
    }
    if (!one_line)
        g_string_append_printf(text, "\n%*s", indent, "");
    g_string_append_c(text, is_object ? '}' : ']');
}

char *json_to_readable_text(json_t *value) {
    GString *text = g_string_new(NULL);
    append_value(text, value, 0);
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}
