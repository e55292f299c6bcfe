// The things that a ray can hit. Each kind finds its hits and describes them.
#pragma once

#include "render/trace/point_tree.h"

typedef struct {
    // Shortens the ray and fills `out`, except for its object. With `any`, it need not be the nearest hit,
    // and cannot be described. A cloud has none, since its rays go in bundles.
    bool (*hit)(const object *self, ray *path, bool any, ray_hit *out);
    // `pixel` is the width of one at that distance.
    void (*describe)(const ray *path, const ray_hit *found, float pixel, spot *out);
} object_kind;

typedef struct triangle_run triangle_run;

// It holds no references. Those of the frame's plan keep its mesh or its volume.
struct object {
    const object_kind *kind;
    material look;
    box bounds;
    affine to_scene, from_scene; // of a mesh's integers, a ball or a volume's field
    bool see_through;
    union {
        const point_tree *points;
        struct {
            const planned_surface *planned;
            const triangle_run *run; // NULL for a ball
        } solid;
        const planned_volume *voxels;
    };
    // Of one that emits: how often it is asked for light, and a sphere around it.
    float lamp_share;
    double middle[3], reach;
};

typedef struct {
    branch root;
    double origin[3];
} object_tree;

typedef struct {
    // As an object's, for a bundle of rays and all the objects that are the tree's leaves. Where a ray hits
    // nothing, the object is NULL.
    void (*hit)(const object_tree *tree, ray *paths, size_t count, bool any, ray_hit *out);
    object_kind points;
} hit_kernels;

SIMD_DECLARE(hit_kernels, hit_kernel_table);
SIMD_DECLARE(object_kind, volume_object_kind);
extern const object_kind BALL_OBJECT_KIND;

// Turns the normals to the ray's side, and notes which side that is.
static inline void face_ray(spot *at, vec outward, vec smooth, vec direction) {
    at->from_inside = dot(outward, direction) > 0;
    at->normal = at->from_inside ? -outward : outward;
    smooth = dot(smooth, at->normal) < 0 ? -smooth : smooth;
    at->shading = dot(smooth, direction) < 0 ? smooth : at->normal;
}
