#include "stippel/camera.h"

#include "base/rotation.h"

#include <string.h>

const char *stp_view_name(stp_view view) {
    static const char *const NAMES[STP_VIEW_COUNT] = {"top",  "bottom", "front", "back",
                                                      "left", "right",  "iso"};
    return NAMES[view];
}

stp_camera stp_camera_default(void) {
    stp_camera camera = {.distance = 10, .fov_degrees = 30};
    stp_camera_set_view(&camera, STP_VIEW_ISO);
    return camera;
}

void stp_camera_set_angles(stp_camera *camera, double azimuth_degrees, double elevation_degrees) {
    double turn = azimuth_degrees * RADIANS_PER_DEGREE / 2,
           tilt = (90 - elevation_degrees) * RADIANS_PER_DEGREE / 2;
    rotation_multiply(camera->rotation, (double[4]){0, 0, sin(turn), cos(turn)},
                      (double[4]){sin(tilt), 0, 0, cos(tilt)});
}

void stp_camera_set_view(stp_camera *camera, stp_view view) {
    static const double ANGLES[STP_VIEW_COUNT][2] = {{0, 90},  {0, -90}, {0, 0},         {180, 0},
                                                     {-90, 0}, {90, 0},  {-45, 35.26439}};
    stp_camera_set_angles(camera, ANGLES[view][0], ANGLES[view][1]);
}

void stp_camera_angles(const stp_camera *camera, double *azimuth_degrees, double *elevation_degrees,
                       double *roll_degrees) {
    double right[3], up[3], back[3];
    stp_camera_axes(camera, right, up, back);
    double across = hypot(back[0], back[1]);
    bool at_pole = across < 1e-9;
    *azimuth_degrees = (at_pole ? atan2(right[1], right[0]) : atan2(back[0], -back[1])) / RADIANS_PER_DEGREE;
    *elevation_degrees = atan2(back[2], across) / RADIANS_PER_DEGREE;
    *roll_degrees = at_pole ? 0 : atan2(right[2], up[2]) / RADIANS_PER_DEGREE;
}

void stp_camera_roll(stp_camera *camera, double degrees) {
    double turn[4];
    rotation_about(turn, (double[3]){0, 0, 1}, degrees * RADIANS_PER_DEGREE);
    rotation_multiply(camera->rotation, camera->rotation, turn);
}

void stp_camera_matrix(const stp_camera *camera, double out[4][4]) {
    double eye[3];
    stp_camera_eye(camera, eye);
    stp_camera_axes(camera, out[0], out[1], out[2]);
    for (int row = 0; row < 3; row++)
        out[row][3] = -vector_dot(out[row], eye);
    memcpy(out[3], (double[4]){0, 0, 0, 1}, sizeof out[3]);
}

bool stp_camera_look_at(stp_camera *camera, const double eye[3], const double target[3]) {
    double back[3];
    vector_subtract(back, eye, target);
    double distance = vector_length(back), across = hypot(back[0], back[1]);
    if (!(distance > 1e-18 && distance < 1e18))
        return false;
    memcpy(camera->target, target, sizeof camera->target);
    camera->distance = distance;
    stp_camera_set_angles(camera, across > 0 ? atan2(back[0], -back[1]) / RADIANS_PER_DEGREE : 0,
                          atan2(back[2], across) / RADIANS_PER_DEGREE);
    return true;
}

void stp_camera_axes(const stp_camera *camera, double right[3], double up[3], double back[3]) {
    rotation_apply(right, camera->rotation, (double[3]){1, 0, 0});
    rotation_apply(up, camera->rotation, (double[3]){0, 1, 0});
    rotation_apply(back, camera->rotation, (double[3]){0, 0, 1});
}

// The target, moved along the camera's own axes.
static void from_target(const stp_camera *camera, double right, double up, double back, double out[3]) {
    double offset[3];
    rotation_apply(offset, camera->rotation, (double[3]){right, up, back});
    vector_add_scaled(out, camera->target, offset, 1);
}

void stp_camera_eye(const stp_camera *camera, double eye[3]) {
    from_target(camera, 0, 0, camera->distance, eye);
}

double stp_camera_pixel_size(const stp_camera *camera, int height) {
    return 2 * camera->distance * tan(camera->fov_degrees * RADIANS_PER_DEGREE / 2) / height;
}

stp_ray_grids stp_camera_grids(const stp_camera *camera, int width, int height) {
    const double pixel = stp_camera_pixel_size(camera, height), start = camera->orthographic ? pixel : 0;
    stp_ray_grids grids = {.distance = camera->distance,
                           .start_size = {width * start, height * start},
                           .end_size = {width * pixel, height * pixel},
                           .cells = {width, height},
                           .focus = camera->distance};
    stp_camera_eye(camera, grids.start);
    stp_camera_axes(camera, grids.right, grids.up, grids.forward);
    vector_subtract(grids.forward, (double[3]){0}, grids.forward);
    return grids;
}

void stp_grids_ray(const stp_ray_grids *grids, double x, double y, const double lens[2], double origin[3],
                   double direction[3]) {
    const double shares[2] = {x / grids->cells[0] - 0.5, 0.5 - y / grids->cells[1]};
    double offsets[2], slopes[2];
    for (int side = 0; side < 2; side++) {
        offsets[side] = shares[side] * grids->start_size[side] + (lens ? lens[side] : 0);
        slopes[side] = shares[side] * (grids->end_size[side] - grids->start_size[side]) / grids->distance -
                       (lens ? lens[side] / grids->focus : 0);
    }
    for (int axis = 0; axis < 3; axis++) {
        origin[axis] = grids->start[axis] + (grids->right[axis] * offsets[0] + grids->up[axis] * offsets[1]);
        direction[axis] =
            grids->forward[axis] + (grids->right[axis] * slopes[0] + grids->up[axis] * slopes[1]);
    }
}

