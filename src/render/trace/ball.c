// The sphere among the shapes, exactly. In its own space it is 1 across.
#include "render/trace/object.h"

static const double RADIUS = 0.5;

static bool hit_ball(const object *self, ray *path, bool any, ray_hit *out) {
    (void)any;
    double origin[3], direction[3], nearest[3];
    ray_in(&self->from_scene, path, origin, direction);
    const double square = vector_dot(direction, direction), along = -vector_dot(origin, direction) / square;
    vector_add_scaled(nearest, origin, direction, along);
    const double room = RADIUS * RADIUS - vector_dot(nearest, nearest);
    if (!(room > 0))
        return false;
    const double half = sqrt(room / square), beyond = along > half ? -half : half;
    if (!(along + beyond > 0 && along + beyond < path->far))
        return false;
    path->far = (float)(along + beyond);
    vector_add_scaled(nearest, nearest, direction, beyond);
    out->normal = to_vec(nearest);
    return true;
}

static void describe_ball(const ray *path, const ray_hit *found, float pixel, spot *out) {
    (void)pixel;
    const object *self = found->what;
    const planned_surface *planned = self->solid.planned;
    double own[3] = {found->normal[0], found->normal[1], found->normal[2]}, normal[3];
    vector_add_scaled(own, (double[3]){0}, own, RADIUS / vector_length(own));
    affine_apply(&self->to_scene, own, out->position);
    normal_from(&self->from_scene, own, normal);
    out->color =
        linear_color(corner_color(planned, group_color(planned, surface_group(planned->shape, 0)), 0, 0));
    out->opacity = planned->opacity;
    out->clearance = (float)((vector_length(out->position) + self->reach) * 1e-13);
    face_ray(out, to_unit(normal), to_unit(normal), path->direction);
}

const object_kind BALL_OBJECT_KIND = {hit_ball, describe_ball};
