// PLY meshes: text and both byte orders, with faces or with triangle strips.
#include "formats/mesh/ply_header.h"

#include "base/endian.h"
#include "base/simd.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    mesh_reading *state;
    const ply_header *header;
    const char *at, *end;
    uint64_t vertex_count; // as the header says

    // The present row. A list's value is its length, and its items are in `items`, from its start.
    const ply_element *element;
    uint64_t row;
    double values[MOST_PLY_PROPERTIES];
    size_t starts[MOST_PLY_PROPERTIES];
    GArray *items;
} ply_reader;

static bool fail_row(const ply_reader *reader, const char *cause) {
    g_autofree char *line = reader->header->text
                                ? g_strdup_printf("line %zu, ", line_number(reader->state->bytes, reader->at))
                                : g_strdup("");
    return reading_fail(reader->state, "%s%s %" PRIu64 " of %" PRIu64 ": %s", line, reader->element->name,
                        reader->row + 1, reader->element->count, cause);
}

ALWAYS_INLINE double load_value(const char *at, ply_type type, bool swapped) {
    uint16_t two = type == PLY_I16 || type == PLY_U16 ? load_u16(at) : 0;
    uint32_t four = type >= PLY_I32 && type <= PLY_F32 ? load_u32(at) : 0;
    uint64_t eight = type == PLY_F64 ? load_u64(at) : 0;
    if (swapped) {
        two = __builtin_bswap16(two);
        four = __builtin_bswap32(four);
        eight = __builtin_bswap64(eight);
    }
    switch (type) {
    case PLY_I8:
        return (int8_t)*at;
    case PLY_U8:
        return (uint8_t)*at;
    case PLY_I16:
        return (int16_t)two;
    case PLY_U16:
        return two;
    case PLY_I32:
        return (int32_t)four;
    case PLY_U32:
        return four;
    case PLY_F32:
        return load_f32(&four);
    default:
        return load_f64(&eight);
    }
}

static const char CUT_OFF[] = "the file ends here; it may be cut off";

// Only a list may run over several lines. Otherwise one wrong line would shift all that follow, unnoticed.
ALWAYS_INLINE bool read_text_value(ply_reader *reader, ply_type type, bool in_list, double *out) {
    const char *at = reader->at;
    int64_t whole = 0;
    if (type < PLY_F32 && scan_integer(&at, &whole)) {
        reader->at = at;
        *out = (double)whole;
        return true;
    }
    if (in_list)
        scan_to_content(&reader->at);
    return scan_number(&reader->at, out) ||
           fail_row(reader, !*reader->at                  ? CUT_OFF
                            : scan_line_ends(&reader->at) ? "it has fewer values than the header lists"
                                                          : "expected a number");
}

ALWAYS_INLINE bool read_value(ply_reader *reader, ply_type type, bool in_list, double *out) {
    if (reader->header->text)
        return read_text_value(reader, type, in_list, out);
    if ((size_t)(reader->end - reader->at) < ply_type_bytes(type))
        return fail_row(reader, CUT_OFF);
    *out = load_value(reader->at, type, reader->header->big_endian);
    reader->at += ply_type_bytes(type);
    return true;
}

static bool read_row(ply_reader *reader) {
    size_t used = 0;
    if (reader->header->text)
        scan_to_content(&reader->at);
    for (size_t i = 0; i < reader->element->property_count; i++) {
        const ply_property *property = &reader->element->properties[i];
        bool is_list = property->count_type != PLY_NO_TYPE;
        if (!read_value(reader, is_list ? property->count_type : property->type, false, &reader->values[i]))
            return false;
        if (!is_list)
            continue;
        if (!(reader->values[i] >= 0 &&
              reader->values[i] <= (double)MIN(reader->end - reader->at, MOST_MESH_ITEMS / 4)))
            return fail_row(reader, "a list is longer than the rest of the file");
        size_t end = (reader->starts[i] = used) + (size_t)(int64_t)reader->values[i];
        for (; used < end; used++) {
            if (used == reader->items->len)
                g_array_set_size(reader->items, used + 1024);
            if (!read_value(reader, property->type, true, &g_array_index(reader->items, double, used)))
                return false;
        }
    }
    if (reader->header->text && !scan_line_ends(&reader->at))
        return fail_row(reader, "it has more values than the header lists");
    return reading_goes_on(reader->state, reader->row, reader->at);
}

// The places of some properties that belong together. False unless the first `needed` are there.
static bool find_all(const ply_element *element, const char *const *names, size_t needed, int *places) {
    bool found = true;
    for (size_t i = 0; names[i]; i++)
        found &= (places[i] = ply_find(element, names[i], false)) >= 0 || i >= needed;
    return found;
}

static void pick_values(const ply_reader *reader, const int *places, size_t count, double *out) {
    for (size_t i = 0; i < count; i++)
        out[i] = places[i] >= 0 ? reader->values[places[i]] : -1;
}

static const char *const COLOR_NAMES[] = {"red diffuse_red r", "green diffuse_green g", "blue diffuse_blue b",
                                          "alpha diffuse_alpha", NULL};

