// A plan's triangles over its finished points, by the card's own rasteriser.
#pragma once

#include "render/gl/gl_volumes.h"

typedef struct gl_surfaces gl_surfaces;

// NULL on failure. What it has on the card goes with the context.
gl_surfaces *gl_surfaces_create(pool *workers, stp_error *error);
void gl_surfaces_destroy(gl_surfaces *self);

// It uses the storage buffers that are bound: 0 as scratch space of 8 bytes a pixel, 1 for the pixels and 2
// for the points' depths. If there are surfaces, it draws the volumes too, which have to be loaded.
bool gl_surfaces_draw(gl_surfaces *self, gl_volumes *volumes, const plan *drawn, stp_error *error);
