// Sorting a layer's unordered files in the background, while it is drawn from the chunks read so far.
#pragma once

#include "scene/scene.h"

// Any chunks of such a file are an even sample, so the first pass stops for the sort after these.
enum { POINTS_BEFORE_SORTING = 8000000 };

// Replaces the layer by one that is drawn from sorted copies. The scene's lock is held on entry and on
// return, but not meanwhile.
void resort_layer(stp_scene *scene, cloud *layer);
