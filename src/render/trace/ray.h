// A ray, what it hits, and the arithmetic of directions and colours.
#pragma once

#include "base/vec.h"
#include "data/srgb.h"

#include <glib.h>
#include <stdint.h>

static const float PI = (float)M_PI;

static inline float luminance(vec color) {
    return dot(color, (vec){0.2126F, 0.7152F, 0.0722F});
}

// From 0xAARRGGBB.
static inline vec linear_color(uint32_t color) {
    return (vec){srgb_to_linear[color >> 16 & 255], srgb_to_linear[color >> 8 & 255],
                 srgb_to_linear[color & 255]};
}

// As levels from 0 to 255. What lies outside, and NAN, is clipped.
static inline vec display_levels(vec light) {
    vec levels = {0};
    for (int i = 0; i < 3; i++)
        levels[i] = srgb_from_linear[(int)((light[i] > 0 ? MIN(light[i], 1) : 0) * SRGB_STEPS + 0.5F)];
    return levels;
}

static inline void move_along(double out[3], const double from[3], vec direction, double distance) {
    for (int axis = 0; axis < 3; axis++)
        out[axis] = from[axis] + direction[axis] * distance;
}

// So many rays go together, so that each one's waits are filled by the others.
enum { BUNDLE_RAYS = 128 };

typedef struct {
    vec direction;    // of length 1
    double origin[3]; // in the scene
    float far;        // a hit shortens it
    uint32_t luck;    // see ray_chance
    bool veiled;      // it has met something that it may pass by chance
} ray;

// A number from 0 to 1, for whether a ray passes through something. A ray whose luck is 0 always draws a
// half.
static inline float ray_chance(ray *path) {
    const float chance = path->luck ? (float)(path->luck >> 8) * 0x1p-24F : 0.5F;
    path->luck = (path->luck ^ path->luck >> 15) * 0x9E3779B1U;
    return chance;
}

// The same ray in another space, where its distances stay what they were.
static inline void ray_in(const affine *map, const ray *path, double origin[3], double direction[3]) {
    affine_apply(map, path->origin, origin);
    for (int axis = 0; axis < 3; axis++)
        direction[axis] = map->rows[axis][0] * path->direction[0] + map->rows[axis][1] * path->direction[1] +
                          map->rows[axis][2] * path->direction[2];
}

// A normal of the space that `from_scene` leads to, as one of the scene. It is not of length 1.
static inline void normal_from(const affine *from_scene, const double own[3], double normal[3]) {
    for (int axis = 0; axis < 3; axis++)
        normal[axis] = from_scene->rows[0][axis] * own[0] + from_scene->rows[1][axis] * own[1] +
                       from_scene->rows[2][axis] * own[2];
}

typedef struct object object;

// As little as tells where a ray has ended. What the members mean depends on the object.
typedef struct {
    const object *what;
    const void *part;
    uint32_t item;
    float u, v;
    vec normal;
} ray_hit;

// The place that was hit, in full.
typedef struct {
    const object *what;
    double position[3];
    vec normal, shading; // the true one and the smooth one, both on the ray's side
    vec color;
    float opacity, roughness;
    float clearance; // how far off the surface the next ray has to start
    vec to_point;    // from there to the point whose sphere it is on
    float size;      // of a point; INFINITY for anything else
    bool from_inside;
    bool mist; // it is within a volume, where there is no surface
} spot;
