// From a sensor's sums to pixels, and to plain values.
#pragma once

#include "render/trace/sensor.h"

typedef struct {
    shade_kind shade;
    bool smoothed, soft, shows_sky;
    bool dithered; // a smooth sky would show its levels as bands
    float gain;
    uint32_t background;
    double depth_range[2]; // for white and the darkest gray; NAN follows the picture
} development;

// The picture has the sensor's size.
void develop_picture(const sensor *exposed, const development *how, pool *workers, stp_picture *picture);

// As stp_renderer_read_values.
bool develop_values(const sensor *exposed, const development *how, stp_float_picture *out, stp_error *error);
