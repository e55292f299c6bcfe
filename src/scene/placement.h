// Where a file's coordinates lie in the scene.
#pragma once

#include "data/block.h"

static const double WGS84_ECCENTRICITY_SQUARED = 6.69437999014e-3;

// The scene's space, which its first file sets: position = (world - origin) * factor.
typedef struct {
    bool settled;
    uint64_t version; // changes with the rest
    crs system;
    double origin[3], factor[3];
} scene_frame;

// Before any file, world and scene are the same.
void frame_reset(scene_frame *frame);
void frame_free(scene_frame *frame);

// The first file settles the frame. If that names no system or no height datum, the first that does
// lends it one.
void frame_adopt(scene_frame *frame, stp_source *source);

// For a frame that is not settled, until the first file comes. `place` is a position in the system.
void frame_suggest(scene_frame *frame, const crs *system, const double place[3]);

void frame_copy(scene_frame *to, const scene_frame *from);
void frame_from_world(const scene_frame *frame, const double world[3], double out[3]);
void frame_to_world(const scene_frame *frame, const double position[3], double out[3]);

const char *frame_length_unit(const scene_frame *frame);
const char *frame_height_unit(const scene_frame *frame);

// The way from one coordinate system into a frame. Files in the same system share one, and any thread
// may use it.
typedef struct placement placement;

// NULL if the source cannot be lined up with the frame.
placement *placement_create(const scene_frame *frame, stp_source *source, stp_error *error);
bool placement_serves(const placement *way, stp_source *source);
bool placement_reprojects(const placement *way);
const char *placement_caveat(const placement *way); // or ""
placement *placement_keep(placement *way);
void placement_release(placement *way);

// From stored integers to the scene. Between different systems, it is exact at the middle of the bounds
// and straight from there. False if the way is not defined there.
bool placement_near(placement *way, const schema *layout, const integer_box *bounds, affine *out);

// The stored integers around some coordinates.
integer_box stored_box(const schema *layout, const box *bounds);

// The position of one point, and the bounds of many.
void place_point(const affine *to_scene, const block *points, size_t index, double out[3]);
box place_box(const affine *to_scene, const integer_box *bounds);
