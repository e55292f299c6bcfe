// The legend, the scale bar and the axes.
#pragma once

#include "render/coloring.h"
#include "stippel/render.h"

typedef struct {
    const stp_frame *frame;
    const color_scheme *colors;
    stp_scene_summary summary;
    double scale;
} overlay;

void overlay_draw(const overlay *notes, stp_picture *picture);

// Pixels for each unit of the overlay, of lines and of labels.
double overlay_scale(const stp_frame *frame, const stp_picture *picture);
