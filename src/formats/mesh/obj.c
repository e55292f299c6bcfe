// Wavefront OBJ. Lines, points and curves are passed over.
#include "formats/mesh/reading.h"

#include "base/simd.h"

#include <inttypes.h>

enum { VERTEX, UV, NORMAL, KINDS };
static const char *const KIND_NAMES[KINDS] = {"vertex", "texture coordinate", "normal"};

typedef struct {
    mesh_reading *state;
    const char *at;
    GHashTable *materials;
    uint32_t material;
    bool named_material;
    // A face may name what comes later, so the highest of each kind is checked at the end.
    int64_t highest[KINDS];
    const char *highest_at[KINDS];
} obj_reader;

static size_t count_of(const stp_mesh *mesh, int kind) {
    return kind == VERTEX ? mesh->vertex_count : kind == UV ? mesh->uvs.count : mesh->normals.count;
}

static bool fail_index(const obj_reader *reader, const char *at, int kind, int64_t index) {
    return reading_fail_at(reader->state, at,
                           "a face names %s %" PRId64 ", but there are %zu, counted from 1", KIND_NAMES[kind],
                           index, count_of(reader->state->mesh, kind));
}

ALWAYS_INLINE bool read_index(obj_reader *reader, const char **at, int kind, uint32_t *out) {
    int64_t index = 0;
    if (!scan_integer(at, &index))
        return reading_fail_at(reader->state, *at,
                               "a face's corner is not a whole number, or several with slashes between them");
    int64_t place = index < 0 ? index + (int64_t)count_of(reader->state->mesh, kind) : index - 1;
    if (place < 0 || place >= MOST_MESH_ITEMS)
        return fail_index(reader, *at, kind, index);
    if (index > reader->highest[kind]) {
        reader->highest[kind] = index;
        reader->highest_at[kind] = *at;
    }
    *out = (uint32_t)place;
    return true;
}

static bool read_face(obj_reader *reader) {
    mesh_reading *state = reader->state;
    const char *at = reader->at;
    size_t count = 0;
    for (; !scan_line_ends(&at); count++) {
        uint32_t indices[KINDS] = {NO_INDEX, NO_INDEX, NO_INDEX};
        if (!read_index(reader, &at, VERTEX, indices))
            return false;
        for (int kind = UV; kind < KINDS && *at == '/'; kind++) {
            at++;
            if (*at != '/' && (unsigned char)*at > ' ' && !read_index(reader, &at, kind, &indices[kind]))
                return false;
        }
        if (!set_corner(state, count, (polygon_corner){indices[VERTEX], indices[UV], indices[NORMAL]}))
            return false;
    }
    reader->at = at;
    return count >= 3 ? add_polygon(state, state->corners, count, reader->material)
                      : reading_fail_at(state, at, "a face has fewer than three corners");
}

// Returns how many there are, or 0 if there is anything else.
static size_t read_numbers(obj_reader *reader, double *numbers, size_t most) {
    size_t count = 0;
    for (; count < most && !scan_line_ends(&reader->at); count++)
        if (!scan_number(&reader->at, &numbers[count]))
            return 0;
    return count;
}

static bool read_vertex(obj_reader *reader) {
    double numbers[7] = {[6] = -1};
    size_t count = read_numbers(reader, numbers, 7);
    if (count < 3 || !position_is_sound(numbers))
        return reading_fail_at(reader->state, reader->at,
                               count < 3 ? "a vertex needs three numbers" : UNSOUND_POSITION);
    return add_vertex(reader->state, numbers) && (count < 6 || color_vertex(reader->state, numbers + 3, 0));
}

// The faces so far have been given the first material, which takes no memory.
static bool leave_without_material(obj_reader *reader) {
    reader->named_material = true;
    return reader->state->mesh->triangle_count == 0 || clear_face_materials(reader->state);
}

// A material that no library has defined yet is made now, and filled in if one does.
static void use_material(obj_reader *reader) {
    char *name = scan_rest(&reader->at);
    uint32_t found = GPOINTER_TO_UINT(g_hash_table_lookup(reader->materials, name));
    reader->material = found ? found - 1 : add_material(reader->state, name);
    g_hash_table_replace(reader->materials, name, GUINT_TO_POINTER(reader->material + 1));
}

static bool read_line(obj_reader *reader) {
    double numbers[3] = {0};
    if (scan_word(&reader->at, "v"))
        return read_vertex(reader);
    if (scan_word(&reader->at, "f"))
        return read_face(reader);
    if (scan_word(&reader->at, "vt"))
        return read_numbers(reader, numbers, 2) > 0
                   ? add_uv(reader->state, numbers)
                   : reading_fail_at(reader->state, reader->at, "a texture coordinate needs numbers");
    if (scan_word(&reader->at, "vn")) // one that cannot be read leaves its faces flat
        return add_normal(reader->state, read_numbers(reader, numbers, 3) == 3 ? numbers : (double[3]){0});
    if (scan_word(&reader->at, "usemtl")) {
        use_material(reader);
        return reader->named_material || leave_without_material(reader);
    }
    if (scan_word(&reader->at, "mtllib")) {
        g_autofree char *names = scan_rest(&reader->at);
        read_mtl(reader->state, names, reader->materials);
    }
    return check_keyword(reader->state, reader->at);
}

// Where a file has none of a kind, its faces' numbers for them mean nothing.
static void drop_unless_used(corner_values *values) {
    if (values->corners && values->count > 0)
        return;
    g_free(values->values);
    g_free(values->corners);
    *values = (corner_values){0};
}

bool read_obj(mesh_reading *state) {
    g_autoptr(GHashTable) materials = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    obj_reader reader = {state, state->bytes, .materials = materials};
    stp_mesh *mesh = state->mesh;
    g_strlcpy(mesh->format, "OBJ", sizeof mesh->format);
    for (size_t line = 0; scan_to_content(&reader.at); scan_past_line(&reader.at), line++)
        if (!read_line(&reader) || !reading_goes_on(state, line, reader.at))
            return false;
    if (reader.at != state->bytes + state->size)
        return reading_fail_at(state, reader.at, "not an OBJ file: it is not text");
    for (int kind = 0; kind < KINDS; kind++)
        if (reader.highest[kind] > (int64_t)count_of(mesh, kind) &&
            (kind == VERTEX || count_of(mesh, kind) > 0))
            return fail_index(&reader, reader.highest_at[kind], kind, reader.highest[kind]);
    drop_unless_used(&mesh->uvs);
    drop_unless_used(&mesh->normals);
    // A lone material is meant even if it is never named.
    if (mesh->material_count > 1 && !reader.named_material && !leave_without_material(&reader))
        return false;
    return mesh->vertex_count > 0 ||
           reading_fail(state, "not an OBJ file: it has no line that begins with \"v\"");
}
