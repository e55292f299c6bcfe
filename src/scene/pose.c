// Moving, turning and scaling layers.
#include "base/rotation.h"
#include "scene/scene.h"

#include <string.h>

static affine world_to_scene(const scene_frame *frame) {
    affine map = {0};
    for (int axis = 0; axis < 3; axis++) {
        map.rows[axis][axis] = frame->factor[axis];
        map.rows[axis][3] = -frame->origin[axis] * frame->factor[axis];
    }
    return map;
}

// From a mesh's axes to ones with Z up.
static affine upright(const layer_entry *layer) {
    if (!layer->solid)
        return affine_identity();
    switch (strcmp(layer->style.up, "auto") == 0 ? layer->solid->mesh->up : layer->style.up[0]) {
    case 'x':
        return (affine){{{0, 0, -1, 0}, {0, 1, 0, 0}, {1, 0, 0, 0}}};
    case 'y':
        return (affine){{{1, 0, 0, 0}, {0, 0, -1, 0}, {0, 1, 0, 0}}};
    default:
        return affine_identity();
    }
}

// Where a layer would lie without a pose.
static affine at_rest(const stp_scene *scene, const layer_entry *layer) {
    affine standing = upright(layer), to_scene = world_to_scene(&scene->frame);
    return (layer->solid && !layer->shape) || layer->voxels ? affine_join(&to_scene, &standing) : standing;
}

static box own_bounds(const layer_entry *layer) {
    if (layer->points)
        return layer->points->overview && layer->points->overview->sample_count > 0
                   ? layer->points->overview->bounds
                   : box_empty();
    if (layer->voxels)
        return volume_bounds(layer->voxels, 0.5);
    return layer->solid ? layer->solid->mesh->bounds : layer->placed ? layer->placed->bounds : box_empty();
}

box layer_rest_bounds(const stp_scene *scene, const layer_entry *layer) {
    box own = own_bounds(layer);
    affine rest = at_rest(scene, layer);
    return affine_apply_box(&rest, &own);
}

stp_pose layer_pose_about(const layer_entry *layer, const double middle[3]) {
    stp_pose pose = layer->has_pose ? layer->pose : (stp_pose){.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};
    if (!layer->has_pivot) {
        vector_add_scaled(pose.pivot, pose.pivot, middle, 1);
        vector_add_scaled(pose.position, pose.position, middle, 1);
    }
    return pose;
}

// A pivot with few digits is easier to read and to type from.
static stp_pose present_pose(const stp_scene *scene, const layer_entry *layer) {
    double middle[3] = {0};
    box bounds = layer_rest_bounds(scene, layer);
    if (box_is_empty(&bounds))
        return layer_pose_about(layer, middle);
    box_middle(&bounds, middle);
    frame_to_world(&scene->frame, middle, middle);
    for (int axis = 0; axis < 3; axis++) {
        double power = pow(10, ceil(3 - log10(box_longest_side(&bounds) / scene->frame.factor[axis])));
        if (isfinite(power))
            middle[axis] = round(middle[axis] * power) / power + 0.0;
    }
    return layer_pose_about(layer, middle);
}

affine pose_motion(const stp_pose *pose, const scene_frame *frame, bool of_shape) {
    affine motion;
    double pivot[3] = {0}, position[3];
    if (!of_shape)
        frame_from_world(frame, pose->pivot, pivot);
    frame_from_world(frame, pose->position, position);
    for (int column = 0; column < 3; column++) {
        double axis[3] = {0};
        axis[column] = pose->scale[column];
        rotation_apply(axis, pose->rotation, axis);
        for (int row = 0; row < 3; row++)
            motion.rows[row][column] = axis[row];
    }
    for (int row = 0; row < 3; row++)
        motion.rows[row][3] = position[row] - vector_dot(motion.rows[row], pivot);
    return motion;
}

static affine motion_of(const stp_scene *scene, const layer_entry *layer) {
    if (!layer->has_pose && layer->spin_degrees == 0)
        return affine_identity();
    stp_pose pose = present_pose(scene, layer);
    char axis = layer->style.spin[0];
    double turn[4];
    rotation_about(turn, (double[3]){axis == 'x', axis == 'y', axis == 'z'},
                   layer->spin_degrees * RADIANS_PER_DEGREE);
    rotation_multiply(pose.rotation, pose.rotation, turn);
    return pose_motion(&pose, &scene->frame, layer->shape != NULL);
}

void layer_settle(const stp_scene *scene, layer_entry *layer) {
    affine motion = motion_of(scene, layer), rest = at_rest(scene, layer);
    layer->to_scene = affine_join(&motion, &rest);
    if (!layer->points)
        return;
    const double *scale = layer->pose.scale;
    layer->points->pose = motion;
    layer->points->area_scale =
        layer->has_pose ? (float)pow(fabs(scale[0] * scale[1] * scale[2]), 2.0 / 3) : 1;
}

affine layer_to_world(const stp_scene *scene, const layer_entry *layer) {
    affine to_scene = world_to_scene(&scene->frame), to_world = affine_invert(&to_scene),
           whole = layer->solid || layer->shape || layer->voxels ? layer->to_scene
                                                                 : affine_join(&layer->to_scene, &to_scene);
    return affine_join(&to_world, &whole);
}

box layer_bounds(const layer_entry *layer) {
    box own = own_bounds(layer);
    return affine_apply_box(&layer->to_scene, &own);
}

