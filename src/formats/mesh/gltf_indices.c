// Finding the bad index in a glTF file, of which assimp says only that there is one.
#include "formats/mesh/reading.h"

#include "base/endian.h"

#include <jansson.h>
#include <string.h>

enum { GLB_JSON_START = 20, CHUNK_HEAD = 8, UNSIGNED_BYTE = 5121, UNSIGNED_SHORT = 5123 };

static size_t number_in(const json_t *object, const char *key) {
    return (size_t)json_integer_value(json_object_get(object, key));
}

// The member of one of the file's lists that `object` names by `key`.
static const json_t *follow(const json_t *root, const char *list, const json_t *object, const char *key) {
    return json_object_get(object, key) ? json_array_get(json_object_get(root, list), number_in(object, key))
                                        : NULL;
}

static GBytes *read_buffer(mesh_reading *state, const json_t *buffer, size_t json_end) {
    const char *uri = json_string_value(json_object_get(buffer, "uri")),
               *encoded = uri ? strstr(uri, ";base64,") : NULL;
    gsize size = 0;
    if (!uri)
        return json_end + CHUNK_HEAD < state->size ? g_bytes_new_static(state->bytes + json_end + CHUNK_HEAD,
                                                                        state->size - json_end - CHUNK_HEAD)
                                                   : NULL;
    guchar *decoded = encoded ? g_base64_decode(encoded + strlen(";base64,"), &size) : NULL;
    return decoded ? g_bytes_new_take(decoded, size) : read_companion(state, uri);
}

static bool check_primitive(mesh_reading *state, const json_t *root, size_t json_end, size_t mesh,
                            size_t index) {
    const json_t *primitive = json_array_get(
                     json_object_get(json_array_get(json_object_get(root, "meshes"), mesh), "primitives"),
                     index),
                 *indices = follow(root, "accessors", primitive, "indices"),
                 *view = follow(root, "bufferViews", indices, "bufferView");
    g_autoptr(GBytes) buffer =
        view ? read_buffer(state, follow(root, "buffers", view, "buffer"), json_end) : NULL;
    size_t vertices = number_in(
               follow(root, "accessors", json_object_get(primitive, "attributes"), "POSITION"), "count"),
           type = number_in(indices, "componentType"),
           width = type == UNSIGNED_BYTE    ? 1
                   : type == UNSIGNED_SHORT ? 2
                                            : 4,
           start = number_in(view, "byteOffset") + number_in(indices, "byteOffset");
    for (size_t i = 0; buffer && i < number_in(indices, "count"); i++) {
        const void *stored = g_bytes_get_region(buffer, width, start + i * width, 1);
        uint32_t vertex = 0;
        if (!stored)
            break;
        memcpy(&vertex, stored, width);
        if (vertex >= vertices)
            return reading_fail(state,
                                "meshes[%zu].primitives[%zu], index %zu: it names vertex %u, but there are "
                                "%zu, counted from 0",
                                mesh, index, i, vertex, vertices);
    }
    return true;
}

bool gltf_report_bad_index(mesh_reading *state) {
    bool binary = state->size > GLB_JSON_START && g_str_has_prefix(state->bytes, "glTF");
    size_t start = binary ? GLB_JSON_START : 0,
           end = binary ? MIN(start + load_u32(state->bytes + 12), state->size) : state->size;
    json_auto_t *root = json_loadb(state->bytes + start, end - start, JSON_DISABLE_EOF_CHECK, NULL);
    const json_t *meshes = json_object_get(root, "meshes");
    for (size_t mesh = 0; mesh < json_array_size(meshes); mesh++)
        for (size_t i = 0; i < json_array_size(json_object_get(json_array_get(meshes, mesh), "primitives"));
             i++)
            if (!check_primitive(state, root, end, mesh, i))
                return false;
    return reading_fail(state, "some of its faces name vertices that are not there");
}
