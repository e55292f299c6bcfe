// From volume layers to a volume plan.
#pragma once

#include "render/plan.h"
#include "scene/slices.h"

typedef struct {
    stp_layer_id layer;
    // As the layer was when the frame began.
    stp_volume *volume;
    stp_layer_style style;
    stp_volume_look look;
    affine to_scene; // from its own world
    // Kept from frame to frame.
    voxel_field *voxels;
    transfer *tables;
    stp_volume_look tables_look;
} shown_volume;

// All zeros is a new one.
typedef struct {
    GArray *shown; // of shown_volume, in the order of the layers
    bool sliced;
    slice_frame slices;
} volume_set;

// With the scene's lock held.
bool volumes_collect(volume_set *set, const stp_scene *scene, const stp_style *style, stp_error *error);

// Without the lock: brings the fields and tables up to date.
bool volumes_prepare(volume_set *set, pool *workers, stp_error *error);

// For the plan's view of `camera`. `coarseness` is 1 for full detail. `slices` is as in volume_plan.
void volumes_plan(const volume_set *set, plan *drawn, const stp_camera *camera, double coarseness,
                  unsigned slices);

void volumes_free(volume_set *set);
