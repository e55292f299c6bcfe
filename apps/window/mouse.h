// Orbiting, panning, zooming and setting the pivot with the mouse.
#pragma once

#include "window/animation.h"

void mouse_attach(steering *camera, const flight *flying, animation *motion);
