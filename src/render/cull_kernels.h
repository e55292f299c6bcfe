#pragma once

#include "base/simd.h"
#include "render/view.h"

typedef struct {
    // A box that lies behind the eye gets a footprint outside every picture.
    void (*project_boxes)(const view *looking, const projection *onto, const integer_box *boxes, size_t count,
                          footprint *out);
} cull_kernels;

SIMD_DECLARE(cull_kernels, cull_kernel_table);
