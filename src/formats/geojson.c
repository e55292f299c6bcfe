#include "formats/geojson.h"

#include "base/text.h"
#include "stippel/option.h"

#include <jansson.h>
#include <string.h>

typedef struct {
    const char *path;
    drawing *out;
    uint32_t color; // of the present feature
    uint32_t polygons, lines, points;
    stp_error *error;
} reading;

static bool read_position(const reading *state, const json_t *position, drawing_vertex *out) {
    *out = (drawing_vertex){.color = state->color, .flat = !json_is_number(json_array_get(position, 2))};
    bool sound = true;
    for (size_t axis = 0; axis < 3; axis++) {
        out->position[axis] = json_number_value(json_array_get(position, axis));
        sound &=
            (axis == 2 || json_is_number(json_array_get(position, axis))) && fabs(out->position[axis]) < 1e15;
    }
    return sound;
}

// A ring is closed whether or not its last position repeats its first.
static bool add_positions(reading *state, const json_t *positions, uint32_t polygon) {
    size_t count = json_array_size(positions), first = state->out->vertices->len;
    bool closes = polygon && !json_equal(json_array_get(positions, 0), json_array_get(positions, count - 1)),
         flat = false;
    if (count < (polygon ? 3 : 2))
        return false;
    for (size_t i = 0; i < count + closes; i++) {
        drawing_vertex vertex;
        if (!read_position(state, json_array_get(positions, i % count), &vertex))
            return false;
        vertex.starts = i == 0;
        vertex.polygon = polygon;
        flat |= vertex.flat;
        drawing_add(state->out, &vertex);
    }
    for (size_t i = first; flat && i < state->out->vertices->len; i++)
        drawing_at(state->out, i)->flat = true;
    return true;
}

static bool add_polygon(reading *state, const json_t *rings) {
    bool sound = json_is_array(rings);
    state->polygons++;
    for (size_t i = 0; sound && i < json_array_size(rings); i++)
        sound = add_positions(state, json_array_get(rings, i), state->polygons);
    return sound || FAIL(state->error, STP_ERROR_FORMAT,
                         "%s: polygon %u is not a list of rings, each of at least three [x, y] positions",
                         state->path, state->polygons);
}

static bool add_line(reading *state, const json_t *positions) {
    state->lines++;
    return (json_is_array(positions) && json_array_size(positions) == 0) ||
           add_positions(state, positions, 0) ||
           FAIL(state->error, STP_ERROR_FORMAT, "%s: line %u is not a list of at least two [x, y] positions",
                state->path, state->lines);
}

static bool add_point(reading *state, const json_t *position) {
    drawing_vertex vertex;
    state->points++;
    if (json_is_array(position) && json_array_size(position) == 0)
        return true;
    if (!read_position(state, position, &vertex))
        return FAIL(state->error, STP_ERROR_FORMAT, "%s: point %u is not an [x, y] position", state->path,
                    state->points);
    vertex.starts = true;
    drawing_add(state->out, &vertex);
    return true;
}

// The first of some properties that holds text or a number, in any letter case. Free it with g_free.
static char *find_text(json_t *properties, const char *const *names) {
    for (; *names; names++) {
        const char *key = NULL;
        const json_t *value = NULL;
        json_object_foreach(properties, key, value) {
            if (g_ascii_strcasecmp(key, *names) != 0)
                continue;
            if (json_is_number(value))
                return g_strdup(stp_format_number((char[STP_NUMBER_TEXT_SIZE]){0}, json_number_value(value)));
            if (json_string_length(value) > 0)
                return g_strdup(json_string_value(value));
        }
    }
    return NULL;
}

// In the middle of a polygon, halfway along a line's vertices, or at a point.
static void add_label(const reading *state, size_t first, const char *text) {
    drawing *out = state->out;
    size_t end = first + 1;
    box bounds = box_empty();
    for (; end < out->vertices->len && !drawing_at(out, end)->starts; end++)
        box_add(&bounds, drawing_at(out, end)->position);
    drawing_vertex place = *drawing_at(out, (first + end) / 2);
    if (place.polygon)
        box_middle(&bounds, place.position);
    if (end == first + 2)
        for (int axis = 0; axis < 3; axis++)
            place.position[axis] = (place.position[axis] + drawing_at(out, first)->position[axis]) / 2;
    drawing_add_label(out, &place, false, text);
}

static bool add_object(reading *state, const json_t *object);