static double full_color(const ply_element *element, int place) {
    ply_type type = element->properties[place].type;
    return type >= PLY_F32 ? 0 : type == PLY_U16 ? UINT16_MAX : UINT8_MAX;
}

// As take_plain_triangles, for rows that begin with x, y and z as floats and hold nothing else of use.
static void take_plain_vertices(ply_reader *reader, const int axes[3]) {
    const ply_element *element = reader->element;
    bool plain = !reader->header->text && !reader->header->big_endian;
    size_t row_bytes = 0, count = 0;
    for (size_t i = 0; i < element->property_count; i++) {
        const ply_property *property = &element->properties[i];
        plain &= property->count_type == PLY_NO_TYPE &&
                 (i > 2 || (axes[i] == (int)i && property->type == PLY_F32));
        row_bytes += ply_type_bytes(property->type);
    }
    stp_mesh *mesh = reader->state->mesh;
    const char *at = reader->at;
    for (; plain && count < element->count && (size_t)(reader->end - at) >= row_bytes;
         count++, at += row_bytes) {
        for (size_t axis = 0; axis < 3; axis++)
            mesh->positions[count][axis] = load_f32(at + axis * sizeof(float));
        if (!position_is_sound(mesh->positions[count]))
            break;
    }
    reader->at = at;
    reader->row = mesh->vertex_count = count;
}

static bool read_vertices(ply_reader *reader) {
    mesh_reading *state = reader->state;
    const ply_element *element = reader->element;
    int axes[3], normal[3], uv[2], color[4];
    if (!find_all(element, (const char *[]){"x", "y", "z", NULL}, 3, axes))
        return reading_fail(state, "its vertices have no x, y and z");
    bool has_normals = find_all(element, (const char *[]){"nx normal_x", "ny normal_y", "nz normal_z", NULL},
                                3, normal),
         has_uvs = find_all(
             element, (const char *[]){"s u texture_u texture_s", "t v texture_v texture_t", NULL}, 2, uv),
         has_colors = find_all(element, COLOR_NAMES, 3, color);
    if (!reserve_vertices(state, MIN(element->count, (uint64_t)(reader->end - reader->at) / 3)))
        return false;
    if (!has_normals && !has_uvs && !has_colors)
        take_plain_vertices(reader, axes);
    for (; reader->row < element->count; reader->row++) {
        double values[4];
        if (!read_row(reader))
            return false;
        pick_values(reader, axes, 3, values);
        if (!position_is_sound(values))
            return fail_row(reader, UNSOUND_POSITION);
        if (!add_vertex(state, values) ||
            (has_normals && (pick_values(reader, normal, 3, values), !add_normal(state, values))) ||
            (has_uvs && (pick_values(reader, uv, 2, values), !add_uv(state, values))) ||
            (has_colors && (pick_values(reader, color, 4, values),
                            !color_vertex(state, values, full_color(element, color[0])))))
            return false;
    }
    return true;
}

static bool fail_index(const ply_reader *reader, double index) {
    g_autofree char *cause = g_strdup_printf(
        "it names vertex %.15g, but there are %" PRIu64 ", counted from 0", index, reader->vertex_count);
    return fail_row(reader, cause);
}

ALWAYS_INLINE bool check_index(const ply_reader *reader, double index) {
    return (index >= 0 && index < (double)(uint32_t)reader->vertex_count &&
            index == (double)(uint32_t)index) ||
           fail_index(reader, index);
}

// Most large files hold nothing but these. It stops at the first face that is another kind or has a fault.
static void take_plain_triangles(ply_reader *reader) {
    enum { ROW_BYTES = 1 + 3 * sizeof(uint32_t) };
    const ply_property *list = reader->element->properties;
    stp_mesh *mesh = reader->state->mesh;
    if (reader->header->text || reader->header->big_endian || reader->element->property_count != 1 ||
        mesh->triangle_count > 0 || list->count_type != PLY_U8 ||
        (list->type != PLY_I32 && list->type != PLY_U32))
        return;
    size_t most = MIN(reader->element->count, (size_t)(reader->end - reader->at) / ROW_BYTES), count = 0;
    const uint64_t vertices = reader->vertex_count;
    for (const char *at = reader->at; count < most && *at == 3; count++, at += ROW_BYTES) {
        if (load_u32(at + 1) >= vertices || load_u32(at + 5) >= vertices || load_u32(at + 9) >= vertices)
            break;
        memcpy(mesh->triangles[count], at + 1, sizeof *mesh->triangles);
    }
    reader->at += count * ROW_BYTES;
    reader->row = mesh->triangle_count = count;
}

static bool add_face(ply_reader *reader, int indices, int uvs, uint32_t material) {
    size_t count = (size_t)reader->values[indices];
    const double *items = (const double *)(void *)reader->items->data;
    bool has_uvs = uvs >= 0 && reader->values[uvs] == 2 * (double)count;
    mesh_reading *state = reader->state;
    for (size_t i = 0; i < count; i++) {
        double index = items[reader->starts[indices] + i];
        uint32_t uv = has_uvs ? (uint32_t)state->mesh->uvs.count : NO_INDEX;
        if (!check_index(reader, index) || (has_uvs && !add_uv(state, items + reader->starts[uvs] + 2 * i)) ||
            !set_corner(state, i, (polygon_corner){(uint32_t)index, uv, NO_INDEX}))
            return false;
    }
    return add_polygon(state, state->corners, count, material);
}

