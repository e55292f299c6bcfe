// Smooths the light that falls on surfaces, apart from their colours, and no more than its noise calls for.
// Each round mixes a pixel with eight others, twice as far away as the last, unless normals, depths or light
// differ.
#pragma once

#include "render/trace/sensor.h"

enum { DENOISE_PLANES = 14 };

typedef struct {
    // Fills the sensor's `smoothed`. Every tile has a sample. False when memory runs out.
    bool (*denoise)(sensor *exposed, ray_cone pixel, pool *workers);
} denoise_kernels;

SIMD_DECLARE(denoise_kernels, denoise_kernel_table);
