// Bringing what a scene file has placed into a scene in another coordinate system. Each layer and each camera
// is moved, turned about the vertical and scaled as the change of system does at its own place.
#include "scene/scene_file.h"

#include "base/rotation.h"
#include "data/transform.h"
#include "formats/geojson.h"

#include <string.h>

typedef struct {
    const scene_frame *from, *to;
    transform *change; // NULL where only units change
} crossing;

// A crossing around one position.
typedef struct {
    affine map;
    double turn[4];
} local_fit;

static bool crossing_begin(crossing *out, const scene_frame *from, const scene_frame *to, const char *name,
                           stp_error *error) {
    *out = (crossing){from, to, NULL};
    return !transform_is_needed(&from->system, &to->system) ||
           (out->change = transform_create(&from->system, &to->system, name, error));
}

static bool cross(const crossing *way, const double position[3], double out[3]) {
    frame_to_world(way->from, position, out);
    if (way->change && !transform_points(way->change, &out[0], &out[1], &out[2], 1))
        return false;
    for (int axis = 0; !way->change && axis < 3; axis++)
        out[axis] *= crs_unit_ratio(&way->from->system, &way->to->system, axis);
    frame_from_world(way->to, out, out);
    return true;
}

static bool fit_at(const crossing *way, const double position[3], local_fit *out) {
    static const double STEP = 10;
    double middle[3], beside[3];
    if (!cross(way, position, middle))
        return false;
    for (int axis = 0; axis < 3; axis++) {
        vector_add_scaled(beside, position, (double[3]){axis == 0, axis == 1, axis == 2}, STEP);
        if (!cross(way, beside, beside))
            return false;
        for (int row = 0; row < 3; row++)
            out->map.rows[row][axis] = (beside[row] - middle[row]) / STEP;
    }
    double(*rows)[4] = out->map.rows;
    for (int row = 0; row < 3; row++)
        rows[row][3] = middle[row] - vector_dot(rows[row], position);
    rotation_about(out->turn, (double[3]){0, 0, 1}, atan2(rows[1][0] - rows[0][1], rows[0][0] + rows[1][1]));
    return true;
}

// How much longer one of a rotation's axes becomes.
static double stretch(const local_fit *fit, const double rotation[4], int axis) {
    double along[3], stretched[3];
    rotation_apply(along, rotation, (double[3]){axis == 0, axis == 1, axis == 2});
    for (int row = 0; row < 3; row++)
        stretched[row] = vector_dot(fit->map.rows[row], along);
    return vector_length(stretched);
}

// Such a layer has been brought into the scene as it was opened. Any other has kept its numbers.
static bool knows_its_system(const stp_scene *scene, const layer_entry *layer) {
    if (layer->points)
        return source_crs(first_file(layer->points)->input.source)->plane_wkt != NULL;
    if (!layer_is_overlay(layer))
        return false;
    crs system;
    geojson_system(layer->lines, &scene->frame.system, &layer->lines->bounds, layer->name, &system, NULL);
    bool knows = layer->lines->system.definition || !crs_same(&system, &scene->frame.system);
    crs_free(&system);
    return knows;
}

// A cloud's points may not have been read yet.
static box expected_bounds(const stp_scene *scene, const layer_entry *layer) {
    if (!layer->points)
        return layer_rest_bounds(scene, layer);
    const cloud_file *file = first_file(layer->points);
    box claimed = source_likely_bounds(file->input.source);
    integer_box stored = stored_box(&file->layout, &claimed);
    return file->input.source->points > 0 ? place_box(&file->to_scene, &stored) : box_empty();
}

