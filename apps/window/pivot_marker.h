// The ring that shows where the pivot is.
#pragma once

#include "window/steering.h"

typedef struct pivot_marker pivot_marker;

// It lives as long as the view's widget.
pivot_marker *pivot_marker_attach(steering *camera);

// Shows it for a moment, if a pivot is in use.
void pivot_marker_flash(pivot_marker *self);
