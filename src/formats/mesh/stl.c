// STL, binary and text. It stores each triangle's corners anew, so equal ones are joined into one vertex.
#include "formats/mesh/reading.h"

#include "base/bulk.h"
#include "base/endian.h"
#include "base/simd.h"

#include <string.h>

// Corners are joined in batches, so that each one's slot is on its way from memory before it is needed.
enum { BATCH = 96 };

typedef struct {
    mesh_reading *state;
    uint32_t *slots; // a vertex's number plus one
    size_t slot_count;
} welder;

static uint32_t hash_position(const double position[3]) {
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++) {
        hash = (hash ^ load_u64(&(double){position[axis] + 0.0})) * 0x9E3779B97F4A7C15;
        hash ^= hash >> 32;
    }
    return (uint32_t)(hash * 0x9E3779B97F4A7C15 >> 32);
}

ALWAYS_INLINE uint32_t *find_slot(const welder *table, const double position[3], uint32_t hash) {
    for (size_t slot = hash;; slot++) {
        uint32_t *entry = &table->slots[slot & (table->slot_count - 1)];
        const double *other = *entry ? table->state->mesh->positions[*entry - 1] : position;
        if (other[0] == position[0] && other[1] == position[1] && other[2] == position[2])
            return entry;
    }
}

static void free_slots(const welder *table) {
    bulk_free(table->slots, table->slot_count * sizeof *table->slots);
}

static bool make_room(welder *table, size_t vertices) {
    const stp_mesh *mesh = table->state->mesh;
    if (2 * vertices < table->slot_count)
        return true;
    free_slots(table);
    table->slot_count = (size_t)2 << g_bit_storage(vertices | 1024);
    if (!(table->slots = bulk_allocate(table->slot_count * sizeof *table->slots)))
        return FAIL_MEMORY(table->state->error, mesh->name);
    memset(table->slots, 0, table->slot_count * sizeof *table->slots);
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        *find_slot(table, mesh->positions[i], hash_position(mesh->positions[i])) = i + 1;
    return true;
}

static bool weld(welder *table, double (*positions)[3], size_t count, polygon_corner *out) {
    const stp_mesh *mesh = table->state->mesh;
    uint32_t hashes[BATCH];
    if (!make_room(table, mesh->vertex_count + count))
        return false;
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_position(positions[i]);
        __builtin_prefetch(&table->slots[hashes[i] & (table->slot_count - 1)]);
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t *slot = find_slot(table, positions[i], hashes[i]);
        if (!*slot) {
            if (!add_vertex(table->state, positions[i]))
                return false;
            *slot = (uint32_t)mesh->vertex_count;
        }
        out[i] = (polygon_corner){*slot - 1, NO_INDEX, NO_INDEX};
    }
    return true;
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

static const char *record_at(const mesh_reading *state, size_t index) {
    return state->bytes + STL_HEAD_BYTES + index * STL_RECORD_BYTES;
}

static unsigned facet_bits(const mesh_reading *state, size_t index) {
    return load_u16(record_at(state, index + 1) - sizeof(uint16_t));
}

static bool read_binary(welder *table, size_t count) {
    mesh_reading *state = table->state;
    // In Materialise's files 0 is black, but not where no facet has anything else.
    bool materialise = memmem(state->bytes, 80, "COLOR=", 6) != NULL, any_color = !materialise;
    for (size_t i = 0; i < count && !any_color; i++)
        any_color = facet_bits(state, i) != 0;
    if (!reserve_triangles(state, count) || !reserve_vertices(state, count / 2) ||
        !make_room(table, count / 2))
        return false;
    for (size_t first = 0; first < count; first += BATCH / 3) {
        size_t facets = MIN(count - first, BATCH / 3);
        double positions[BATCH][3];
        polygon_corner corners[BATCH] = {0};
        for (size_t i = 0; i < 3 * facets; i++) {
            const char *at = record_at(state, first + i / 3) + (1 + i % 3) * sizeof(float[3]);
            for (size_t axis = 0; axis < 3; axis++)
                positions[i][axis] = load_f32(at + axis * sizeof(float));
            if (!position_is_sound(positions[i]))
                return reading_fail(state, "triangle %zu of %zu: " UNSOUND_POSITION, first + i / 3 + 1,
                                    count);
        }
        if (!weld(table, positions, 3 * facets, corners) ||
            !reading_goes_on(state, first, record_at(state, first)))
            return false;
        for (size_t i = 0; i < facets; i++)
            if (!add_polygon(state, corners + 3 * i, 3, 0) ||
                (any_color && !color_facet(state, facet_bits(state, first + i), materialise)))
                return false;
    }
    return true;
}

static bool expect(const mesh_reading *state, const char **at, const char *word) {
    if (scan_to_content(at) && scan_word(at, word))
        return true;
    return reading_fail_at(state, *at, "expected \"%s\"%s", word,
                           (*at)[strcspn(*at, "\r\n")] ? "" : "; the file may be cut off");
}

// It may be anything, such as "-1.#IO". The loop may begin on the same line, and only "outer" has a "u".
static void pass_normal(const char **at) {
    *at += strcspn(*at, "uU\r\n");
    *at -= g_ascii_tolower(**at) == 'u';
}

static bool read_facet(welder *table, const char **at) {
    mesh_reading *state = table->state;
    if (scan_word(at, "normal"))
        pass_normal(at);
    if (!expect(state, at, "outer") || !expect(state, at, "loop"))
        return false;
    double positions[BATCH][3];
    polygon_corner corners[BATCH];
    size_t count = 0;
    for (; count < BATCH && scan_to_content(at) && scan_word(at, "vertex"); count++) {
        double *position = positions[count];
        if (!scan_number(at, position) || !scan_number(at, position + 1) || !scan_number(at, position + 2))
            return reading_fail_at(state, *at, "a vertex needs three numbers");
        if (!position_is_sound(position))
            return reading_fail_at(state, *at, UNSOUND_POSITION);
    }
    return expect(state, at, count < 3 ? "vertex" : "endloop") && expect(state, at, "endfacet") &&
           weld(table, positions, count, corners) && add_polygon(state, corners, count, 0);
}

// A solid's name may hold any words, and some programs put a line with a colour after it.
static bool read_text(welder *table) {
    mesh_reading *state = table->state;
    bool ended = false, after_facet = false;
    for (const char *at = state->bytes; scan_to_content(&at);) {
        if (scan_word(&at, "facet")) {
            ended = false;
            after_facet = true;
            if (!read_facet(table, &at) || !reading_goes_on(state, state->mesh->triangle_count, at))
                return false;
        } else if (scan_word(&at, "outer") || scan_word(&at, "vertex")) {
            return reading_fail_at(state, at, "expected \"facet\"");
        } else {
            after_facet = false;
            ended |= g_ascii_strncasecmp(at, "end", 3) == 0;
            scan_past_line(&at);
        }
    }
    if (!ended && !after_facet)
        return reading_fail(state, "it does not end with \"endsolid\"; the file may be cut off");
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
    free_slots(&table);
    return read;
}
