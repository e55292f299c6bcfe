// Orbiting, panning, zooming and setting the pivot with the mouse.
#pragma once

#include "window/flight.h"

void mouse_attach(steering *camera, const flight *flying);
