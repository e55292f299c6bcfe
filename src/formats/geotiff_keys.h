// A coordinate system given as GeoTIFF keys.
#pragma once

#include "data/crs.h"

enum { DIRECTORY_TAG = 34735, DOUBLES_TAG = 34736, TEXT_TAG = 34737 };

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

enum { MOST_WRITTEN_KEY_VALUES = 32 };

// Fills the directory, and returns how many values it has: 0 for an unknown system. A system with no EPSG
// code goes into `text` as WKT, which GDAL reads; free that with g_free.
size_t crs_to_geotiff(const crs *system, uint16_t directory[MOST_WRITTEN_KEY_VALUES], char **text);
