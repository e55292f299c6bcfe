// What the pointer does in the panels of a volume's slices. Positions are in the view's units.
#pragma once

#include "window/steering.h"

typedef enum { SLICE_CROSSHAIR, SLICE_WINDOW, SLICE_PAN } slice_gesture;

// Set `camera` and leave the rest zero.
typedef struct {
    steering *camera;
    slice_gesture gesture;
    view_part part; // as it was when the drag began
    double x, y, panned_to[3];
    stp_layer_id scan;
    double window[2];
    double notches; // that add up to less than a slice
} slice_pointer;

void slice_drag_begin(slice_pointer *self, slice_gesture gesture, double x, double y);
void slice_drag_update(slice_pointer *self, double offset_x, double offset_y);

void slice_step(slice_pointer *self, double x, double y, double notches);
void slice_zoom(slice_pointer *self, double x, double y, double factor);
