// A first picture of a layer from seeks alone: the first point of each chunk, which is stored as it is.
#pragma once

#include "scene/scene.h"

// Takes a fraction of a second, and then makes do with the chunks that it has reached. The scene's lock is
// held on entry and on return, but not meanwhile.
void outline_layer(stp_scene *scene, cloud *layer);
