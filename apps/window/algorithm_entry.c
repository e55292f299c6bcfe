#include "window/algorithm_entry.h"

#include "window/widgets.h"

#include <jansson.h>

static const char *text_of(const json_t *object, const char *key) {
    return g_intern_string(json_string_value(json_object_get(object, key)));
}

static stp_parameter read_parameter(const json_t *object) {
    static const char *const KINDS[] = {[STP_NUMBER] = "number", [STP_WHOLE_NUMBER] = "whole_number",
                                        [STP_LENGTH] = "length", [STP_SWITCH] = "switch",
                                        [STP_CHOICE] = "choice", [STP_TEXT] = "text",
                                        [STP_PATH] = "path"};
    const json_t *min = json_object_get(object, "min"), *max = json_object_get(object, "max");
    stp_parameter parameter = {text_of(object, "name"),
                               STP_TEXT,
                               text_of(object, "usual"),
                               text_of(object, "help"),
                               json_is_number(min) ? json_number_value(min) : -INFINITY,
                               json_is_number(max) ? json_number_value(max) : INFINITY,
                               NULL};
    if (isinf(parameter.min) && isinf(parameter.max))
        parameter.min = parameter.max = 0;
    for (size_t kind = 0; kind < G_N_ELEMENTS(KINDS); kind++) {
        if (g_strcmp0(KINDS[kind], text_of(object, "kind")) == 0)
            parameter.kind = (stp_parameter_kind)kind;
    }
    g_autoptr(GString) choices = g_string_new(NULL);
    const json_t *list = json_object_get(object, "choices");
    for (size_t i = 0; json_is_string(json_array_get(list, i)); i++)
        g_string_append_printf(choices, "%s%s", i > 0 ? "|" : "", json_string_value(json_array_get(list, i)));
    parameter.choices = g_intern_string(choices->str);
    return parameter;
}

// One component of a normal says little.
static const char *telling_field(const json_t *written) {
    for (size_t i = 0; json_is_string(json_array_get(written, i)); i++) {
        const char *name = json_string_value(json_array_get(written, i));
        if (!g_str_has_prefix(name, "normal_") || i + 1 == json_array_size(written))
            return g_intern_string(name);
    }
    return NULL;
}

static algorithm_entry read_entry(const json_t *object) {
    algorithm_entry entry = {.name = text_of(object, "name"),
                             .summary = text_of(object, "summary"),
                             .path = text_of(object, "path"),
                             .color = telling_field(json_object_get(object, "writes")),
                             .takes_reference = text_of(object, "reference") != NULL,
                             .needs_reference = g_strcmp0(text_of(object, "reference"), "needed") == 0,
                             .effects = (unsigned)json_integer_value(json_object_get(object, "effects"))};
    const json_t *parameters = json_object_get(object, "parameters");
    for (size_t i = 0; i < MIN(json_array_size(parameters), STP_MOST_PARAMETERS); i++)
        entry.parameters[i] = read_parameter(json_array_get(parameters, i));
    return entry;
}

GArray *algorithm_entries_parse(const char *text) {
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(algorithm_entry));
    json_auto_t *root = json_loads(text, 0, NULL);
    size_t i = 0;
    const json_t *each = NULL;
    json_array_foreach(json_object_get(root, "algorithms"), i, each) {
        algorithm_entry entry = read_entry(each);
        if (entry.name)
            g_array_append_val(entries, entry);
    }
    json_array_foreach(json_object_get(root, "problems"), i, each) {
        if (!text_of(each, "path"))
            continue;
        algorithm_entry entry = algorithm_entry_broken(text_of(each, "path"), text_of(each, "message"));
        g_array_append_val(entries, entry);
    }
    return entries;
}

algorithm_entry algorithm_entry_broken(const char *path, const char *problem) {
    g_autofree char *name = g_filename_display_basename(path);
    // A compiler names the folder on every line.
    g_autofree char *parent = g_path_get_dirname(path), *folder = g_strconcat(parent, "/", NULL);
    g_autoptr(GString) shorter = g_string_new(problem);
    g_string_replace(shorter, folder, "", 0);
    return (algorithm_entry){.name = g_intern_string(name),
                             .path = g_intern_string(path),
                             .problem = problem ? g_intern_string(shorter->str) : NULL};
}

const char *algorithm_word(const algorithm_entry *entry) {
    g_autofree char *word = entry->path ? g_strconcat(entry->path, ":", entry->name, NULL) : NULL;
    return word ? g_intern_string(word) : entry->name;
}

algorithm_product algorithm_product_of(const algorithm_entry *entry) {
    if (entry->effects & STP_MAKES_MESH)
        return (algorithm_product){".ply", PRODUCT_ADDS_LAYER};
    if (entry->effects & STP_MAKES_LINES)
        return (algorithm_product){".geojson", PRODUCT_ADDS_LAYER};
    if (entry->effects & STP_MAKES_RASTER)
        return (algorithm_product){".tif", PRODUCT_IS_ONLY_A_FILE};
    return (algorithm_product){".laz", entry->effects & STP_MAKES_CLOUD ? PRODUCT_ADDS_LAYER
                                                                        : PRODUCT_REPLACES_LAYER};
}

char *readable_name(const char *name) {
    return g_strdelimit(capitalized(name), "-_", ' ');
}