void stp_camera_ray(const stp_camera *camera, int width, int height, double x, double y, double origin[3],
                    double direction[3]) {
    const stp_ray_grids grids = stp_camera_grids(camera, width, height);
    stp_grids_ray(&grids, x, y, NULL, origin, direction);
}

bool stp_camera_project(const stp_camera *camera, int width, int height, const double position[3],
                        double out[3]) {
    double right[3], up[3], back[3], offset[3];
    stp_camera_axes(camera, right, up, back);
    vector_subtract(offset, position, camera->target);
    double depth = camera->distance - vector_dot(offset, back);
    if (!camera->orthographic && !(depth > 0))
        return false;
    double pixel =
        stp_camera_pixel_size(camera, height) * (camera->orthographic ? 1 : depth / camera->distance);
    out[0] = width / 2.0 + vector_dot(offset, right) / pixel;
    out[1] = height / 2.0 - vector_dot(offset, up) / pixel;
    out[2] = depth;
    return true;
}

static void swing(stp_camera *camera, const double pivot[3], const double turn[4]) {
    double offset[3];
    vector_subtract(offset, camera->target, pivot);
    rotation_apply(offset, turn, offset);
    vector_add_scaled(camera->target, pivot, offset, 1);
    rotation_multiply(camera->rotation, turn, camera->rotation);
    rotation_normalize(camera->rotation);
}

void stp_camera_orbit(stp_camera *camera, const double pivot[3], double azimuth_degrees,
                      double elevation_degrees) {
    double right[3], up[3], back[3], turn[4];
    stp_camera_axes(camera, right, up, back);
    double elevation = atan2(back[2], up[2]);
    double rise =
        elevation_degrees == 0
            ? 0
            : fmin(fmax(elevation + elevation_degrees * RADIANS_PER_DEGREE, -M_PI / 2), M_PI / 2) - elevation;
    double half_turn = azimuth_degrees * RADIANS_PER_DEGREE / 2, sine = sin(-rise / 2);
    rotation_multiply(turn, (double[4]){0, 0, sin(half_turn), cos(half_turn)},
                      (double[4]){right[0] * sine, right[1] * sine, right[2] * sine, cos(rise / 2)});
    swing(camera, pivot, turn);
}

// The direction to a pixel position on the ball, in the scene. Its rim flares out, so that it has no edge.
static void on_ball(const stp_camera *camera, int width, int height, const double position[2],
                    double out[3]) {
    double radius = 0.45 * fmin(width, height);
    double x = (position[0] - width / 2.0) / radius, y = (height / 2.0 - position[1]) / radius,
           squared = x * x + y * y;
    double z = squared < 0.5 ? sqrt(1 - squared) : 0.5 / sqrt(squared), length = sqrt(squared + z * z);
    rotation_apply(out, camera->rotation, (double[3]){x / length, y / length, z / length});
}

void stp_camera_tumble(stp_camera *camera, const double pivot[3], int width, int height, const double from[2],
                       const double to[2]) {
    double start[3], end[3], turn[4];
    on_ball(camera, width, height, from, start);
    on_ball(camera, width, height, to, end);
    // Twice the angle between them, so that a drag across the ball turns it all the way round.
    vector_cross(turn, end, start);
    turn[3] = vector_dot(start, end);
    swing(camera, pivot, turn);
}

void stp_camera_move(stp_camera *camera, double right, double up, double forward) {
    from_target(camera, right, up, -forward, camera->target);
}

void stp_camera_zoom(stp_camera *camera, const double anchor[3], double factor) {
    // Within these distances, floats can still tell pixels apart.
    double shrink = fmin(fmax(camera->distance / factor, 1e-6), 1e13) / camera->distance, offset[3];
    vector_subtract(offset, camera->target, anchor);
    vector_add_scaled(camera->target, anchor, offset, shrink);
    camera->distance *= shrink;
}

stp_camera stp_camera_blend(const stp_camera *from, const stp_camera *to, double fraction) {
    if (fraction >= 1)
        return *to;
    stp_camera camera = *to;
    // Zooming looks even when the distance changes by equal factors, and the target has to keep pace.
    camera.distance = from->distance * pow(to->distance / from->distance, fraction);
    double change = to->distance - from->distance, way[3];
    vector_subtract(way, to->target, from->target);
    vector_add_scaled(camera.target, from->target, way,
                      fabs(change) > 1e-6 * to->distance ? (camera.distance - from->distance) / change
                                                         : fraction);
    camera.fov_degrees = from->fov_degrees + (to->fov_degrees - from->fov_degrees) * fraction;

    double cosine = vector_dot(from->rotation, to->rotation) + from->rotation[3] * to->rotation[3];
    double angle = acos(fmin(fabs(cosine), 1)) + 1e-9;
    for (int i = 0; i < 4; i++)
        camera.rotation[i] = from->rotation[i] * sin((1 - fraction) * angle) +
                             to->rotation[i] * copysign(sin(fraction * angle), cosine);
    rotation_normalize(camera.rotation);
    return camera;
}
