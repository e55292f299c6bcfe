// The part of a frame that is not points: from layers to planned surfaces.
#pragma once

#include "render/drape.h"
#include "render/plan.h"
#include "stippel/render.h"

// What is kept from frame to frame. All zeros is a new one.
typedef struct {
    GArray *strokes; // of stroked_drawing, for the present frame
    drape_cache drapes;
} geometry;

// With the scene's lock held: takes what the layers and the style have to draw, and widens `bounds` by it.
void geometry_collect(geometry *state, plan *drawn, const stp_scene *scene, const stp_frame *frame,
                      double scale, box *bounds);

// Without the lock, once the plan has its view. It may have points loaded, to drape lines on.
bool geometry_plan(geometry *state, plan *drawn, stp_scene *scene, const stp_frame *frame, double scale,
                   stp_error *error);

void geometry_free(geometry *state);
