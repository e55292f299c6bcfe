// STL, binary and text. It stores each triangle's corners anew, so equal ones are joined into one vertex.
#include "formats/mesh/reading.h"

#include "base/endian.h"

#include <string.h>

typedef struct {
    mesh_reading *state;
    uint32_t *slots; // a vertex's number plus one
    size_t slot_count;
} welder;

static uint32_t *find_slot(const welder *table, const double position[3]) {
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++) {
        hash = (hash ^ load_u64(&(double){position[axis] + 0.0})) * 0x9E3779B97F4A7C15;
        hash ^= hash >> 32;
    }
    for (size_t slot = hash * 0x9E3779B97F4A7C15 >> 32;; slot++) {
        uint32_t *entry = &table->slots[slot & (table->slot_count - 1)];
        const double *other = *entry ? table->state->mesh->positions[*entry - 1] : position;
        if (other[0] == position[0] && other[1] == position[1] && other[2] == position[2])
            return entry;
    }
}

static bool make_room(welder *table, size_t vertices) {
    const stp_mesh *mesh = table->state->mesh;
    if (2 * vertices < table->slot_count)
        return true;
    g_free(table->slots);
    table->slot_count = (size_t)2 << g_bit_storage(vertices | 1024);
    if (!(table->slots = g_try_new0(uint32_t, table->slot_count)))
        return FAIL_MEMORY(table->state->error, mesh->name);
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        *find_slot(table, mesh->positions[i]) = i + 1;
    return true;
}

static bool weld(welder *table, const double position[3], polygon_corner *out) {
    const stp_mesh *mesh = table->state->mesh;
    if (!make_room(table, mesh->vertex_count))
        return false;
    uint32_t *slot = find_slot(table, position);
    if (!*slot && add_vertex(table->state, position))
        *slot = (uint32_t)mesh->vertex_count;
    *out = (polygon_corner){*slot - 1, NO_INDEX, NO_INDEX};
    return *slot != 0;
}

// Five bits a channel. Materialise's order is the reverse of VisCAM's, and its top bit means the opposite.
static bool color_facet(mesh_reading *state, unsigned bits, bool materialise) {
    if ((bits >> 15 == 1) == materialise || bits == UINT16_MAX)
        return true;
    double low = bits & 31, high = bits >> 10 & 31;
    return color_triangles(
        state, state->mesh->triangle_count - 1,
        (double[4]){materialise ? low : high, bits >> 5 & 31, materialise ? high : low, -1}, 31);
}

static bool read_binary(welder *table, size_t count) {
    mesh_reading *state = table->state;
    bool materialise = memmem(state->bytes, 80, "COLOR=", 6) != NULL, any_color = false;
    for (size_t i = 0; i < count; i++)
        any_color |= load_u16(state->bytes + STL_HEAD_BYTES + (i + 1) * STL_RECORD_BYTES - 2) != 0;
    if (!reserve_triangles(state, count) || !make_room(table, count / 2))
        return false;
    for (size_t i = 0; i < count; i++) {
        const char *record = state->bytes + STL_HEAD_BYTES + i * STL_RECORD_BYTES, *at = record + 12;
        polygon_corner corners[3];
        for (int k = 0; k < 3; k++, at += 12) {
            double position[3] = {load_f32(at), load_f32(at + 4), load_f32(at + 8)};
            if (!position_is_sound(position))
                return reading_fail(state, "triangle %zu of %zu: " UNSOUND_POSITION, i + 1, count);
            if (!weld(table, position, &corners[k]))
                return false;
        }
        if (!add_polygon(state, corners, 3, 0) ||
            (any_color && !color_facet(state, load_u16(at), materialise)) ||
            !reading_goes_on(state, i, record))
            return false;
    }
    return true;
}

static bool read_loop(welder *table, const char **at, GArray *corners) {
    g_array_set_size(corners, 0);
    while (scan_to_content(at) && scan_word(at, "vertex")) {
        double position[3];
        polygon_corner corner;
        if (!scan_number(at, position) || !scan_number(at, position + 1) || !scan_number(at, position + 2))
            return reading_fail_at(table->state, *at, "a vertex needs three numbers");
        if (!position_is_sound(position))
            return reading_fail_at(table->state, *at, UNSOUND_POSITION);
        if (!weld(table, position, &corner))
            return false;
        g_array_append_val(corners, corner);
    }
    if (corners->len < 3 || !scan_word(at, "endloop"))
        return reading_fail_at(table->state, *at, "expected three vertices and \"endloop\"%s",
                               **at ? "" : "; the file may be cut off");
    return add_polygon(table->state, (const polygon_corner *)(void *)corners->data, corners->len, 0);
}

static bool read_text(welder *table) {
    mesh_reading *state = table->state;
    g_autoptr(GArray) corners = g_array_new(FALSE, FALSE, sizeof(polygon_corner));
    bool ended = false;
    for (const char *at = state->bytes; scan_to_content(&at);) {
        ended = scan_word(&at, "endsolid") || (scan_word(&at, "end") && scan_word(&at, "solid"));
        if (ended || scan_word(&at, "solid")) {
            scan_past_line(&at);
        } else if (scan_word(&at, "loop")) {
            if (!read_loop(table, &at, corners) || !reading_goes_on(state, state->mesh->triangle_count, at))
                return false;
        } else if (scan_word(&at, "vertex")) {
            return reading_fail_at(state, at, "a vertex stands outside \"outer loop\"");
        } else {
            at += strcspn(at, " \t\r\n");
        }
    }
    if (!ended)
        reading_warn(state, "it has no \"endsolid\", and may be cut off");
    return true;
}

// By the size first, since a binary file may begin with "solid" too.
bool read_stl(mesh_reading *state) {
    const char *start = state->bytes;
    bool text = !stl_is_binary(start, state->size) && scan_to_content(&start) &&
                g_ascii_strncasecmp(start, "solid", 5) == 0 && strlen(state->bytes) + 16 > state->size;
    size_t count = state->size >= STL_HEAD_BYTES ? load_u32(state->bytes + 80) : 0,
           room = state->size >= STL_HEAD_BYTES ? (state->size - STL_HEAD_BYTES) / STL_RECORD_BYTES : 0;
    g_strlcpy(state->mesh->format, text ? "STL, text" : "STL, binary", sizeof state->mesh->format);
    if (!text && state->size < STL_HEAD_BYTES)
        return reading_fail(
            state, "not an STL file: it is too short for a binary one, and does not begin with \"solid\"");
    if (!text && count > room)
        return reading_fail(
            state, "its header counts %zu triangles, but it has room for %zu; the file may be cut off", count,
            room);
    if (!text && count > 0 && count < room)
        reading_warn(state, "its header counts %zu triangles, and the room for %zu more is ignored", count,
                     room - count);
    welder table = {.state = state};
    bool read = text ? read_text(&table) : read_binary(&table, count ? count : room);
    g_free(table.slots);
    return read;
}
