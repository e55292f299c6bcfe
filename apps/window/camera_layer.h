// From the view's camera to a camera that shows in the scene, and back.
#pragma once

#include "window/steering.h"

// At the present viewpoint. The view then steps aside to show it.
void camera_layer_add(steering *camera);

// Glides to the selected layer's viewpoint.
void camera_layer_look_through(steering *camera);

// False unless the selected layer is a camera.
bool camera_layer_shape(const viewer *model, stp_shape *out);
