// Fly-through: the mouse is captured and turns the head.
#pragma once

#include "window/steering.h"

typedef struct flight flight;

// It lives as long as the view's widget.
flight *flight_attach(steering *camera);

bool flight_is_on(const flight *self);
void flight_set(flight *self, bool on);
