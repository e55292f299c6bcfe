#pragma once

#include "render/backend.h"
#include "render/geometry.h"
#include "render/shown_cameras.h"
#include "render/trace/tracer.h"
#include "render/volumes.h"

struct stp_renderer {
    stp_scene *scene;
    backend *drawer;
    bool may_fall_back; // to the CPU, when the GPU fails
    color_scheme colors;
    GArray *visible;
    geometry others;
    stp_camera camera; // of the last frame
    plan drawn;        // the last pass, which picking looks at
    float preview_points_per_pixel;
    volume_set volumes;
    double preview_coarseness; // how many times less work the volumes get
    stp_picture panel;
    GArray *nothing;   // the blocks and surfaces of a slice's plan
    int width, height; // of the last frame
    scenery targets;
    camera_set cameras;
    tracer rays;
};

// With a frame that has been settled, and scenery that is usable.
bool draw_traced(stp_renderer *renderer, const stp_frame *frame, stp_picture *picture,
                 stp_frame_result *result, stp_error *error);