box scene_bounds(const stp_scene *scene, bool overlays) {
    box all = box_empty();
    for (size_t i = 0; i < scene->layers->len; i++) {
        const layer_entry *layer = scene_layer(scene, i);
        box bounds =
            layer->visible && (overlays || !layer_is_overlay(layer)) ? layer_bounds(layer) : box_empty();
        box_join(&all, &bounds);
    }
    return all;
}

double scene_axes(const box *core, double origin[3]) {
    double length = box_longest_side(core) > 0 ? box_longest_side(core) / 4 : 1;
    bool near = true;
    for (int axis = 0; axis < 3; axis++)
        near &= core->min[axis] <= length && core->max[axis] >= -length;
    for (int axis = 0; axis < 3; axis++)
        origin[axis] = near ? 0 : core->min[axis];
    return length;
}

bool stp_layer_get_pose(stp_scene *scene, stp_layer_id id, stp_pose *out) {
    pthread_mutex_lock(&scene->lock);
    const layer_entry *layer = scene_find_layer(scene, id);
    if (layer)
        *out = present_pose(scene, layer);
    pthread_mutex_unlock(&scene->lock);
    return layer != NULL;
}

bool pose_check(const stp_pose *pose, stp_error *error) {
    double length = hypot(vector_length(pose->rotation), pose->rotation[3]);
    if (!(vector_length(pose->pivot) < 1e15 && vector_length(pose->position) < 1e15))
        return FAIL(error, STP_ERROR_ARGUMENT, "a position must lie within 1e15 of the origin");
    if (!(length > 1e-9 && length < 1e9))
        return FAIL(error, STP_ERROR_ARGUMENT, "a rotation is a quaternion x, y, z, w, such as 0, 0, 0, 1");
    for (int axis = 0; axis < 3; axis++)
        if (!(fabs(pose->scale[axis]) >= 1e-9 && fabs(pose->scale[axis]) <= 1e9))
            return FAIL(error, STP_ERROR_ARGUMENT, "a scale or size must be from 1e-9 to 1e9");
    return true;
}

void layer_pose(layer_entry *layer, const stp_pose *pose) {
    layer->pose = *pose;
    rotation_normalize(layer->pose.rotation);
    layer->has_pose = layer->shape || vector_length(pose->rotation) > 0;
    for (int axis = 0; axis < 3; axis++) {
        layer->has_pose |= pose->scale[axis] != 1 || pose->position[axis] != pose->pivot[axis];
        layer->pose.pivot[axis] = layer->shape ? 0 : pose->pivot[axis];
    }
    layer->has_pivot = layer->has_pose;
}

bool stp_layer_set_pose(stp_scene *scene, stp_layer_id id, const stp_pose *pose, stp_error *error) {
    if (!pose_check(pose, error))
        return false;
    pthread_mutex_lock(&scene->lock);
    layer_entry *layer = scene_find_layer(scene, id);
    if (layer) {
        layer_pose(layer, pose);
        layer_settle(scene, layer);
    }
    pthread_mutex_unlock(&scene->lock);
    return layer || FAIL(error, STP_ERROR_ARGUMENT, "there is no layer %u", id);
}

bool stp_layer_matrix(stp_scene *scene, stp_layer_id id, double out[4][4]) {
    pthread_mutex_lock(&scene->lock);
    const layer_entry *layer = scene_find_layer(scene, id);
    affine map = layer ? layer_to_world(scene, layer) : affine_identity();
    pthread_mutex_unlock(&scene->lock);
    memcpy(out, map.rows, sizeof map.rows);
    memcpy(out[3], (double[4]){0, 0, 0, 1}, sizeof out[3]);
    return layer != NULL;
}

bool stp_scene_advance(stp_scene *scene, double seconds) {
    bool any = false;
    pthread_mutex_lock(&scene->lock);
    for (size_t i = 0; i < scene->layers->len; i++) {
        layer_entry *layer = scene_layer(scene, i);
        box bounds = layer_bounds(layer);
        if (strcmp(layer->style.spin, "none") == 0 || box_is_empty(&bounds))
            continue;
        any = true;
        layer->spin_degrees = fmod(layer->spin_degrees + layer->style.spin_speed * seconds, 360);
        layer_settle(scene, layer);
    }
    pthread_mutex_unlock(&scene->lock);
    return any;
}

void stp_rotation_turn(double rotation[4], const double axis[3], double degrees) {
    double turn[4];
    rotation_about(turn, axis, degrees * RADIANS_PER_DEGREE);
    rotation_multiply(rotation, turn, rotation);
}

void stp_rotation_from_angles(double rotation[4], const double degrees[3]) {
    memcpy(rotation, (double[4]){0, 0, 0, 1}, 4 * sizeof *rotation);
    for (int axis = 0; axis < 3; axis++)
        stp_rotation_turn(rotation, (double[3]){axis == 0, axis == 1, axis == 2}, degrees[axis]);
}

void stp_rotation_to_angles(const double rotation[4], double degrees[3]) {
    double x[3], y[3], z[3];
    rotation_apply(x, rotation, (double[3]){1, 0, 0});
    rotation_apply(y, rotation, (double[3]){0, 1, 0});
    rotation_apply(z, rotation, (double[3]){0, 0, 1});
    double level = hypot(x[0], x[1]);
    bool locked = level < 1e-9; // X and Z then turn about the same axis
    degrees[0] = locked ? 0 : atan2(y[2], z[2]) / RADIANS_PER_DEGREE;
    degrees[1] = atan2(-x[2], level) / RADIANS_PER_DEGREE;
    degrees[2] = (locked ? atan2(-y[0], y[1]) : atan2(x[1], x[0])) / RADIANS_PER_DEGREE;
}
