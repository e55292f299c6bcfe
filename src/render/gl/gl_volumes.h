// A plan's volumes, by a compute shader. It uses the storage buffers that gl_surfaces.h names.
#pragma once

#include "render/gl/context.h"
#include "render/plan.h"

typedef struct gl_volumes gl_volumes;

// Free it with g_free. What it has on the card goes with the context.
gl_volumes *gl_volumes_create(void);

// Puts the plan's volumes on the card, and drops the others.
bool gl_volumes_load(gl_volumes *self, const plan *drawn, stp_error *error);

// Lays them over the pixels, where there are no surfaces.
void gl_volumes_draw(gl_volumes *self, const plan *drawn);

// Takes them under the see-through layers so far, as far as the depths in texture unit 0. Where there is
// none, the rays wait, or with `to_end` go on to the points.
void gl_volumes_take(gl_volumes *self, const plan *drawn, int sample, bool has_fronts, bool to_end);
