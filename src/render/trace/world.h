// All the objects of a frame, and what a ray meets among them.
#pragma once

#include "render/trace/triangles.h"

typedef struct {
    const point_tree *tree;
    material look;
} traced_cloud;

// All zeros is an empty one.
typedef struct {
    GArray *objects;
    GPtrArray *lamps;  // the objects that emit
    GPtrArray *meshes; // of traced_mesh, kept from frame to frame
    object_tree tree;
    tree_store store;
    const hit_kernels *kernels;
    bool all_opaque;
    bool has_chance; // a ray may or may not pass through something
} world;

// Those that are not are drawn over the traced picture.
static inline bool surface_is_traced(const planned_surface *planned) {
    return !planned->shape->on_screen && !planned->wireframe;
}

static inline bool volume_is_traced(const planned_volume *planned) {
    return planned->rule.mode == STP_VOLUME_SURFACE || planned->rule.mode == STP_VOLUME_COMPOSITE;
}

// Of the plan's meshes and volumes that are traced.
uint64_t world_fingerprint(const plan *drawn);
uint64_t world_mesh_bytes(const plan *drawn);

// Whether world_make would have no mesh to build.
bool world_has_meshes(const world *self, const plan *drawn);

// The objects are good for as long as the clouds' trees and the plan's surfaces and volumes stay where they
// are.
bool world_make(world *self, const plan *drawn, const traced_cloud *clouds, size_t cloud_count, pool *workers,
                const stp_progress *progress, stp_error *error);
void world_free(world *self);

// How wide a pixel is at a ray's origin, and how much it widens for each unit along it.
typedef struct {
    float width, spread;
} ray_cone;

// For a bundle of rays, the nearest places that they do not pass through, whose distances become their `far`.
// Where there is none, the object is NULL. `cones` may be NULL, for the finest detail.
void world_hit(const world *self, ray *paths, const ray_cone *cones, size_t count, spot *out);

// Multiplies the light that is to come along each of a bundle of rays, from beyond everything, by the share
// that gets through. The rays are used up.
void world_transmit(const world *self, ray *paths, size_t count, bool unbent_through_glass, vec *lights);

// Starts the ray from the spot, on whichever side its direction leads to.
static inline void leave_spot(ray *path, const spot *from) {
    move_along(path->origin, from->position, from->normal,
               dot(path->direction, from->normal) > 0 ? from->clearance : -from->clearance);
    path->far = INFINITY;
}
