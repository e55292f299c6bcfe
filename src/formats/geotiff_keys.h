// A coordinate system given as GeoTIFF keys.
#pragma once

#include "data/crs.h"

// The contents of the three tags. `text` ends with a NUL.
typedef struct {
    const uint16_t *directory;
    size_t directory_count;
    const double *doubles;
    size_t double_count;
    const char *text;
} geotiff_keys;

// Keys that make no sense leave the system unknown, or with its units alone.
void crs_from_geotiff(crs *out, const geotiff_keys *keys);
