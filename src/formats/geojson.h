#pragma once

#include "data/drawing.h"

// Polygons become closed lines, points become dots, and a feature's name becomes a label.
drawing *geojson_read(const char *path, stp_error *error);

// What a drawing is in, beside data in the system `data`, which may be unknown. Fails where the two cannot
// be related. After either outcome, crs_free must be called.
bool geojson_system(const drawing *lines, const crs *data, const box *data_bounds, const char *name, crs *out,
                    stp_error *error);
