#include "jobs/geojson.h"

#include "base/text.h"

#include <jansson.h>
#include <string.h>

typedef struct {
    const char *path;
    GArray *edges;
    uint32_t polygons;
    stp_error *error;
} reading;

static bool read_vertex(const json_t *position, region_vertex *out) {
    *out = (region_vertex){json_number_value(json_array_get(position, 0)),
                           json_number_value(json_array_get(position, 1))};
    return json_is_number(json_array_get(position, 0)) && json_is_number(json_array_get(position, 1)) &&
           fabs(out->x) < 1e15 && fabs(out->y) < 1e15;
}

// A ring is closed whether or not its last position repeats its first.
static bool add_polygon(reading *state, const json_t *rings) {
    bool sound = json_is_array(rings);
    for (size_t number = 0; sound && number < json_array_size(rings); number++) {
        const json_t *ring = json_array_get(rings, number);
        size_t count = json_array_size(ring);
        sound = count >= 3;
        for (size_t i = 0; sound && i < count; i++) {
            region_edge edge = {.polygon = state->polygons};
            sound = read_vertex(json_array_get(ring, i), &edge.from) &&
                    read_vertex(json_array_get(ring, (i + 1) % count), &edge.to);
            g_array_append_val(state->edges, edge);
        }
    }
    state->polygons++;
    return sound || FAIL(state->error, STP_ERROR_FORMAT,
                         "%s: polygon %u is not a list of rings, each of at least three [x, y] positions",
                         state->path, state->polygons);
}

static bool add_object(reading *state, const json_t *object) {
    const char *type = json_string_value(json_object_get(object, "type"));
    const json_t *coordinates = json_object_get(object, "coordinates");
    if (g_strcmp0(type, "Polygon") == 0)
        return add_polygon(state, coordinates);
    if (g_strcmp0(type, "Feature") == 0)
        return add_object(state, json_object_get(object, "geometry"));
    bool several = g_strcmp0(type, "MultiPolygon") == 0;
    const json_t *members =
        several
            ? coordinates
            : json_object_get(object, g_strcmp0(type, "GeometryCollection") == 0 ? "geometries" : "features");
    for (size_t i = 0; i < json_array_size(members); i++)
        if (!(several ? add_polygon : add_object)(state, json_array_get(members, i)))
            return false;
    return true;
}

static bool read_system(const char *path, const json_t *root, crs *system, stp_error *error) {
    const json_t *stated = json_object_get(root, "crs"), *properties = json_object_get(stated, "properties"),
                 *code = json_object_get(properties, "code");
    g_autofree char *name = json_is_number(code)
                                ? g_strdup_printf("EPSG:%.0f", json_number_value(code))
                                : g_strdup(json_string_value(json_object_get(properties, "name")));
    if (!name && stated && !json_is_null(stated))
        return FAIL(error, STP_ERROR_FORMAT, "%s: its \"crs\" member has neither a name nor an EPSG code",
                    path);
    // Only a code, so that a data file cannot have another file read.
    bool is_code =
        name && !strpbrk(name, "=[") && strchr(name, ':') && !g_file_test(name, G_FILE_TEST_EXISTS);
    return !name || (is_code && crs_from_user(system, name, NULL)) ||
           FAIL(error, STP_ERROR_FORMAT, "%s: its coordinate system, %s, is unknown", path, name);
}

bool geojson_read_polygons(const char *path, GArray *edges, crs *system, stp_error *error) {
    g_autofree char *text = text_read_file(path, error);
    if (!text)
        return false;
    json_error_t mistake;
    json_t *root = json_loads(text, JSON_DECODE_INT_AS_REAL, &mistake);
    if (!root)
        return FAIL(error, STP_ERROR_FORMAT, "%s: this is not GeoJSON: line %d, column %d: %s", path,
                    mistake.line, mistake.column, mistake.text);
    reading state = {path, edges, 0, error};
    bool read = add_object(&state, root) && read_system(path, root, system, error);
    json_decref(root);
    return read &&
           (edges->len > 0 || FAIL(error, STP_ERROR_FORMAT, "%s: it holds no Polygon or MultiPolygon", path));
}
