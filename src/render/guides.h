// The ground grid and the axes in the scene.
#pragma once

#include "render/strokes.h"
#include "scene/camera_shape.h"

// Adds those that the style asks for, to suit `data`, and widens `bounds` by them.
void guides_add(GArray *strokes, const stp_style *style, const box *data, box *bounds);

// The largest of 1, 2 and 5 times a power of ten that is at most `limit`.
static inline double round_step(double limit) {
    double power = pow(10, floor(log10(limit))), leading = limit / power;
    return power * (leading >= 5 ? 5 : leading >= 2 ? 2 : 1);
}
