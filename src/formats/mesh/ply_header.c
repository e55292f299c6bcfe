#include "formats/mesh/ply_header.h"

#include "base/text.h"

#include <string.h>

enum { MOST_ELEMENTS = 256 };

static ply_type scan_type(const char **at) {
    static const char *const NAMES[PLY_NO_TYPE][2] = {
        {"char", "int8"}, {"uchar", "uint8"}, {"short", "int16"},   {"ushort", "uint16"},
        {"int", "int32"}, {"uint", "uint32"}, {"float", "float32"}, {"double", "float64"}};
    ply_type type = 0;
    while (type < PLY_NO_TYPE && !scan_word(at, NAMES[type][0]) && !scan_word(at, NAMES[type][1]))
        type++;
    return type;
}

static bool read_property(const ply_header *header, const mesh_reading *state, const char **at) {
    if (header->elements->len == 0)
        return reading_fail_at(state, *at, "a property comes before any element");
    ply_element *element = &g_array_index(header->elements, ply_element, header->elements->len - 1);
    if (element->property_count == MOST_PLY_PROPERTIES)
        return reading_fail_at(state, *at, "an element has more than the limit of %d properties",
                               MOST_PLY_PROPERTIES);
    ply_property *property = &element->properties[element->property_count++];
    bool is_list = scan_word(at, "list");
    property->count_type = is_list ? scan_type(at) : PLY_NO_TYPE;
    property->type = scan_type(at);
    g_autofree char *name = scan_any_word(at);
    text_copy(property->name, sizeof property->name, name, SIZE_MAX);
    return property->type != PLY_NO_TYPE || reading_fail_at(state, *at, "PLY has no type \"%s\"", name);
}

static bool read_element(const ply_header *header, const mesh_reading *state, const char **at) {
    g_autofree char *name = scan_any_word(at), *lower = g_ascii_strdown(name, -1);
    int64_t count = 0;
    if (!scan_integer(at, &count) || count < 0)
        return reading_fail_at(state, *at, "the element \"%s\" has no count", name);
    if (header->elements->len == MOST_ELEMENTS)
        return reading_fail_at(state, *at, "it has more than the limit of %d elements", MOST_ELEMENTS);
    g_array_set_size(header->elements, header->elements->len + 1);
    ply_element *element = &g_array_index(header->elements, ply_element, header->elements->len - 1);
    element->count = (uint64_t)count;
    text_copy(element->name, sizeof element->name, lower, SIZE_MAX);
    return true;
}

static bool read_line(ply_header *header, const mesh_reading *state, const char **at) {
    if (scan_word(at, "element"))
        return read_element(header, state, at);
    if (scan_word(at, "property"))
        return read_property(header, state, at);
    if (scan_word(at, "format")) {
        header->text = scan_word(at, "ascii");
        header->big_endian = scan_word(at, "binary_big_endian");
        return header->text || header->big_endian || scan_word(at, "binary_little_endian") ||
               reading_fail_at(state, *at,
                               "the format is not ascii, binary_little_endian or binary_big_endian");
    }
    if (!scan_word(at, "comment"))
        return check_keyword(state, *at);
    if (scan_word(at, "TextureFile"))
        g_ptr_array_add(header->textures, scan_rest(at));
    return true;
}

bool ply_header_read(ply_header *header, const mesh_reading *state) {
    *header = (ply_header){.text = true,
                           .elements = g_array_new(FALSE, TRUE, sizeof(ply_element)),
                           .textures = g_ptr_array_new_with_free_func(g_free)};
    const char *at = state->bytes;
    if (!scan_to_content(&at) || !scan_word(&at, "ply"))
        return reading_fail(state, "not a PLY file: it does not begin with \"ply\"");
    bool two_byte_breaks = at[0] == '\r' && at[1] == '\n';
    for (; scan_to_content(&at); scan_past_line(&at)) {
        if (scan_word(&at, "end_header")) {
            scan_past_line(&at);
            header->data = at + (*at != '\0') + (two_byte_breaks && at[0] == '\r' && at[1] == '\n');
            return true;
        }
        if (!read_line(header, state, &at))
            return false;
    }
    return reading_fail(state, "its header has no \"end_header\"; the file may be cut off");
}

void ply_header_free(ply_header *header) {
    g_array_unref(header->elements);
    g_ptr_array_unref(header->textures);
}

int ply_find(const ply_element *element, const char *names, bool is_list) {
    g_auto(GStrv) wanted = g_strsplit(names, " ", -1);
    for (char **name = wanted; *name; name++)
        for (size_t i = 0; i < element->property_count; i++)
            if (g_ascii_strcasecmp(element->properties[i].name, *name) == 0 &&
                (element->properties[i].count_type != PLY_NO_TYPE) == is_list)
                return (int)i;
    return -1;
}
