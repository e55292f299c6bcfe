// Where a scene lies on the earth. Vectors here are geocentric, with Z to the North Pole and X to longitude
// 0. They need no north, and so work at the poles too.
#pragma once

#include "data/transform.h"
#include "stippel/scene.h"

// The way from a scene's world coordinates to longitude and latitude, kept because finding it is slow.
typedef struct {
    transform *change; // NULL until it is needed
    uint64_t frame_version;
} globe_link;

typedef struct {
    double up[3];
    double steps[2][3]; // along the ground, as the scene's X and Y grow
} globe_place;

// Call it without the scene's lock.
bool globe_locate(stp_scene *scene, const double position[3], globe_place *out, stp_error *error);

// The unit vector that points up at a longitude and latitude in degrees.
void globe_vertical(double longitude, double latitude, double out[3]);

// Both are unit vectors.
void globe_direction_to_scene(const globe_place *place, const double direction[3], double out[3]);
