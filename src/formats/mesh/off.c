// Geomview's OFF, with its optional normals, colours and texture coordinates.
#include "formats/mesh/reading.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    mesh_reading *state;
    const char *at;
    bool has_normals, has_uvs;
    int64_t vertices, faces;
} off_reader;

static bool next_line(off_reader *reader, const char *what, int64_t index, int64_t count) {
    return (scan_to_content(&reader->at) ||
            reading_fail(reader->state,
                         "it ends after %" PRId64 " of %" PRId64 " %s; the file may be cut off", index, count,
                         what)) &&
           reading_goes_on(reader->state, (size_t)index, reader->at);
}

static size_t read_numbers(off_reader *reader, double *numbers, size_t most) {
    size_t count = 0;
    while (count < most && !scan_line_ends(&reader->at) && scan_number(&reader->at, &numbers[count]))
        count++;
    scan_past_line(&reader->at);
    return count;
}

// The position, the normal, the colour and the texture coordinates, in that order.
static bool read_vertex(off_reader *reader) {
    double numbers[12];
    size_t count = read_numbers(reader, numbers, 12), first = reader->has_normals ? 6 : 3,
           last = reader->has_uvs ? 2 : 0;
    if (count < first + last)
        return reading_fail_at(reader->state, reader->at, "a vertex needs %zu numbers", first + last);
    if (!position_is_sound(numbers))
        return reading_fail_at(reader->state, reader->at, UNSOUND_POSITION);
    size_t channels = count - first - last;
    const double *color = numbers + first;
    return add_vertex(reader->state, numbers) &&
           (!reader->has_normals || add_normal(reader->state, numbers + 3)) &&
           (!reader->has_uvs || add_uv(reader->state, numbers + count - 2)) &&
           (channels < 3 ||
            color_vertex(reader->state,
                         (double[4]){color[0], color[1], color[2], channels > 3 ? color[3] : -1}, 0));
}

static bool read_face(off_reader *reader) {
    mesh_reading *state = reader->state;
    const char *at = reader->at;
    int64_t count = 0, index = 0;
    bool sound = scan_integer(&at, &count) && count >= 0;
    for (int64_t i = 0; sound && i < count && (sound = scan_integer(&at, &index)); i++) {
        if (index < 0 || index >= reader->vertices)
            return reading_fail_at(
                state, at, "a face names vertex %" PRId64 ", but there are %" PRId64 ", counted from 0",
                index, reader->vertices);
        if (!set_corner(state, (size_t)i, (polygon_corner){(uint32_t)index, NO_INDEX, NO_INDEX}))
            return false;
    }
    if (!sound)
        return reading_fail_at(state, at, "expected a face: a count, and that many whole numbers");
    reader->at = at;
    size_t first = state->mesh->triangle_count;
    double color[4];
    size_t channels = read_numbers(reader, color, 4);
    color[3] = channels > 3 ? color[3] : -1;
    return add_polygon(state, state->corners, (size_t)count, 0) &&
           (channels < 3 || color_triangles(state, first, color, 0));
}

// The keyword may be missing, and ModelNet's files have the counts right after it.
static bool read_head(off_reader *reader) {
    scan_to_content(&reader->at);
    size_t prefix = strspn(reader->at, "STCNstcn");
    if (g_ascii_strncasecmp(reader->at + prefix, "OFF", 3) == 0) {
        reader->has_uvs = memchr(reader->at, 'S', prefix) || memchr(reader->at, 's', prefix);
        reader->has_normals = memchr(reader->at, 'N', prefix) || memchr(reader->at, 'n', prefix);
        reader->at += prefix + 3;
    }
    if (scan_word(&reader->at, "BINARY"))
        return reading_fail(reader->state, "binary OFF is not read, only text");
    bool counted = scan_to_content(&reader->at) && scan_integer(&reader->at, &reader->vertices) &&
                   scan_to_content(&reader->at) && scan_integer(&reader->at, &reader->faces) &&
                   reader->vertices >= 0 && reader->faces >= 0;
    scan_past_line(&reader->at);
    return counted ||
           reading_fail_at(reader->state, reader->at,
                           "not an OFF file: expected \"OFF\" and the counts of vertices and faces");
}

bool read_off(mesh_reading *state) {
    off_reader reader = {.state = state, .at = state->bytes};
    g_strlcpy(state->mesh->format, "OFF", sizeof state->mesh->format);
    // The shortest lines are "0 0 0" and "3 0 1 2".
    bool read = read_head(&reader) &&
                reserve_vertices(state, MIN((size_t)reader.vertices, state->size / 6)) &&
                reserve_triangles(state, MIN((size_t)reader.faces, state->size / 8));
    for (int64_t i = 0; read && i < reader.vertices; i++)
        read = next_line(&reader, "vertices", i, reader.vertices) && read_vertex(&reader);
    for (int64_t i = 0; read && i < reader.faces; i++)
        read = next_line(&reader, "faces", i, reader.faces) && read_face(&reader);
    if (read)
        warn_of_more_text(state, reader.at);
    return read;
}
