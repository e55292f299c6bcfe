// Lines and labels as triangles that face the eye, in pixels from the picture's middle and depths.
#pragma once

#include "data/drawing.h"
#include "data/mesh.h"
#include "render/view.h"

static const uint32_t PLAIN_LINE_COLOR = 0xFFFFC61A;
static const double USUAL_RAY_WIDTH = 1.25;

typedef struct {
    drawing *lines; // a reference
    affine to_scene;
    uint32_t color; // in place of its own, or 0
    double width, opacity;
    bool is_overlay, on_ground;
    bool yields; // it goes behind a surface that it lies in, and not in front
    double lift; // how much nearer to the eye it is drawn, in scene units, to clear the points around it
} stroked_drawing;

// Both are NULL where there is nothing to draw. `scale` is as in stp_frame.
stp_mesh *strokes_mesh(const GArray *strokes, const view *looking, double scale);
stp_mesh *labels_mesh(const GArray *strokes, const view *looking, double scale);

// From a drawing's positions to x and y from the picture's middle, not yet divided by depth, and depth.
affine stroke_to_eye(const stroked_drawing *stroke, const view *looking);

// A depth, brought forward by some widths of a pixel and by the stroke's lift.
double stroke_depth(const stroked_drawing *stroke, const view *looking, double depth, double pixels);

// Takes the arrays, of double[3], uint32_t and uint32_t[3].
stp_mesh *screen_mesh(GArray *positions, GArray *colors, GArray *triangles);
