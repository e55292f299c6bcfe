// Reading a scene's blocks: first what the present picture wishes for, then a first pass over every layer.
#pragma once

#include "scene/scene.h"

// For a scene that loads by itself.
void loader_start(stp_scene *scene);
void loader_stop(stp_scene *scene);

// With the scene's lock held: forget the wishes, add new ones, and set the loaders to work on them.
// A wish also keeps the points from being evicted.
void loader_clear_wishes(stp_scene *scene);
void loader_wish(stp_scene *scene, cloud *layer, cloud_slot *slot, uint32_t points, float urgency);
void loader_publish_wishes(stp_scene *scene);

// Works on all threads until nothing is left to read. Call it without the lock.
bool loader_finish(stp_scene *scene, const stp_progress *progress, stp_error *error);
