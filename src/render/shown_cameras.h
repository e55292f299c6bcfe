// The rays of the cameras that stand in the scene, as lines that end where they first hit.
#pragma once

#include "render/scenery.h"
#include "render/strokes.h"
#include "scene/layer.h"

typedef struct {
    stp_ray_grids grids;
    affine to_scene;
    double width, opacity;
} shown_camera;

// All zeros is a new one.
typedef struct {
    GArray *cameras; // of shown_camera, for the present frame
    GArray *rays;    // a stroked_drawing for each
    uint64_t stamp;  // of all that those depend on
} camera_set;

// With the scene's lock held.
void cameras_collect(camera_set *set, const stp_scene *scene);

// Without the lock. Until there is something to cast them at, they end on the far grid, and `final` is false.
bool cameras_add_rays(camera_set *set, scenery *targets, const scenery_request *request, GArray *strokes,
                      bool *final, stp_error *error);
void cameras_free(camera_set *set);
