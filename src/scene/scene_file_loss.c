// What would be lost if a scene were saved over an existing file.
#include "scene/scene_file.h"

#include "base/json_fields.h"
#include "base/text.h"

#include <string.h>

static bool is_kept(const json_t *old, const json_t *new, GString *lost);

// In any order. The search starts where the item most likely is.
static bool has_item(const json_t *list, const json_t *item, size_t index) {
    g_autoptr(GString) ignored = g_string_new(NULL);
    for (size_t i = 0, count = json_array_size(list); i < count; i++)
        if (is_kept(item, json_array_get(list, (index + i) % count), g_string_truncate(ignored, 0)))
            return true;
    return false;
}

static bool items_are_kept(const json_t *old, const json_t *new, GString *lost) {
    for (size_t i = 0; i < json_array_size(old); i++) {
        if (!has_item(new, json_array_get(old, i), i)) {
            g_string_append_printf(lost, "[%zu]", i);
            return false;
        }
    }
    return true;
}

// These are set anew by every saving, so their values may change. An option must not vanish, though.
static bool members_are_kept(const json_t *old, const json_t *new, bool values_may_change, GString *lost) {
    static const char *const REDONE[] = {"format", "version", "camera", "view", "coordinates", NULL};
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach((json_t *)old, key, value) {
        size_t length = lost->len;
        const json_t *counterpart = json_object_get(new, key);
        g_string_append_printf(lost, "%s%s", length > 0 ? "." : "", key);
        if (!(values_may_change ? counterpart != NULL
              : strcmp(key, "style") == 0
                  ? members_are_kept(value, counterpart, true, lost)
                  : g_strv_contains(REDONE, key) || is_kept(value, counterpart, lost)))
            return false;
        g_string_truncate(lost, length);
    }
    return true;
}

// If not, `lost` has been extended to the path of keys that leads to the loss.
static bool is_kept(const json_t *old, const json_t *new, GString *lost) {
    if (json_is_object(old))
        return members_are_kept(old, new, false, lost);
    if (json_is_array(old) && (json_array_size(old) == 0 || json_is_object(json_array_get(old, 0))))
        return items_are_kept(old, new, lost);
    return json_equal(old, new);
}

bool stp_scene_check_save(stp_scene *scene, const stp_presentation *shown, const char *path,
                          stp_error *error) {
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    g_autofree char *old_text = text_read_file(path, error),
                    *new_text = old_text ? scene_file_text(scene, shown, path, error) : NULL;
    if (!new_text)
        return false;
    json_auto_t *old = json_loads(old_text, JSON_DECODE_INT_AS_REAL, NULL),
                *new = json_loads(new_text, JSON_DECODE_INT_AS_REAL, NULL);
    g_autoptr(GString) lost = g_string_new(NULL);
    if (!old_text[0] || (json_is_object(old) && is_kept(old, new, lost)))
        return true;
    char keys[256];
    text_copy(keys, sizeof keys, lost->str, SIZE_MAX);
    return FAIL(error, STP_ERROR_ARGUMENT,
                "%s: it exists, and saving over it would lose %s; choose another name, or give --replace",
                path, keys[0] ? keys : "what it holds");
}
