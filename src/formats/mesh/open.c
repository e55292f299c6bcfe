// Telling the mesh formats apart, and reading one.
#include "base/bulk.h"
#include "base/byte_source.h"
#include "base/endian.h"
#include "base/http.h"
#include "formats/mesh/reading.h"

#include <string.h>

static const struct {
    const char *extension;
    bool (*read)(mesh_reading *state); // NULL for those that assimp reads
} FORMATS[] = {{"ply", read_ply}, {"obj", read_obj}, {"stl", read_stl}, {"off", read_off}, {"gltf", NULL},
               {"glb", NULL},     {"fbx", NULL},     {"dae", NULL},     {"3mf", NULL}};

bool stl_is_binary(const char *start, uint64_t size) {
    return size >= STL_HEAD_BYTES &&
           size == STL_HEAD_BYTES + (uint64_t)STL_RECORD_BYTES * load_u32(start + 80);
}

static const char *format_by_content(const char *start, uint64_t size) {
    if (stl_is_binary(start, size))
        return "stl";
    if (g_str_has_prefix(start, "glTF"))
        return "glb";
    if (g_str_has_prefix(start, "Kaydara FBX"))
        return "fbx";
    scan_to_content(&start);
    return scan_word(&start, "ply")                                                             ? "ply"
           : scan_word(&start, "solid")                                                         ? "stl"
           : scan_word(&start, "OFF") || scan_word(&start, "COFF") || scan_word(&start, "NOFF") ? "off"
           : scan_word(&start, "v") || scan_word(&start, "mtllib")                              ? "obj"
                                                                                                : NULL;
}

const char *mesh_format(const char *path, const char *start, uint64_t size) {
    const char *found = start ? format_by_content(start, size) : NULL;
    g_autofree char *name = http_is_url(path) ? http_public_name(path) : g_strdup(path);
    const char *dot = strrchr(name, '.');
    for (size_t i = 0; !found && dot && i < G_N_ELEMENTS(FORMATS); i++)
        if (g_ascii_strcasecmp(dot + 1, FORMATS[i].extension) == 0)
            found = FORMATS[i].extension;
    return found;
}

static GBytes *without_mark(GBytes *whole) {
    gsize size = 0, written = 0;
    const char *bytes = g_bytes_get_data(whole, &size);
    if (size >= 3 && g_str_has_prefix(bytes, "\xEF\xBB\xBF"))
        return g_bytes_new_from_bytes(whole, 3, size - 3);
    bool wide =
        size >= 2 && !stl_is_binary(bytes, size) && (load_u16(bytes) == 0xFEFF || load_u16(bytes) == 0xFFFE);
    char *text = wide ? g_convert(bytes, (gssize)size, "UTF-8", "UTF-16", NULL, &written, NULL) : NULL;
    return text ? g_bytes_new_take(text, written) : g_bytes_ref(whole);
}

GBytes *read_whole(const char *path, uint64_t most_bytes, stp_error *error) {
    byte_source source;
    bool read =
        byte_source_open(&source, path, error) &&
        (source.size > 0 || FAIL(error, STP_ERROR_FORMAT, "%s: the file is empty", source.name)) &&
        (source.size <= most_bytes || FAIL(error, STP_ERROR_MEMORY, "%s: " BEYOND_MEMORY, source.name));
    char *bytes = read ? g_try_malloc(source.size + 1) : NULL;
    g_autoptr(GBytes) whole = bytes ? g_bytes_new_take(bytes, source.size) : NULL;
    if (bytes) {
        bulk_advise(bytes, source.size);
        bytes[source.size] = '\0';
    }
    read = read && (bytes || FAIL_MEMORY(error, source.name)) &&
           byte_source_read(&source, 0, source.size, bytes, error);
    byte_source_close(&source);
    return read ? without_mark(whole) : NULL;
}

// Some programs write an alpha of 0 for everything.
static void settle_alpha(uint32_t *colors, size_t count) {
    uint32_t any = 0;
    for (size_t i = 0; colors && i < count; i++)
        any |= colors[i];
    for (size_t i = 0; any >> 24 == 1 && i < count; i++)
        colors[i] |= colors[i] == NO_COLOR ? 0 : 0xFF000000;
}

static void warn_of_rounding(mesh_reading *state) {
    const stp_mesh *mesh = state->mesh;
    if (!state->rounded_to_floats || mesh->triangle_count == 0 || mesh_is_near_origin(mesh))
        return;
    double farthest = 0;
    for (int axis = 0; axis < 3; axis++)
        farthest = fmax(farthest, fmax(-mesh->bounds.min[axis], mesh->bounds.max[axis]));
    double step = exp2(logb(farthest)) * FLT_EPSILON;
    if (step > 0.001)
        reading_warn(state,
                     "it lies far from the origin, and %s is read as floats, so its coordinates are rounded "
                     "to steps of %.2g; PLY and OBJ are read exactly",
                     mesh->format, step);
}

static bool read_mesh(mesh_reading *state) {
    stp_mesh *mesh = state->mesh;
    const char *format = mesh_format(state->path, state->bytes, state->size);
    size_t index = 0;
    while (format && strcmp(FORMATS[index].extension, format) != 0)
        index++;
    if (!format)
        return reading_fail(state, "it is no PLY, OBJ, STL, OFF, glTF, FBX, COLLADA or 3MF file");
    if (!(FORMATS[index].read ? FORMATS[index].read(state) : read_imported(state, format)))
        return false;
    if (mesh->triangle_count == 0 && mesh->vertex_count > 0)
        return reading_fail(state, "it has vertices but no faces, and points are read only from LAS and LAZ");
    triangulate_polygons(mesh);
    settle_alpha(mesh->vertex_colors, mesh->vertex_count);
    settle_alpha(mesh->face_colors, mesh->triangle_count);
    store_with_vertices(mesh, &mesh->normals);
    store_with_vertices(mesh, &mesh->uvs);
    mesh_measure(mesh);
    warn_of_rounding(state);
    load_textures(state);
    return true;
}

stp_mesh *stp_mesh_open(stp_context *context, const char *path, const stp_progress *progress,
                        stp_error *error) {
    const stp_progress *outer = http_watch(progress);
    g_autoptr(GBytes) bytes = read_whole(path, context->memory_bytes, error);
    g_autofree char *name = http_is_url(path) ? http_public_name(path) : g_strdup(path);
    mesh_reading state = {.context = context, .path = path, .progress = progress, .error = error};
    if (bytes) {
        state.bytes = g_bytes_get_size(bytes) > 0 ? g_bytes_get_data(bytes, &state.size) : "";
        state.mesh = mesh_create(name);
        state.mesh->companions = g_ptr_array_new_with_free_func(g_free);
        if (!read_mesh(&state))
            g_clear_pointer(&state.mesh, stp_mesh_close);
    }
    g_clear_pointer(&state.wanted_textures, g_array_unref);
    g_free(state.corners);
    http_watch(outer);
    return state.mesh;
}
