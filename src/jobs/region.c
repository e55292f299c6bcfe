#include "jobs/region.h"

#include "formats/geojson.h"

#include <string.h>

enum { PIECES_PER_SIDE = 256, MOST_STRIPS = 4096 };

void region_free(region *area) {
    g_clear_pointer(&area->edges, g_array_unref);
    g_free(area->strip_starts);
    g_free(area->strip_edges);
    crs_free(&area->system);
    *area = (region){0};
}

static bool parse_box(box *out, const char *text, stp_error *error) {
    g_auto(GStrv) pieces = g_strsplit(text, ",", -1);
    size_t count = g_strv_length(pieces), axes = count / 2;
    *out = (box){{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}};
    bool sound = count == 4 || count == 6;
    for (size_t i = 0; sound && i < count; i++) {
        char *end = NULL;
        double value = (i < axes ? out->min : out->max)[i % axes] =
            g_ascii_strtod(g_strstrip(pieces[i]), &end);
        sound = end != pieces[i] && !*end && isfinite(value);
    }
    if (!sound)
        return FAIL(
            error, STP_ERROR_ARGUMENT,
            "the crop \"%s\" is no file, and not XMIN,YMIN,XMAX,YMAX or XMIN,YMIN,ZMIN,XMAX,YMAX,ZMAX", text);
    for (size_t axis = 0; axis < axes; axis++)
        if (out->min[axis] > out->max[axis])
            return FAIL(error, STP_ERROR_ARGUMENT,
                        "the crop's lowest %c, %.15g, is above its highest, %.15g; all the lowest come first",
                        "XYZ"[axis], out -> min[axis], out -> max[axis]);
    return true;
}

static void measure_edges(region *area) {
    area->bounds.min[0] = area->bounds.min[1] = INFINITY;
    area->bounds.max[0] = area->bounds.max[1] = -INFINITY;
    for (size_t i = 0; i < area->edges->len; i++) {
        region_vertex corner = g_array_index(area->edges, region_edge, i).from;
        box_add(&area->bounds, (double[3]){corner.x, corner.y, area->bounds.min[2]});
    }
}

bool region_parse(region *out, const char *text, const crs *data, const box *data_bounds, stp_error *error) {
    *out = (region){.bounds = {{0, 0, -INFINITY}, {0, 0, INFINITY}}};
    if (!g_file_test(text, G_FILE_TEST_EXISTS)) {
        crs_copy(&out->system, data);
        return parse_box(&out->bounds, text, error);
    }
    out->edges = g_array_new(FALSE, FALSE, sizeof(region_edge));
    g_autoptr(drawing) lines = geojson_read(text, error);
    if (!lines)
        return false;
    for (size_t i = 0; i < lines->vertices->len; i++) {
        const drawing_vertex *to = drawing_at(lines, i), *from = to->starts ? NULL : to - 1;
        if (from && to->polygon)
            g_array_append_vals(out->edges,
                                &(region_edge){{from->position[0], from->position[1]},
                                               {to->position[0], to->position[1]},
                                               to->polygon - 1},
                                1);
    }
    measure_edges(out);
    return (out->edges->len > 0 ||
            FAIL(error, STP_ERROR_FORMAT, "%s: it holds no Polygon or MultiPolygon", text)) &&
           geojson_system(lines, data, data_bounds, text, &out->system, error);
}

// A straight edge in one system is a curve in another, so long ones are cut into pieces.
static bool add_moved_edge(GArray *edges, const region_edge *edge, double longest_piece, transform *change) {
    double x[PIECES_PER_SIDE + 1], y[PIECES_PER_SIDE + 1], z[PIECES_PER_SIDE + 1] = {0};
    double length = hypot(edge->to.x - edge->from.x, edge->to.y - edge->from.y);
    int pieces = length > longest_piece ? (int)fmin(ceil(length / longest_piece), PIECES_PER_SIDE) : 1;
    for (int i = 0; i <= pieces; i++) {
        x[i] = i == pieces ? edge->to.x : edge->from.x + (edge->to.x - edge->from.x) * i / pieces;
        y[i] = i == pieces ? edge->to.y : edge->from.y + (edge->to.y - edge->from.y) * i / pieces;
    }
    if (!transform_points(change, x, y, z, (size_t)pieces + 1))
        return false;
    for (int i = 0; i < pieces; i++)
        g_array_append_vals(edges, &(region_edge){{x[i], y[i]}, {x[i + 1], y[i + 1]}, edge->polygon}, 1);
    return true;
}

