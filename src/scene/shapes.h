#pragma once

#include "scene/scene.h"

void shape_free(stp_shape *shape);

// Makes the lines of a layer whose shape is a wire box, a line or a label.
void shape_draw_lines(layer_entry *layer);
