// From a volume's style, its presets and its histogram to the curves that it is drawn with.
#pragma once

#include "scene/scene.h"

// A stack of no more slices than this has no inside to look at.
enum { MOST_THIN_VOXELS = 8 };

// These two with the scene's lock held.
stp_volume_mode volume_mode(const layer_entry *layer);
void volume_look(const stp_scene *scene, const layer_entry *layer, stp_volume_look *out);

// With the default style.
double volume_usual_threshold(const stp_volume *volume);

// Whether that value is a part of what one sees.
bool look_shows(const stp_volume_look *look, double value);

// These two with the lock held. Points around what shows, as double[3] in the volume's own coordinates; or
// else its corners.
GArray *volume_outline(const stp_scene *scene, const layer_entry *layer);

// NULL if some of it may show. Free it with g_free.
char *volume_why_unseen(const stp_scene *scene, const layer_entry *layer);