static bool carry_layer(const stp_scene *scene, layer_entry *layer, const crossing *there,
                        const crossing *back) {
    const box bounds = expected_bounds(scene, layer);
    bool reprojected = knows_its_system(scene, layer), is_shape = layer->shape != NULL;
    if (box_is_empty(&bounds) || (reprojected && !layer->has_pose))
        return true;
    // The layer's middle without a pose, in this scene and in the file's.
    double middle[3], old_middle[3];
    box_middle(&bounds, middle);
    memcpy(old_middle, middle, sizeof middle);
    if (reprojected && !cross(back, middle, old_middle))
        return false;
    if (!reprojected && !is_shape) {
        frame_to_world(there->to, middle, old_middle);
        frame_from_world(there->from, old_middle, old_middle);
    }
    double pivot[3], goal[3], reached[3];
    frame_to_world(there->from, old_middle, pivot);
    stp_pose pose = layer_pose_about(layer, pivot);
    affine motion = pose_motion(&pose, there->from, is_shape);
    affine_apply(&motion, old_middle, goal);
    local_fit fit;
    if (!fit_at(there, goal, &fit))
        return false;
    affine_apply(&fit.map, goal, goal);

    for (int axis = 0; !reprojected && axis < 3; axis++)
        pose.scale[axis] *= stretch(&fit, pose.rotation, axis) *
                            (is_shape ? 1 : there->from->factor[axis] / there->to->factor[axis]);
    rotation_multiply(pose.rotation, fit.turn, pose.rotation);
    if (reprojected) { // it has had that turn already
        rotation_multiply(pose.rotation, pose.rotation, (double[4]){0, 0, -fit.turn[2], fit.turn[3]});
        frame_from_world(there->from, pose.pivot, pivot);
        affine_apply(&fit.map, pivot, pivot);
        frame_to_world(there->to, pivot, pose.pivot);
    }
    frame_to_world(there->to, (double[3]){0}, pose.position);
    motion = pose_motion(&pose, there->to, is_shape);
    affine_apply(&motion, middle, reached);
    vector_subtract(goal, goal, reached);
    frame_to_world(there->to, goal, pose.position);
    layer_pose(layer, &pose);
    layer_settle(scene, layer);
    return true;
}

static bool carry_camera(stp_camera *camera, const crossing *there) {
    local_fit fit;
    if (!fit_at(there, camera->target, &fit))
        return false;
    affine_apply(&fit.map, camera->target, camera->target);
    camera->distance *= stretch(&fit, camera->rotation, 0);
    rotation_multiply(camera->rotation, fit.turn, camera->rotation);
    return true;
}

void scene_file_own_frame(const stp_scene *scene, const stp_scene_file *file, stp_layer_id after,
                          scene_frame *out) {
    frame_copy(out, &file->frame);
    for (size_t i = 0; i < scene->clouds->len; i++)
        if (scene_cloud(scene, i)->id > after)
            frame_adopt(out, first_file(scene_cloud(scene, i))->input.source);
    crs assigned = {0};
    if (!out->settled && file->assigned_crs && crs_from_user(&assigned, file->assigned_crs, NULL))
        frame_suggest(out, &assigned, file->camera.camera.target);
    crs_free(&assigned);
}

bool frames_differ(const scene_frame *a, const scene_frame *b) {
    return transform_is_needed(&a->system, &b->system) || crs_unit_ratio(&a->system, &b->system, 0) != 1 ||
           crs_unit_ratio(&a->system, &b->system, 2) != 1;
}

bool scene_file_carry(stp_scene *scene, const scene_frame *own, stp_layer_id after, stp_presentation *shown,
                      const char *name, stp_error *error) {
    crossing there = {0}, back = {0};
    bool begun = crossing_begin(&there, own, &scene->frame, name, error) &&
                 crossing_begin(&back, &scene->frame, own, name, error),
         carried = begun && (!shown->has_camera || carry_camera(&shown->camera, &there));
    for (size_t i = 0; carried && i < shown->viewpoint_count; i++)
        carried = carry_camera(&shown->viewpoints[i].camera, &there);
    for (size_t i = 0; carried && i < scene->layers->len; i++)
        carried =
            scene_layer(scene, i)->id <= after || carry_layer(scene, scene_layer(scene, i), &there, &back);
    transform_destroy(there.change);
    transform_destroy(back.change);
    return carried ||
           (begun && FAIL(error, STP_ERROR_FORMAT,
                          "%s: part of it lies where %s is not defined; open it before the other files", name,
                          scene->frame.system.name));
}
