// The nearest hits among a tree's objects, and among a cloud's points.
#include "render/trace/object.h"
#include "render/trace/tree_walk.h"

enum { MOST_WAITING_CLOUDS = 8 };

// The rays that reach a cloud, to go through it together.
typedef struct {
    const object *cloud;
    size_t count;
    uint8_t indices[BUNDLE_RAYS];
} cloud_queue;

typedef struct {
    ray *paths;
    ray_hit *hits;
    bool any;
    const object *cloud;        // that is being walked
    float skipped[BUNDLE_RAYS]; // of each ray, before its walk through that
    size_t queue_count;
    cloud_queue queues[MOST_WAITING_CLOUDS];
} bundle;

static vec relative_to(const double position[3], const double origin[3]) {
    double apart[3];
    vector_subtract(apart, position, origin);
    return to_vec(apart);
}

// What rounding may do to a position among a tree's floats.
static float rounding_at(vec position) {
    return (fabsf(position[0]) + fabsf(position[1]) + fabsf(position[2])) * 0x1p-22F;
}

// Eight spheres, from the places on the ray that are nearest to their middles.
typedef struct {
    f32x8 apart[3], depth;
    f32x8 distances; // INFINITY where the ray misses
} sphere_lanes;

// The distance from the ray is worked out directly, since a difference of squares would lose small spheres
// that are far away. Only glass can be hit from within.
ALWAYS_INLINE sphere_lanes meet_spheres(const point_leaf *leaf, size_t first, const ray_walker *walker,
                                        bool glass) {
    const float *origin = (const float *)&walker->origin, *direction = (const float *)&walker->direction;
    sphere_lanes out;
    f32x8 along = {0}, room = all_f32(leaf->radius * leaf->radius);
#pragma GCC unroll 3
    for (size_t axis = 0; axis < 3; axis++) {
        out.apart[axis] = multiply_add(to_f32(load_shorts(leaf->coordinates + axis * leaf->count + first)),
                                       all_f32(leaf->step), all_f32(leaf->origin[axis] - origin[axis]));
        along = multiply_add(out.apart[axis], all_f32(direction[axis]), along);
    }
#pragma GCC unroll 3
    for (size_t axis = 0; axis < 3; axis++) {
        out.apart[axis] = multiply_add(along, -all_f32(direction[axis]), out.apart[axis]);
        room = multiply_add(out.apart[axis], -out.apart[axis], room);
    }
    const float near = glass ? rounding_at(walker->origin) + leaf->radius / 1024 : 0;
    out.depth = sqrt_f32(max_f32(room, all_f32(0)));
    out.depth = glass ? select_f32(along - out.depth > near, out.depth, -out.depth) : out.depth;
    const i32x8 hits =
        (room > 0) & (along - out.depth > near) & (LANE_INDICES < (int32_t)(leaf->count - first));
    out.distances = select_f32(hits, along - out.depth, all_f32(INFINITY));
    return out;
}

ALWAYS_INLINE bool hit_leaf(bundle *job, ray_walker *walker, const point_leaf *leaf, bool any, bool glass) {
    _Static_assert(MOST_LEAF_POINTS == 2 * LANES, "a leaf is two vectors");
    const sphere_lanes halves[2] = {meet_spheres(leaf, 0, walker, glass),
                                    meet_spheres(leaf, LANES, walker, glass)};
    const f32x8 nearer = min_f32(halves[0].distances, halves[1].distances);
    const bool hit = lane_bits(nearer < walker->far) != 0;
    ray_hit *out = &job->hits[walker->index];
    if (any) {
        out->what = hit ? job->cloud : out->what;
        return hit;
    }
    if (!hit)
        return false;
    walker->far = least_lane(nearer);
    const unsigned item = (unsigned)__builtin_ctz(lane_bits(halves[0].distances == walker->far) |
                                                  lane_bits(halves[1].distances == walker->far) << LANES);
    const sphere_lanes *half = &halves[item / LANES];
    *out = (ray_hit){job->cloud, leaf, item,
                     .normal = -(vec){half->apart[0][item % LANES], half->apart[1][item % LANES],
                                      half->apart[2][item % LANES]} -
                               walker->direction * half->depth[item % LANES]};
    job->paths[walker->index].far = walker->far + job->skipped[walker->index];
    return true;
}

ALWAYS_INLINE bool hit_nearest_point(void *job, ray_walker *walker, const void *leaf) {
    return hit_leaf(job, walker, leaf, false, false);
}

ALWAYS_INLINE bool hit_any_point(void *job, ray_walker *walker, const void *leaf) {
    return hit_leaf(job, walker, leaf, true, false);
}

