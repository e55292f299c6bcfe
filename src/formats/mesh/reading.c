#include "formats/mesh/reading.h"

#include "base/bulk.h"
#include "base/text.h"

#include <string.h>

// What a mesh takes once it can be drawn, with room for arranging it.
enum { VERTEX_BYTES = 48, TRIANGLE_BYTES = 56 };

static bool fail_with(const mesh_reading *state, const char *place, const char *format, va_list arguments) {
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    char cause[512];
    text_copy(cause, sizeof cause, raw, SIZE_MAX);
    return FAIL(state->error, STP_ERROR_FORMAT, "%s: %s%s", state->mesh->name, place, cause);
}

bool reading_fail(const mesh_reading *state, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fail_with(state, "", format, arguments);
    va_end(arguments);
    return false;
}

bool reading_fail_at(const mesh_reading *state, const char *at, const char *format, ...) {
    g_autofree char *place = g_strdup_printf("line %zu: ", line_number(state->bytes, at));
    va_list arguments;
    va_start(arguments, format);
    fail_with(state, place, format, arguments);
    va_end(arguments);
    return false;
}

void reading_warn(mesh_reading *state, const char *format, ...) {
    enum { MOST_NAMED = 3 };
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    char *warning = state->mesh->warning;
    if (++state->warnings > MOST_NAMED + 1)
        return;
    g_autofree char *all = g_strconcat(warning[0] ? warning : state->mesh->name, warning[0] ? "; " : ": ",
                                       state->warnings > MOST_NAMED ? "and more" : cause, NULL);
    text_copy(warning, sizeof state->mesh->warning, all, SIZE_MAX);
}

bool check_keyword(const mesh_reading *state, const char *at) {
    while (g_ascii_isgraph(*at))
        at++;
    return ((unsigned char)*at < 128 && *at != '\033') ||
           reading_fail_at(
               state, at,
               "its first word holds a character that is not plain text, such as a no-break space");
}

void warn_of_more_text(mesh_reading *state, const char *at) {
    if (scan_to_content(&at) && g_ascii_isdigit(*at))
        reading_warn(state, "line %zu and the rest are ignored, since its header does not count them",
                     line_number(state->bytes, at));
}

static bool check_room(const mesh_reading *state, size_t vertices, size_t triangles) {
    if (vertices > MOST_MESH_ITEMS || triangles > MOST_MESH_ITEMS)
        return reading_fail(state, "it has more than the limit of %d vertices or triangles", MOST_MESH_ITEMS);
    if (vertices * VERTEX_BYTES + triangles * TRIANGLE_BYTES <= state->context->memory_bytes)
        return true;
    g_autofree char *limit = g_format_size_full(state->context->memory_bytes, G_FORMAT_SIZE_IEC_UNITS);
    return FAIL(state->error, STP_ERROR_MEMORY,
                "%s: a mesh is held whole, and this one needs more than %s; raise --memory",
                state->mesh->name, limit);
}

// `place` is the address of an array's pointer. Those that are absent stay so, unless they are `needed`.
static bool resize(const mesh_reading *state, void *place, size_t bytes, bool needed) {
    void *array;
    memcpy(&array, place, sizeof array);
    if (!array && !needed)
        return true;
    if (!(array = g_try_realloc(array, bytes)))
        return FAIL_MEMORY(state->error, state->mesh->name);
    bulk_advise(array, bytes);
    memcpy(place, &array, sizeof array);
    return true;
}

// The limit is checked each time that an array grows, so it grows by no more than a quarter.
static size_t next_capacity(size_t capacity, size_t needed) {
    return MAX(needed, capacity + capacity / 4 + 1024);
}

bool reserve_vertices(mesh_reading *state, size_t count) {
    stp_mesh *mesh = state->mesh;
    if (count <= state->vertex_capacity)
        return true;
    size_t capacity = state->vertex_capacity = next_capacity(state->vertex_capacity, count);
    return check_room(state, count, mesh->triangle_count) &&
           resize(state, &mesh->positions, capacity * sizeof *mesh->positions, true) &&
           resize(state, &mesh->vertex_colors, capacity * sizeof(uint32_t), false);
}

bool reserve_triangles(mesh_reading *state, size_t count) {
    stp_mesh *mesh = state->mesh;
    if (count <= state->triangle_capacity)
        return true;
    size_t capacity = state->triangle_capacity = next_capacity(state->triangle_capacity, count);
    return check_room(state, mesh->vertex_count, count) &&
           resize(state, &mesh->triangles, capacity * sizeof *mesh->triangles, true) &&
           resize(state, &mesh->face_colors, capacity * sizeof(uint32_t), false) &&
           resize(state, &mesh->face_materials, capacity * sizeof(uint32_t), false) &&
           resize(state, &mesh->inner_edges, capacity, false) &&
           resize(state, &mesh->normals.corners, capacity * sizeof *mesh->triangles, false) &&
           resize(state, &mesh->uvs.corners, capacity * sizeof *mesh->triangles, false);
}

bool reserve_corners(mesh_reading *state, size_t count) {
    size_t capacity = state->corner_capacity = next_capacity(state->corner_capacity, count);
    return check_room(state, 0, count) &&
           resize(state, &state->corners, capacity * sizeof *state->corners, true);
}

static bool add_values(const mesh_reading *state, corner_values *to, size_t *capacity, const double *values,
                       size_t width) {
    if (to->count == *capacity) {
        *capacity = next_capacity(*capacity, 1);
        if (!check_room(state, to->count / 4, 0) ||
            !resize(state, &to->values, *capacity * width * sizeof(float), true))
            return false;
    }
    for (size_t i = 0; i < width; i++)
        to->values[to->count * width + i] = fabs(values[i]) < 1e30 ? (float)values[i] : 0;
    to->count++;
    return true;
}