static bool add_feature(reading *state, const json_t *feature) {
    json_t *properties = json_object_get(feature, "properties");
    g_autofree char *color = find_text(properties, (const char *[]){"stroke", "marker-color", "color", NULL}),
                    *name = find_text(properties, (const char *[]){"label", "name", "title", NULL});
    if (!color || !text_parse_color(color, &state->color))
        state->color = 0;
    size_t first = state->out->vertices->len;
    if (!add_object(state, json_object_get(feature, "geometry")))
        return false;
    if (name && state->out->vertices->len > first)
        add_label(state, first, name);
    return true;
}

static bool add_object(reading *state, const json_t *object) {
    static const struct {
        const char *type, *list;
        bool (*add)(reading *state, const json_t *member);
    } KINDS[] = {
        {"Point", NULL, add_point},
        {"LineString", NULL, add_line},
        {"Polygon", NULL, add_polygon},
        {"MultiPoint", "coordinates", add_point},
        {"MultiLineString", "coordinates", add_line},
        {"MultiPolygon", "coordinates", add_polygon},
        {"GeometryCollection", "geometries", add_object},
        {"FeatureCollection", "features", add_object},
    };
    const char *type = json_string_value(json_object_get(object, "type"));
    if (!object || json_is_null(object)) // a feature may have no place
        return true;
    if (g_strcmp0(type, "Feature") == 0)
        return add_feature(state, object);
    for (size_t kind = 0; type && kind < G_N_ELEMENTS(KINDS); kind++) {
        if (g_ascii_strcasecmp(type, KINDS[kind].type) != 0)
            continue;
        if (!KINDS[kind].list)
            return KINDS[kind].add(state, json_object_get(object, "coordinates"));
        const json_t *members = json_object_get(object, KINDS[kind].list);
        for (size_t i = 0; i < json_array_size(members); i++)
            if (!KINDS[kind].add(state, json_array_get(members, i)))
                return false;
        return json_is_array(members) || FAIL(state->error, STP_ERROR_FORMAT, "%s: a %s has no list \"%s\"",
                                              state->path, KINDS[kind].type, KINDS[kind].list);
    }
    return FAIL(
        state->error, STP_ERROR_FORMAT,
        "%s: this is not GeoJSON: the \"type\" of an object is no Feature, Polygon, LineString or the like",
        state->path);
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

// Programs that have no heights often write 0 for all of them.
static void settle_heights(drawing *lines) {
    bool none = lines->bounds.min[2] == 0 && lines->bounds.max[2] == 0;
    lines->flat_count = 0;
    for (size_t i = 0; i < lines->vertices->len; i++)
        lines->flat_count += drawing_at(lines, i)->flat |= none;
}

drawing *geojson_read(const char *path, stp_error *error) {
    g_autofree char *text = text_read_file(path, error);
    if (!text)
        return NULL;
    json_error_t mistake;
    json_auto_t *root = json_loads(text, JSON_DECODE_INT_AS_REAL, &mistake);
    if (!root) {
        error_set(error, STP_ERROR_FORMAT, "%s: this is not GeoJSON: line %d, column %d: %s", path,
                  mistake.line, mistake.column, mistake.text);
        return NULL;
    }
    g_autoptr(drawing) out = drawing_create();
    if (!add_object(&(reading){.path = path, .out = out, .error = error}, root) ||
        !read_system(path, root, &out->system, error))
        return NULL;
    settle_heights(out);
    return g_steal_pointer(&out);
}

static bool overlaps(const box *a, const box *b) {
    return a->min[0] <= b->max[0] && b->min[0] <= a->max[0] && a->min[1] <= b->max[1] &&
           b->min[1] <= a->max[1];
}

// GeoJSON is in longitude and latitude by its standard, and often in the survey's system in practice.
bool geojson_system(const drawing *lines, const crs *data, const box *data_bounds, const char *name, crs *out,
                    stp_error *error) {
    const box *bounds = &lines->bounds;
    bool looks_geographic =
        bounds->min[0] >= -180 && bounds->max[0] <= 180 && bounds->min[1] >= -90 && bounds->max[1] <= 90;
    *out = (crs){0};
    crs_copy(out, &lines->system);
    if (!out->definition && looks_geographic && (data->plane_wkt || !overlaps(bounds, data_bounds)))
        crs_from_user(out, "OGC:CRS84", NULL);
    if (!out->definition)
        crs_copy(out, data);
    return !out->degrees || data->plane_wkt || data->degrees ||
           FAIL(
               error, STP_ERROR_ARGUMENT,
               "%s: it is in longitude and latitude, and the data names no coordinate system; give that with "
               "--crs",
               name);
}
