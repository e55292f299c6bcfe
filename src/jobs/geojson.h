#pragma once

#include "jobs/region.h"

// Adds the edges of every Polygon and MultiPolygon in the file, and sets `system` if the file names one.
bool geojson_read_polygons(const char *path, GArray *edges, crs *system, stp_error *error);
