// A picture drawn with rays: how many it gets, and when they have to start anew.
#pragma once

#include "render/trace/develop.h"

// All zeros is a new one.
typedef struct {
    sky heavens;
    sensor full, coarse;
    const sensor *shown; // by the last frame, or NULL
    development how;     // it was
    uint64_t stamp;      // of all that the full sensor's samples depend on
    double path_seconds; // what one takes, on all threads together
    stp_picture small;   // the coarse sensor, developed
} tracer;

typedef struct {
    const world *objects;
    uint64_t stamp;       // changes whenever they do
    double first_depth;   // at which the camera's rays start
    bool has_projections; // of volumes, which are drawn to stand out from the background
} tracer_input;

bool tracer_draw(tracer *self, stp_scene *scene, const stp_frame *frame, const tracer_input *input,
                 stp_picture *picture, stp_frame_result *result, stp_error *error);
void tracer_free(tracer *self);

// Whether a preview would have enough rays to look better than one without, and what should be behind such a
// one.
bool tracer_keeps_up(const tracer *self, const stp_frame *frame, const stp_picture *picture);
uint32_t tracer_backdrop(const tracer *self, const stp_frame *frame);

// No projection fits such rays, so nothing can be drawn over them.
static inline bool has_own_grids(const stp_style *style) {
    return !isnan(style->grids[0]);
}

// Normals and depths are numbers, and nothing is drawn over them either.
bool shows_numbers(const stp_style *style);

stp_ray_grids frame_grids(const stp_frame *frame, const stp_picture *picture);

// What its sensors take.
uint64_t tracer_bytes(const stp_style *style, int width, int height);
