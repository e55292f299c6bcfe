#include "window/camera_layer.h"

#include "window/editing.h"
#include "window/new_shape.h"

#include <math.h>
#include <string.h>

enum { ROWS = 10 };
static const double ASIDE_DEGREES = 70, ASIDE_ELEVATION = 22;

bool camera_layer_shape(const viewer *model, stp_shape *out) {
    return stp_layer_get_shape(model->scene, model->selected, out) && out->kind == STP_SHAPE_CAMERA;
}

static void step_aside(steering *camera, double aspect) {
    stp_camera aside = camera->model->camera;
    double azimuth = 0, elevation = 0, roll = 0;
    stp_camera_angles(&aside, &azimuth, &elevation, &roll);
    stp_camera_set_angles(&aside, azimuth + ASIDE_DEGREES, ASIDE_ELEVATION);
    if (stp_layer_frame(camera->model->scene, camera->model->selected, &aside, aspect))
        steering_go_to(camera, &aside);
}

void camera_layer_add(steering *camera) {
    viewer *model = camera->model;
    view_part part = view_part_3d(camera->view);
    stp_ray_grids grids = stp_camera_grids(&part.camera, part.width, part.height);
    double aspect = (double)part.width / part.height;
    char name[STP_NAME_SIZE];
    name_new_shape(model, STP_SHAPE_CAMERA, name);
    stp_shape shape = {.kind = STP_SHAPE_CAMERA,
                       .name = name,
                       .distance = grids.distance,
                       .cells = {(int)CLAMP(round(ROWS * aspect), 1, STP_MOST_SHAPE_CELLS), ROWS}};
    memcpy(shape.start_size, grids.start_size, sizeof shape.start_size);
    memcpy(shape.end_size, grids.end_size, sizeof shape.end_size);
    stp_pose pose = {.scale = {1, 1, 1}};
    memcpy(pose.rotation, part.camera.rotation, sizeof pose.rotation);
    stp_scene_to_world(model->scene, grids.start, pose.position);
    steering_stay(camera);
    edit_add_shape(model, &shape, &pose);
    step_aside(camera, aspect);
}

// The eye is where the rays would meet. Those that never do, behind the first grid, are taken as parallel.
static void take_lens(stp_camera *through, const stp_shape *shape, const stp_pose *pose) {
    double start = shape->start_size[1] * fabs(pose->scale[1]),
           end = shape->end_size[1] * fabs(pose->scale[1]);
    through->orthographic = end <= start;
    if (through->orthographic) {
        double height = stp_camera_pixel_size(through, 1);
        through->distance *= start > 0 ? start / height : 1;
        return;
    }
    through->distance *= end / (end - start);
    through->fov_degrees = 2 * atan(end / 2 / through->distance) * 180 / G_PI;
}

void camera_layer_look_through(steering *camera) {
    viewer *model = camera->model;
    stp_shape shape;
    stp_camera through = model->camera;
    stp_pose pose;
    if (!camera_layer_shape(model, &shape) || !stp_layer_get_pose(model->scene, model->selected, &pose))
        return;
    memcpy(through.rotation, pose.rotation, sizeof through.rotation);
    through.distance = shape.distance * fabs(pose.scale[2]);
    stp_scene_from_world(model->scene, pose.position, through.target);
    stp_camera_move(&through, 0, 0, through.distance);
    take_lens(&through, &shape, &pose);
    steering_go_to(camera, &through);
}
