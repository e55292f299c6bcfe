// Heights for lines that have none, from the points and meshes under them.
#pragma once

#include "render/plan.h"
#include "render/strokes.h"
#include "stippel/render.h"

// All zeros is an empty one.
typedef struct {
    GArray *entries;
} drape_cache;

// Replaces the drawings that have flat vertices, and sets the overlays' lift. Call it without the scene's
// lock, and before the frame makes its wishes. A preview makes do with the heights that it has.
bool drape_strokes(drape_cache *cache, GArray *strokes, stp_scene *scene, plan *drawn, const stp_frame *frame,
                   stp_error *error);
void drape_cache_free(drape_cache *cache);
