// The fly-through from viewpoint to viewpoint. Any input stops it.
#pragma once

#include "window/steering.h"

typedef struct tour tour;

// It lives as long as the window.
tour *tour_attach(GtkWindow *toplevel, steering *camera);

void tour_start(tour *self);
bool tour_is_on(const tour *self);
