// A part of the view that one camera fills: the whole, or one of the four panels while a volume shows as
// slices. Positions count from the whole view's corner, in its units.
#pragma once

#include "window/view.h"

typedef struct {
    stp_panel panel;
    stp_camera camera;
    int left, top, width, height;
    double crosshair[3]; // in the scene, if there are panels
} view_part;

view_part view_part_3d(const view *shown);
view_part view_part_at(const view *shown, double x, double y);

// As stp_camera_project and stp_camera_ray.
bool view_part_project(const view_part *part, const double position[3], double out[3]);
void view_part_ray(const view_part *part, double x, double y, double origin[3], double direction[3]);

// The place under a position, that far in front of the eye.
void view_part_place(const view_part *part, double x, double y, double depth, double place[3]);
