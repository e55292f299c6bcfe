// From a volume's style, its presets and its histogram to the curves that it is drawn with.
#pragma once

#include "scene/scene.h"

// A stack of no more slices than this has no inside to look at.
enum { MOST_THIN_VOXELS = 8 };

// These two with the scene's lock held.
stp_volume_mode volume_mode(const layer_entry *layer);
void volume_look(const stp_scene *scene, const layer_entry *layer, stp_volume_look *out);

// The value that best parts a volume's subject from its background.
double volume_background(const stp_volume *volume);