ALWAYS_INLINE bool hit_glass_point(void *job, ray_walker *walker, const void *leaf) {
    return hit_leaf(job, walker, leaf, false, true);
}

static void walk_cloud(bundle *job, tree_walk *walk) {
    if (job->cloud->look.kind == MATERIAL_GLASS)
        walk_run(walk, false, hit_glass_point, job);
    else if (job->any)
        walk_run(walk, true, hit_any_point, job);
    else
        walk_run(walk, false, hit_nearest_point, job);
}

// A ray from afar is brought near first, where floats are fine enough.
static void hit_cloud(bundle *job, const cloud_queue *queue) {
    const object *cloud = job->cloud = queue->cloud;
    tree_walk walk;
    walk_begin(&walk, &cloud->points->root);
    for (const uint8_t *index = queue->indices; index < queue->indices + queue->count; index++) {
        const ray *path = &job->paths[*index];
        if (job->any && job->hits[*index].what)
            continue;
        const float ahead = dot(relative_to(cloud->middle, path->origin), path->direction) -
                            1.01F * (float)cloud->reach,
                    skipped = job->skipped[*index] = max_f32(all_f32(ahead), all_f32(0))[0];
        double start[3];
        move_along(start, path->origin, path->direction, skipped);
        if (walk_add(&walk, *index, relative_to(start, cloud->points->origin), path->direction,
                     path->far - skipped))
            walk_cloud(job, &walk);
    }
    walk_cloud(job, &walk);
}

static void empty_queues(bundle *job) {
    for (size_t i = 0; i < job->queue_count; i++)
        hit_cloud(job, &job->queues[i]);
    job->queue_count = 0;
}

static void queue_for_cloud(bundle *job, const object *cloud, uint8_t index) {
    cloud_queue *queue = job->queues;
    while (queue < job->queues + job->queue_count && queue->cloud != cloud)
        queue++;
    if (queue == job->queues + MOST_WAITING_CLOUDS) {
        empty_queues(job);
        queue = job->queues;
    }
    if (queue == job->queues + job->queue_count) {
        job->queue_count++;
        queue->cloud = cloud;
        queue->count = 0;
    }
    queue->indices[queue->count++] = index;
}

ALWAYS_INLINE bool hit_object(void *argument, ray_walker *walker, const void *leaf) {
    bundle *job = argument;
    const object *next = leaf;
    ray *path = &job->paths[walker->index];
    if (!next->kind->hit)
        queue_for_cloud(job, next, walker->index);
    if (!next->kind->hit || !next->kind->hit(next, path, job->any, &job->hits[walker->index]))
        return false;
    job->hits[walker->index].what = next;
    walker->far = job->any ? 0 : path->far;
    return true;
}

static void hit_objects(const object_tree *tree, ray *paths, size_t count, bool any, ray_hit *out) {
    bundle job;
    job.paths = paths;
    job.hits = out;
    job.any = any;
    job.queue_count = 0;
    tree_walk walk;
    walk_begin(&walk, &tree->root);
    for (size_t i = 0; i < count; i++) {
        out[i].what = NULL;
        if (tree->only_cloud)
            queue_for_cloud(&job, tree->only_cloud, (uint8_t)i);
        else if (walk_add(&walk, i, relative_to(paths[i].origin, tree->origin), paths[i].direction,
                          paths[i].far) ||
                 i + 1 == count)
            walk_run(&walk, false, hit_object, &job);
    }
    empty_queues(&job);
}

static void describe_point(const ray *path, const ray_hit *found, float pixel, spot *out) {
    (void)pixel;
    const point_leaf *leaf = found->part;
    const vec outward = unit(found->normal);
    for (size_t axis = 0; axis < 3; axis++)
        out->position[axis] = found->what->points->origin[axis] + leaf->origin[axis] +
                              (double)leaf->coordinates[axis * leaf->count + found->item] * leaf->step +
                              (double)outward[axis] * leaf->radius;
    const uint8_t *color =
        (const uint8_t *)(leaf->coordinates + 3 * (size_t)leaf->count) + 3 * (size_t)found->item;
    out->color = linear_color((uint32_t)(color[0] | color[1] << 8 | color[2] << 16));
    out->size = 2 * leaf->radius;
    out->to_point = (vec){0, 0, leaf->radius - found->what->points->usual_radius} - outward * leaf->radius;
    face_ray(out, outward, outward, path->direction);
}

const hit_kernels SIMD_NAME(hit_kernel_table) = {hit_objects, {NULL, describe_point}};
