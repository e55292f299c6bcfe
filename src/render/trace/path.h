// One sample of one pixel: a ray from the camera, and the path that it takes.
#pragma once

#include "render/trace/sky.h"
#include "render/trace/world.h"

typedef enum { SHADE_LIGHT, SHADE_COLOR, SHADE_NORMAL, SHADE_DEPTH } shade_kind;

typedef struct {
    const world *objects;
    const sky *heavens;
    stp_ray_grids grids;
    double lens_radius;
    double first_depth; // at which rays start
    ray_cone pixel;
    shade_kind shade;
    bool jittered, shows_sky;
    int bounces;
    uint32_t seed;
    float brightest_glint; // see limit_glint
} path_setup;

typedef struct {
    vec light; // from what the ray hits; or its colour or normal
    vec sky;   // behind, where it hits nothing
    bool hits;
    float depth;
    // For the denoiser: the first place that is no mirror, and the light that a lamp or the sky shows there.
    vec albedo, normal, seen;
} path_sample;

// `x` and `y` are in cells.
ray path_camera_ray(const stp_ray_grids *grids, double x, double y, const double lens[2], double first_depth);

void path_trace(const path_setup *setup, int x, int y, uint32_t number, path_sample *out);
