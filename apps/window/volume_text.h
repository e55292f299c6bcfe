// Words for volumes and their values. Free each result with g_free.
#pragma once

#include "window/viewer.h"

#include <glib.h>

char *describe_dims(const uint64_t dims[3], uint64_t frames);    // "256 × 256 × 90, 20 frames"
char *describe_voxels(const stp_volume *volume);                 // "256 × 256 × 90 voxels of i16"
char *describe_spacing(const stp_volume *volume);                // "0.5 × 0.5 × 2 mm, NIfTI-1"
char *describe_value(const stp_volume_info *info, double value); // "-120 HU"

// The value at a place in the scene and its voxel's index, or NULL where that layer has none.
char *describe_voxel_at(stp_scene *scene, stp_layer_id id, const double position[3]);

// --raw, --spacing and --series with their values, as far as they are set.
void add_reading_flags(GStrvBuilder *words, const stp_volume_options *reading);
