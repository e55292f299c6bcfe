// What a crop keeps: a box, or the polygons of a GeoJSON file.
#pragma once

#include "data/transform.h"

typedef struct {
    double x, y;
} region_vertex;

typedef struct {
    region_vertex from, to;
    uint32_t
        polygon; // a point is inside if it is in any, and in one if it is within an odd number of its rings
} region_edge;

typedef struct {
    box bounds; // with no edges, the region itself
    GArray *edges;
    crs system; // unknown where it is that of the data

    // The edges that reach into each of some strips from south to north, ordered by polygon.
    size_t strip_count;
    uint32_t *strip_starts, *strip_edges;
} region;

// `data` is the system of the first source, and `data_bounds` its extent. After either outcome,
// region_free must be called.
bool region_parse(region *out, const char *text, const crs *data, const box *data_bounds, stp_error *error);

// A copy that is ready to test points in another system. After either outcome, region_free must be called.
bool region_in_system(region *out, const region *original, const crs *system, const char *name,
                      stp_error *error);

void region_free(region *area);

// Clears the byte of each point that lies outside.
void region_apply(const region *area, const double *x, const double *y, const double *z, size_t count,
                  uint8_t *passes);
