#include "formats/mesh/gltf.h"

#include "base/endian.h"
#include "base/rotation.h"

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

static size_t json_start(const mesh_reading *state) {
    return state->size > GLB_JSON_START && g_str_has_prefix(state->bytes, "glTF") ? GLB_JSON_START : 0;
}

static size_t json_end(const mesh_reading *state) {
    return json_start(state) ? MIN(json_start(state) + load_u32(state->bytes + 12), state->size)
                             : state->size;
}

// assimp would first fill as much memory as a chunk claims.
bool gltf_check_chunks(const mesh_reading *state) {
    if (!json_start(state) || load_u32(state->bytes + 4) != 2)
        return true;
    size_t end = GLB_JSON_START - CHUNK_HEAD;
    for (int chunk = 0; chunk < 2 && end + CHUNK_HEAD <= state->size; chunk++)
        end += CHUNK_HEAD + (size_t)load_u32(state->bytes + end);
    return end <= state->size ||
           reading_fail(state, "its chunks need %zu bytes, but it has %zu; the file may be cut off", end,
                        state->size);
}

json_t *gltf_document(const mesh_reading *state) {
    return json_loadb(state->bytes + json_start(state), json_end(state) - json_start(state),
                      JSON_DISABLE_EOF_CHECK, NULL);
}

bool gltf_check_indices(mesh_reading *state) {
    json_auto_t *root = gltf_document(state);
    const json_t *meshes = json_object_get(root, "meshes");
    for (size_t mesh = 0; mesh < json_array_size(meshes); mesh++)
        for (size_t i = 0; i < json_array_size(json_object_get(json_array_get(meshes, mesh), "primitives"));
             i++)
            if (!check_primitive(state, root, json_end(state), mesh, i))
                return false;
    return true;
}

// A scene lists its children as "nodes".
const json_t *gltf_child(const json_t *document, const json_t *node, size_t index) {
    const json_t *children = json_object_get(node, "children"),
                 *number = json_array_get(children ? children : json_object_get(node, "nodes"), index);
    return number ? json_array_get(json_object_get(document, "nodes"), (size_t)json_integer_value(number))
                  : NULL;
}

const json_t *gltf_root(const json_t *document) {
    const json_t *scene = json_array_get(json_object_get(document, "scenes"), number_in(document, "scene"));
    return gltf_child(document, scene, 1) ? scene : gltf_child(document, scene, 0);
}

static bool get_numbers(const json_t *node, const char *key, double *out, size_t count) {
    const json_t *list = json_object_get(node, key);
    for (size_t i = 0; json_array_size(list) == count && i < count; i++)
        out[i] = json_number_value(json_array_get(list, i));
    return json_array_size(list) == count;
}

affine gltf_transform(const json_t *node) {
    double columns[16] = {0}, shift[3] = {0}, turn[4] = {0, 0, 0, 1}, scale[3] = {1, 1, 1};
    affine transform;
    if (get_numbers(node, "matrix", columns, 16)) {
        for (int i = 0; i < 12; i++)
            transform.rows[i / 4][i % 4] = columns[i % 4 * 4 + i / 4];
        return transform;
    }
    get_numbers(node, "translation", shift, 3);
    get_numbers(node, "rotation", turn, 4);
    get_numbers(node, "scale", scale, 3);
    rotation_normalize(turn);
    for (int column = 0; column < 3; column++) {
        double axis[3] = {0};
        axis[column] = scale[column];
        rotation_apply(axis, turn, axis);
        for (int row = 0; row < 3; row++)
            transform.rows[row][column] = axis[row];
        transform.rows[column][3] = shift[column];
    }
    return transform;
}