bool add_normal(mesh_reading *state, const double normal[3]) {
    return add_values(state, &state->mesh->normals, &state->normal_capacity, normal, 3);
}

bool add_uv(mesh_reading *state, const double uv[2]) {
    return add_values(state, &state->mesh->uvs, &state->uv_capacity, uv, 2);
}

// Makes an array that the triangles so far have done without.
static bool begin_array(mesh_reading *state, void *place, size_t item_bytes, int filling) {
    void *array;
    state->has_triangle_arrays = true;
    if (!resize(state, place, state->triangle_capacity * item_bytes, true))
        return false;
    memcpy(&array, place, sizeof array);
    memset(array, filling, state->mesh->triangle_count * item_bytes);
    return true;
}

bool add_any_polygon(mesh_reading *state, const polygon_corner *corners, size_t count, uint32_t material) {
    stp_mesh *mesh = state->mesh;
    if (count < 3)
        return true;
    if (!reserve_triangles(state, mesh->triangle_count + count - 2) ||
        (count > 3 && !mesh->inner_edges && !begin_array(state, &mesh->inner_edges, 1, 0)) ||
        (material != 0 && !mesh->face_materials &&
         !begin_array(state, &mesh->face_materials, sizeof(uint32_t), 0)) ||
        (corners->uv != NO_INDEX && !mesh->uvs.corners &&
         !begin_array(state, &mesh->uvs.corners, sizeof *mesh->triangles, 0xFF)) ||
        (corners->normal != NO_INDEX && !mesh->normals.corners &&
         !begin_array(state, &mesh->normals.corners, sizeof *mesh->triangles, 0xFF)))
        return false;
    for (size_t i = 1; i + 1 < count; i++) {
        size_t triangle = mesh->triangle_count++;
        for (size_t k = 0; k < 3; k++) {
            const polygon_corner *corner = &corners[k == 0 ? 0 : i + k - 1];
            mesh->triangles[triangle][k] = corner->vertex;
            if (mesh->uvs.corners)
                mesh->uvs.corners[triangle][k] = corner->uv;
            if (mesh->normals.corners)
                mesh->normals.corners[triangle][k] = corner->normal;
        }
        if (mesh->inner_edges)
            mesh->inner_edges[triangle] = (uint8_t)((i > 1) | (i + 2 < count) << 2);
        if (mesh->face_materials)
            mesh->face_materials[triangle] = material;
        if (mesh->face_colors)
            mesh->face_colors[triangle] = NO_COLOR;
    }
    return true;
}

bool clear_face_materials(mesh_reading *state) {
    return begin_array(state, &state->mesh->face_materials, sizeof(uint32_t), 0xFF);
}

void store_with_vertices(const stp_mesh *mesh, corner_values *values) {
    if (values->corners && values->count == mesh->vertex_count &&
        memcmp(values->corners, mesh->triangles, mesh->triangle_count * sizeof *mesh->triangles) == 0)
        g_clear_pointer(&values->corners, g_free);
}

static uint32_t to_byte(double share) {
    return share > 0 ? (uint32_t)(MIN(share, 1) * 255 + 0.5) : 0;
}

uint32_t color_from_shares(const double color[4]) {
    return MAX(to_byte(color[3]), 1) << 24 | to_byte(color[0]) << 16 | to_byte(color[1]) << 8 |
           to_byte(color[2]);
}

// The first value well above 1 shows that the earlier colours were nearly black.
static uint32_t scale_color(color_scale *scale, const double color[4], double most, uint32_t *earlier,
                            size_t count) {
    if (most == 0 && !scale->to_255 && MAX(MAX(color[0], color[1]), MAX(color[2], color[3])) > 1.5) {
        scale->to_255 = true;
        for (size_t i = 0; i < count; i++)
            earlier[i] &= 0xFF000000;
    }
    double factor = 1 / (most > 0 ? most : scale->to_255 ? 255 : 1);
    return color_from_shares((double[4]){color[0] * factor, color[1] * factor, color[2] * factor,
                                         color[3] < 0 ? 1 : color[3] * factor});
}

bool color_vertex(mesh_reading *state, const double color[4], double most) {
    stp_mesh *mesh = state->mesh;
    if (!mesh->vertex_colors && !(mesh->vertex_colors = g_try_new0(uint32_t, state->vertex_capacity)))
        return FAIL_MEMORY(state->error, mesh->name);
    mesh->vertex_colors[mesh->vertex_count - 1] =
        scale_color(&state->vertex_scale, color, most, mesh->vertex_colors, mesh->vertex_count);
    return true;
}

bool color_triangles(mesh_reading *state, size_t first, const double color[4], double most) {
    stp_mesh *mesh = state->mesh;
    if (first == mesh->triangle_count)
        return true;
    if (!mesh->face_colors && !begin_array(state, &mesh->face_colors, sizeof(uint32_t), 0))
        return false;
    uint32_t packed = scale_color(&state->face_scale, color, most, mesh->face_colors, first);
    for (size_t i = first; i < mesh->triangle_count; i++)
        mesh->face_colors[i] = packed;
    return true;
}

uint32_t add_material(mesh_reading *state, const char *name) {
    stp_mesh *mesh = state->mesh;
    size_t count = mesh->material_count++;
    if ((count & (count - 1)) == 0)
        mesh->materials = g_renew(mesh_material, mesh->materials, MAX(2 * count, 1));
    mesh->materials[count] = (mesh_material){.color = UINT32_MAX};
    text_copy(mesh->materials[count].name, sizeof mesh->materials->name, name, SIZE_MAX);
    return (uint32_t)count;
}
