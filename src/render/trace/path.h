// The samples of pixels: a ray from the camera for each, and the path that it takes.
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
    bool true_points; // their spheres only close the gaps, so a picture of depths has their own
    int bounces;
    uint32_t seed;
    float brightest_glint; // see limit_glint
} path_setup;

typedef struct {
    int x, y;
    uint32_t number;
    vec light; // from what the ray hits; or its colour or normal
    vec sky;   // behind, where it hits nothing
    bool hits;
    bool veiled; // what it hits is a matter of chance, and would guide the denoiser no better than its light
    float depth;
    // For the denoiser: the first place that is no mirror, and the light of lamps and the sun before it.
    vec albedo, normal, seen;
} path_sample;

// For a bundle of samples, that have their pixels and numbers.
void path_trace(const path_setup *setup, path_sample *samples, size_t count);
