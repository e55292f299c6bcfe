// Focusing the tracer's lens.
#pragma once

#include "window/steering.h"

// On what is under the pointer, or with the pointer outside the view on what the user is looking at. A lens
// without an aperture gets one, since it would show no difference.
void lens_focus(steering *camera);
