// The highest or lowest of what lies under each flat vertex of a drawing.
#pragma once

#include "data/drawing.h"
#include "data/surface.h"

typedef struct {
    drawing *lines; // in the scene; not owned
    double radius;  // within which a point counts
    bool lowest;
    double *heights; // for each vertex, NAN until something is found

    // A grid whose cells list the vertices near them.
    double corner[2], cells_per_unit;
    int columns, rows;
    uint32_t *heads;
    GArray *links;
} height_probe;

// Only vertices within `area` will find anything.
void probe_begin(height_probe *probe, drawing *lines, const box *area, double radius, bool lowest);
void probe_free(height_probe *probe);

bool probe_reaches(const height_probe *probe, const box *bounds);

// `shown` has a bit for each point, or is NULL.
void probe_points(height_probe *probe, const affine *to_scene, const block *points, size_t count,
                  const uint8_t *shown);
void probe_surface(height_probe *probe, const affine *to_scene, const surface *shape);

// Gives the vertices their heights. Gaps are bridged along each line, and a line that met nothing gets
// `otherwise`.
void probe_apply(const height_probe *probe, double otherwise);
