// A renderer that is created on first use and, under `auto`, goes on with the CPU when the GPU fails.
#pragma once

#include "stippel/stippel.h"

typedef struct {
    stp_frame frame;
    int width, height;
    int density;       // pixels for each of the widget's units
    bool has_geometry; // there is something besides points to show
    int64_t time;      // at which it was asked for, in microseconds
    unsigned movement; // numbers the stretch of camera movement that it belongs to; 0 for a still camera
} frame_request;

// Fill in the first two fields, and keep it on one thread.
typedef struct {
    stp_scene *scene;
    stp_backend backend;
    stp_renderer *renderer;
    stp_error no_renderer; // why there is none; creation is slow, so it is tried once
    stp_error gpu_failure; // why the CPU took over
} painter;

// Gives the picture the size that is asked for.
bool painter_draw(painter *self, const frame_request *request, stp_picture *picture, stp_frame_result *result,
                  stp_error *error);
void painter_clear(painter *self);
