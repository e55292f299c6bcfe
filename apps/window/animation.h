// Spinning layers and the view's auto-rotation. The clock ticks only while one of them is on.
#pragma once

#include "window/flight.h"
#include "window/tour.h"

typedef struct animation animation;

// It lives as long as the view's widget.
animation *animation_attach(steering *camera, const flight *flying, const tour *touring);

// Everything stands still while the user holds the scene.
void animation_hold(animation *self, bool held);