static bool move_edges(region *out, const region *original, transform *change) {
    const box *bounds = &original->bounds;
    const region_vertex corners[4] = {{bounds->min[0], bounds->min[1]},
                                      {bounds->max[0], bounds->min[1]},
                                      {bounds->max[0], bounds->max[1]},
                                      {bounds->min[0], bounds->max[1]}};
    double longest_piece =
        fmax(bounds->max[0] - bounds->min[0], bounds->max[1] - bounds->min[1]) / PIECES_PER_SIDE;
    out->edges = g_array_new(FALSE, FALSE, sizeof(region_edge));
    for (size_t i = 0; i < (original->edges ? original->edges->len : 4); i++) {
        region_edge edge = original->edges ? g_array_index(original->edges, region_edge, i)
                                           : (region_edge){corners[i], corners[(i + 1) % 4], 0};
        if (!add_moved_edge(out->edges, &edge, longest_piece, change))
            return false;
    }
    return true;
}

static size_t strip_of(const region *area, double y) {
    double height = area->bounds.max[1] - area->bounds.min[1];
    return height > 0 ? MIN((size_t)((y - area->bounds.min[1]) / height * (double)area->strip_count),
                            area->strip_count - 1)
                      : 0;
}

static void sort_into_strips(region *area) {
    const region_edge *edges = (const region_edge *)(void *)area->edges->data;
    area->strip_count = CLAMP(area->edges->len / 4, 1, MOST_STRIPS);
    uint32_t *starts = area->strip_starts = g_new0(uint32_t, area->strip_count + 2);
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < area->edges->len; i++) {
            size_t last = strip_of(area, fmax(edges[i].from.y, edges[i].to.y));
            for (size_t strip = strip_of(area, fmin(edges[i].from.y, edges[i].to.y)); strip <= last;
                 strip++) {
                if (pass == 0)
                    starts[strip + 2]++;
                else
                    area->strip_edges[starts[strip + 1]++] = i;
            }
        }
        for (size_t strip = 0; pass == 0 && strip < area->strip_count; strip++)
            starts[strip + 2] += starts[strip + 1];
        if (pass == 0)
            area->strip_edges = g_new(uint32_t, starts[area->strip_count + 1] + 1);
    }
}

bool region_in_system(region *out, const region *original, const crs *system, const char *name,
                      stp_error *error) {
    *out = (region){.bounds = original->bounds};
    out->bounds.min[2] *= crs_unit_ratio(&original->system, system, 2);
    out->bounds.max[2] *= crs_unit_ratio(&original->system, system, 2);
    crs plane = original->system; // an outline has no heights whose datum could matter
    plane.height_datum[0] = '\0';
    if (transform_is_needed(&plane, system) || crs_unit_ratio(&plane, system, 0) != 1) {
        transform *change = transform_create(&plane, system, name, error);
        bool moved = change && (move_edges(out, original, change) ||
                                FAIL(error, STP_ERROR_ARGUMENT,
                                     "%s: the crop lies outside the range of its coordinate system", name));
        transform_destroy(change);
        if (!moved)
            return false;
    } else if (original->edges) {
        out->edges = g_array_copy(original->edges);
    }
    if (out->edges) {
        measure_edges(out);
        sort_into_strips(out);
    }
    return true;
}

static bool polygons_contain(const region *area, double x, double y) {
    size_t strip = strip_of(area, y);
    bool inside = false;
    uint32_t polygon = 0;
    for (uint32_t i = area->strip_starts[strip]; i < area->strip_starts[strip + 1]; i++) {
        const region_edge *edge = &g_array_index(area->edges, region_edge, area->strip_edges[i]);
        if (edge->polygon != polygon && inside)
            return true;
        polygon = edge->polygon;
        // From the lower end, so that two polygons which share an edge agree on it.
        region_vertex low = edge->from.y < edge->to.y ? edge->from : edge->to,
                      high = edge->from.y < edge->to.y ? edge->to : edge->from;
        inside ^= y >= low.y && y < high.y && (x - low.x) * (high.y - low.y) < (high.x - low.x) * (y - low.y);
    }
    return inside;
}

void region_apply(const region *area, const double *x, const double *y, const double *z, size_t count,
                  uint8_t *passes) {
    for (size_t i = 0; i < count; i++)
        passes[i] = passes[i] && box_contains(&area->bounds, (double[3]){x[i], y[i], z[i]}) &&
                    (!area->edges || polygons_contain(area, x[i], y[i]));
}
