// The light from beyond everything: a gradient, one colour or a panorama, and the sun.
#pragma once

#include "render/trace/directions.h"
#include "stippel/render.h"

// All zeros is one that has not been settled yet.
typedef struct {
    vec color;
    cone sun;
    vec sunlight; // within that; black where there is no sun
    bool gradient, sun_has_set;

    char image_path[STP_PATH_SIZE];
    int64_t image_time;      // when the file was changed
    stp_float_picture image; // it has no values unless it is the sky
    float *sums;             // of its light, running along each row, and then down the rows
    float turn;              // as a share of the image's width
} sky;

// Call it without the scene's lock.
bool sky_settle(sky *self, stp_scene *scene, const stp_frame *frame, stp_error *error);
void sky_free(sky *self);

static inline bool sky_has_sun(const sky *self) {
    return largest(self->sunlight) > 0;
}

// Without the sun. `smooth` blends a panorama's pixels, for looking at it.
vec sky_light(const sky *self, vec direction, bool smooth);

// For a panorama: a direction, as often as light comes from there, and the density of those.
vec sky_choose(const sky *self, roll chance);
float sky_density(const sky *self, vec direction);
