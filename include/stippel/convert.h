// Writing points: merged, filtered, cropped, reprojected or tiled, as LAS, LAZ or COPC.
#pragma once

#include "stippel/source.h"

// Zero or NULL leaves a step out.
typedef struct {
    const char *where; // a filter, on each source's own fields
    // "XMIN,YMIN,XMAX,YMAX" or "XMIN,YMIN,ZMIN,XMAX,YMAX,ZMAX" in the first source's coordinates, edges
    // included, or the name of a GeoJSON file of polygons.
    const char *crop;
    const char *to_crs; // as for stp_context_assign
    double tile_size;   // in the output's units; "out.laz" becomes "out_X_Y.laz" for each south-west corner
    bool replace_tiles; // also those that hold another number of points
    double scale;       // the output's step on every axis; by default, one that loses nothing
    const stp_progress *progress;
} stp_convert_options;

typedef struct {
    uint64_t points, files;
    char note[512]; // what could not be kept exactly, or ""
} stp_convert_result;

// The output's name picks the format: ".las", ".laz" or ".copc.laz". With tiles it may also be a folder.
// A file appears only when it is complete, and never replaces a source. Damaged chunks are left out: ask
// stp_source_damage afterwards. `options` and `result` may be NULL.
bool stp_convert(stp_source *const *sources, size_t count, const char *output,
                 const stp_convert_options *options, stp_convert_result *result, stp_error *error);
