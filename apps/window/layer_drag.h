// Moving, rotating and scaling the selected layer with the pointer. Positions are in the view's units.
#pragma once

#include "window/steering.h"

// Set `camera` and leave the rest zero.
typedef struct {
    steering *camera;
    stp_layer_id layer; // 0 if there is none to drag
    drag_tool tool;
    bool shifted, moved;
    stp_pose start;
    stp_pick grip; // the place that follows the pointer
    unsigned awaited_picks;
    double x, y, offset_x, offset_y;
} layer_drag;

void layer_drag_begin(layer_drag *self, drag_tool tool, bool shifted, double x, double y);
void layer_drag_update(layer_drag *self, double offset_x, double offset_y);
