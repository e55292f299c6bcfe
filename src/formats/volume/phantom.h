// The anatomy of the generated head, in RAS millimetres around the middle of the volume.
#pragma once

#include <glib.h>
#include <stdbool.h>

// An ellipsoid that is added to a tissue, or cut from it. Each is mirrored across X = 0.
typedef struct {
    float centre[3], radii[3];
    float blend; // over which distance it flows into what is there; negative to cut
    float tilt;  // about X, in radians; positive leans its top backwards
} phantom_blob;

// Later tissues cover earlier ones.
typedef struct {
    float hounsfield;
    GArray *blobs;
} phantom_tissue;

// A piece of a tube with round ends, which is not mirrored.
typedef struct {
    double from[3], to[3], radius, hounsfield;
} phantom_rod;

GArray *phantom_tissues(void);
GArray *phantom_rods(void);
