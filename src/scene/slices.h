// Where three orthogonal slices lie, and the cameras that look at them.
#pragma once

#include "scene/scene.h"

typedef struct {
    double crosshair[3];  // in the scene
    double rotation[4];   // from the scene's axes to those of the slices
    double corners[8][3]; // of the volume, as volume_corner orders them
} slice_frame;

// With the lock held. The volume whose mode asks for slices, or NULL. `style` and `out` may be NULL together.
const layer_entry *scene_slices(const stp_scene *scene, const stp_style *style, slice_frame *out);

// The axis that a panel's slice is square to, and its direction in the scene.
static inline int panel_axis(stp_panel panel) {
    return 2 - (int)panel;
}

stp_camera panel_camera(const slice_frame *slices, const stp_camera *camera, stp_panel panel);
