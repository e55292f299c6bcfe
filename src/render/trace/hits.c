// The nearest hit among a tree's objects, and among a cloud's points.
#include "render/trace/object.h"
#include "render/trace/tree_walk.h"

static vec relative_to(const double position[3], const double origin[3]) {
    double apart[3];
    vector_subtract(apart, position, origin);
    return to_vec(apart);
}

static bool hit_objects(const object_tree *tree, ray *path, bool any, ray_hit *out) {
    tree_walk walk;
    walk_begin(&walk, tree->root, relative_to(path->origin, tree->origin), path->direction);
    out->what = NULL;
    for (const object *next; !(any && out->what) && (next = walk_on(&walk, path->far, true));)
        if (next->kind->hit(next, path, any, out))
            out->what = next;
    return out->what != NULL;
}

// What rounding may do to a position among a tree's floats.
static float rounding_at(vec position) {
    return (fabsf(position[0]) + fabsf(position[1]) + fabsf(position[2])) * 0x1p-22F;
}

// The distance from the ray is worked out directly, since a difference of squares would lose small spheres
// that are far away. Only glass can be hit from within.
ALWAYS_INLINE bool hit_leaf(const point_leaf *leaf, vec origin, const f32x8 direction[3], bool glass,
                            float *far, ray_hit *out) {
    const size_t count = leaf->count;
    const f32x8 step = all_f32(leaf->step), square = all_f32(leaf->radius * leaf->radius);
    bool found = false;
    for (size_t first = 0; first < count; first += LANES) {
        f32x8 apart[3], along = {0}, room = square;
#pragma GCC unroll 3
        for (size_t axis = 0; axis < 3; axis++) {
            apart[axis] = multiply_add(to_f32(load_shorts(leaf->coordinates + axis * count + first)), step,
                                       all_f32(leaf->origin[axis] - origin[axis]));
            along = multiply_add(apart[axis], direction[axis], along);
        }
#pragma GCC unroll 3
        for (size_t axis = 0; axis < 3; axis++) {
            apart[axis] = multiply_add(along, -direction[axis], apart[axis]);
            room = multiply_add(apart[axis], -apart[axis], room);
        }
        const float near = glass ? rounding_at(origin) + leaf->radius / 1024 : 0;
        f32x8 depth = sqrt_f32(max_f32(room, all_f32(0)));
        depth = glass ? select_f32(along - depth > near, depth, -depth) : depth;
        const f32x8 distances = along - depth;
        const i32x8 hits =
            (room > 0) & (distances > near) & (distances < *far) & (LANE_INDICES < (int32_t)(count - first));
        if (!lane_bits(hits))
            continue;
        *far = least_lane(select_f32(hits, distances, all_f32(INFINITY)));
        const int lane = __builtin_ctz(lane_bits(hits & (distances == *far)));
        out->part = leaf;
        out->item = (uint32_t)first + (uint32_t)lane;
        for (int axis = 0; axis < 3; axis++)
            out->normal[axis] = -apart[axis][lane] - depth[lane] * direction[axis][0];
        found = true;
    }
    return found;
}

ALWAYS_INLINE bool walk_points(const object *self, ray *path, bool any, bool glass, ray_hit *out) {
    // A ray from afar is brought near first, where floats are fine enough.
    double start[3], skipped = -self->reach;
    for (int axis = 0; axis < 3; axis++)
        skipped += (self->middle[axis] - path->origin[axis]) * path->direction[axis];
    skipped = MAX(skipped, 0);
    move_along(start, path->origin, path->direction, skipped);
    const vec origin = relative_to(start, self->points->origin);
    const f32x8 direction[3] = {all_f32(path->direction[0]), all_f32(path->direction[1]),
                                all_f32(path->direction[2])};
    float far = path->far - (float)skipped;
    bool found = false;
    tree_walk walk;
    walk_begin(&walk, self->points->root.link, origin, path->direction);
    for (const point_leaf *leaf; !(any && found) && (leaf = walk_on(&walk, far, !any));)
        found |= hit_leaf(leaf, origin, direction, glass, &far, out);
    path->far = found ? far + (float)skipped : path->far;
    return found;
}

static bool hit_points(const object *self, ray *path, bool any, ray_hit *out) {
    if (UNLIKELY(self->look.kind == MATERIAL_GLASS))
        return walk_points(self, path, false, true, out);
    return any ? walk_points(self, path, true, false, out) : walk_points(self, path, false, false, out);
}

static void describe_point(const ray *path, const ray_hit *found, float pixel, spot *out) {
    (void)pixel;
    const point_leaf *leaf = found->part;
    const vec outward = unit((vec){found->normal[0], found->normal[1], found->normal[2]});
    for (size_t axis = 0; axis < 3; axis++)
        out->position[axis] = found->what->points->origin[axis] + leaf->origin[axis] +
                              (double)leaf->coordinates[axis * leaf->count + found->item] * leaf->step +
                              (double)outward[axis] * leaf->radius;
    const uint8_t *color =
        (const uint8_t *)(leaf->coordinates + 3 * (size_t)leaf->count) + 3 * (size_t)found->item;
    out->color = linear_color((uint32_t)(color[0] | color[1] << 8 | color[2] << 16));
    out->size = 2 * leaf->radius;
    face_ray(out, outward, outward, path->direction);
}

const hit_kernels SIMD_NAME(hit_kernel_table) = {hit_objects, {hit_points, describe_point}};