// -1 begins a new strip, and a triangle that names a vertex twice only joins two.
static bool add_strips(ply_reader *reader, int indices) {
    const double *items = (const double *)(void *)reader->items->data;
    uint32_t last[2] = {0};
    for (size_t i = 0, length = 0; i < (size_t)reader->values[indices]; i++, length++) {
        double index = items[reader->starts[indices] + i];
        if (index == -1) {
            length = SIZE_MAX;
            continue;
        }
        if (!check_index(reader, index))
            return false;
        uint32_t vertex = (uint32_t)index;
        const polygon_corner corners[3] = {{last[length % 2], NO_INDEX, NO_INDEX},
                                           {last[1 - length % 2], NO_INDEX, NO_INDEX},
                                           {vertex, NO_INDEX, NO_INDEX}};
        if (length >= 2 && last[0] != last[1] && vertex != last[0] && vertex != last[1] &&
            !add_polygon(reader->state, corners, 3, 0))
            return false;
        last[0] = last[1];
        last[1] = vertex;
    }
    return true;
}

static bool read_faces(ply_reader *reader, bool strips) {
    mesh_reading *state = reader->state;
    const ply_element *element = reader->element;
    int indices = ply_find(element, "vertex_indices vertex_index", true),
        uvs = ply_find(element, "texcoord", true), texture_number = ply_find(element, "texnumber", false),
        color[4];
    bool has_colors = find_all(element, COLOR_NAMES, 3, color);
    if (indices < 0)
        return reading_fail(state, "its faces have no list \"vertex_indices\"");
    if (!reserve_triangles(state, state->mesh->triangle_count +
                                      MIN(element->count, (uint64_t)(reader->end - reader->at) / 4)))
        return false;
    if (!strips)
        take_plain_triangles(reader);
    for (; reader->row < element->count; reader->row++) {
        size_t first = state->mesh->triangle_count;
        double values[4];
        if (!read_row(reader))
            return false;
        double number = texture_number >= 0 ? reader->values[texture_number] : 0;
        if (!(strips ? add_strips(reader, indices)
                     : add_face(reader, indices, uvs,
                                number >= 0 && number < 1e9 ? (uint32_t)number : NO_INDEX)) ||
            (has_colors && (pick_values(reader, color, 4, values),
                            !color_triangles(state, first, values, full_color(element, color[0])))))
            return false;
    }
    return true;
}

static bool read_element(ply_reader *reader, const ply_element *vertices) {
    const ply_element *element = reader->element;
    if (element->count == 0 || element->property_count == 0)
        return true;
    if (element == vertices)
        return read_vertices(reader);
    if (strcmp(element->name, "face") == 0 || strcmp(element->name, "tristrips") == 0)
        return read_faces(reader, element->name[0] == 't');
    for (; reader->row < element->count; reader->row++)
        if (!read_row(reader))
            return false;
    return true;
}

static bool read_elements(mesh_reading *state, const ply_header *header) {
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(double));
    ply_reader reader = {state, header, header->data, state->bytes + state->size, .items = items};
    const ply_element *first = (const ply_element *)(void *)header->elements->data, *vertices = NULL;
    for (size_t i = header->elements->len; i-- > 0;)
        vertices = strcmp(first[i].name, "vertex") == 0 && first[i].property_count > 0 ? &first[i] : vertices;
    reader.vertex_count = vertices ? MIN(vertices->count, UINT32_MAX) : 0;
    for (size_t i = 0; i < header->elements->len; i++) {
        reader.element = &first[i];
        reader.row = 0;
        if (!read_element(&reader, vertices))
            return false;
    }
    enum { PADDING = 8 }; // such as a line break after binary data
    if (header->text)
        warn_of_more_text(state, reader.at);
    else if (reader.end - reader.at > PADDING)
        reading_warn(state, "its last %td bytes are ignored, since its header does not count them",
                     reader.end - reader.at);
    // Coordinates for the vertices give way to those for the corners, and may not have come first.
    corner_values *uvs = &state->mesh->uvs;
    if (!uvs->corners && uvs->count != state->mesh->vertex_count)
        g_clear_pointer(&uvs->values, g_free);
    return true;
}

bool read_ply(mesh_reading *state) {
    ply_header header;
    bool read = ply_header_read(&header, state) && read_elements(state, &header);
    g_strlcpy(state->mesh->format,
              header.text         ? "PLY, text"
              : header.big_endian ? "PLY, big-endian binary"
                                  : "PLY, binary",
              sizeof state->mesh->format);
    for (size_t i = 0; read && i < header.textures->len; i++)
        want_texture(state, add_material(state, header.textures->pdata[i]), header.textures->pdata[i], NULL,
                     false);
    ply_header_free(&header);
    return read;
}
