// A few steps of eight rays through one volume. Only kernels include this.
#pragma once

#include "render/cpu/ray_lanes.h"

typedef struct {
    volume_rays rays;
    f32x8 value;       // at the end of the last stretch
    f32x8 brightness;  // where the ray was last lit
    f32x8 unlit;       // the light that has been taken since
    f32x8 integral;    // of the extinction, at `value`
    int next_integral; // the stretch that this is good for
    int next_stretch;  // the one that starts there
    bool was_clear;
    int next_question; // the stretch from which the bricks are asked again
    float idle_until;  // in stretches
} marcher;

typedef struct {
    f32x8 alpha, distance;
    f32x8 color[3];
} stretch_result;

// `light` is what is left of each ray's. False where all rays pass freely.
bool SIMD_NAME(march_stretch)(marcher *state, int stretch, float step, const f32x8 *light,
                              stretch_result *out);
