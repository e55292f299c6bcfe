// Changes to a volume's style that take more than setting one option. They are for the selected layer,
// unless they name another.
#pragma once

#include "window/editing.h"

// A style to change and hand to edit_layer_style. Its mode is not "auto", which would follow the change.
stp_layer_style volume_style_to_edit(const viewer *model);

void edit_volume_mode(viewer *model, stp_volume_mode mode);

// Drops the threshold, curves and window that would hide its effect.
void edit_preset(viewer *model, const char *preset);

// The layer's own curves move with it, as a preset's do.
void edit_threshold(viewer *model, double threshold);

void edit_window(viewer *model, stp_layer_id id, double level, double width);
