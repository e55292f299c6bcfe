// A camera as a shape in the scene. The renderer adds its rays.
#pragma once

#include "base/error.h"
#include "data/drawing.h"
#include "stippel/layer.h"

static const uint32_t AXIS_COLORS[3] = {0xFFE8584F, 0xFF3FAE49, 0xFF4D8EF5};

bool camera_shape_check(const stp_shape *shape, stp_error *error);

// In its own coordinates.
stp_ray_grids camera_shape_grids(const stp_shape *shape);
void camera_shape_draw(drawing *lines, const stp_shape *shape);
