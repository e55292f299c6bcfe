// Where a file's coordinates lie in the scene.
#pragma once

#include "data/block.h"

// The scene's space, which its first file sets: position = (world - origin) * factor.
typedef struct {
    bool settled;
    crs system; // without its definition
    double origin[3], factor[3];
} scene_frame;

// Before any file, world and scene are the same.
scene_frame frame_unsettled(void);
void frame_settle(scene_frame *frame, stp_source *source);

const char *frame_length_unit(const scene_frame *frame);
const char *frame_height_unit(const scene_frame *frame);

// From the integers that the source stores to the scene.
affine frame_place(const scene_frame *frame, stp_source *source);

// The position of one point, and the bounds of many.
void place_point(const affine *to_scene, const block *points, size_t index, double out[3]);
box place_box(const affine *to_scene, const integer_box *bounds);
