#include "window/layer_drag.h"

#include "window/editing.h"

#include <math.h>

enum { GRIP_RADIUS = 16, UNITS_TO_DOUBLE = 200 };
static const double DEGREES_PER_UNIT = 0.5;

// Sines of the angle between a ray and the level. Under the first a drag follows the picture instead, and
// under the second the layer would shoot off to the horizon.
static const double STEEP_RAY = 0.2, GRAZING_RAY = 0.03;

// Where the ray through a position meets the level of the grip.
static bool place_on_level(const layer_drag *self, double x, double y, double least_sine, double place[3]) {
    view_part part = view_part_3d(self->camera->view);
    double origin[3], way[3];
    view_part_ray(&part, x, y, origin, way);
    if (fabs(way[2]) < least_sine * hypot(hypot(way[0], way[1]), way[2]))
        return false;
    double depth = (self->grip.position[2] - origin[2]) / way[2];
    for (int i = 0; i < 2; i++)
        place[i] = origin[i] + way[i] * depth;
    place[2] = self->grip.position[2];
    return depth > 0 || part.camera.orthographic;
}

static bool move(const layer_drag *self, stp_pose *pose) {
    double from[3] = {0}, to[3] = {0}, x = self->x + self->offset_x, y = self->y + self->offset_y;
    if (self->shifted) {
        to[2] = -self->offset_y * steering_unit_at(self->camera, self->grip.position);
    } else if (!place_on_level(self, self->x, self->y, STEEP_RAY, from)) {
        steering_place_under(self->camera, self->x, self->y, &self->grip, from);
        steering_place_under(self->camera, x, y, &self->grip, to);
    } else if (!place_on_level(self, x, y, GRAZING_RAY, to)) {
        return false;
    }
    stp_scene_to_world(self->camera->model->scene, from, from);
    stp_scene_to_world(self->camera->model->scene, to, to);
    for (int i = 0; i < 3; i++)
        pose->position[i] += to[i] - from[i];
    return true;
}

static void rotate(const layer_drag *self, stp_pose *pose) {
    double right[3], up[3], back[3];
    stp_camera_axes(&self->camera->model->camera, right, up, back);
    stp_rotation_turn(pose->rotation, self->shifted ? up : (double[3]){0, 0, 1},
                      self->offset_x * DEGREES_PER_UNIT);
    if (self->shifted)
        stp_rotation_turn(pose->rotation, right, self->offset_y * DEGREES_PER_UNIT);
}

static void scale(const layer_drag *self, stp_pose *pose) {
    for (int axis = self->shifted ? 2 : 0; axis < 3; axis++)
        pose->scale[axis] *= exp2((self->offset_x - self->offset_y) / UNITS_TO_DOUBLE);
}

// Always from the pose at the start, so that going back undoes the drag.
static void apply(layer_drag *self) {
    stp_pose pose = self->start;
    if (!self->layer || !self->moved || self->awaited_picks > 0)
        return;
    if (self->tool == TOOL_ROTATE)
        rotate(self, &pose);
    else if (self->tool == TOOL_SCALE)
        scale(self, &pose);
    else if (!move(self, &pose))
        return;
    steering_stay(self->camera);
    edit_pose(self->camera->model, self->layer, &pose);
}

static void on_picked(void *user, const stp_pick *pick) {
    layer_drag *self = user;
    self->awaited_picks--;
    if (pick && pick->layer == self->layer)
        self->grip = *pick;
    apply(self);
}

void layer_drag_begin(layer_drag *self, drag_tool tool, bool shifted, double x, double y) {
    viewer *model = self->camera->model;
    *self = (layer_drag){.camera = self->camera,
                         .tool = tool,
                         .shifted = shifted,
                         .awaited_picks = self->awaited_picks,
                         .x = x,
                         .y = y};
    if (!can_pose_layer(model) || !viewer_selected(model)->visible ||
        !stp_layer_get_pose(model->scene, model->selected, &self->start))
        return;
    self->layer = model->selected;
    stp_scene_from_world(model->scene, self->start.position, self->grip.position);
    self->awaited_picks++;
    view_pick(self->camera->view, x, y, GRIP_RADIUS, on_picked, self);
}

void layer_drag_update(layer_drag *self, double offset_x, double offset_y) {
    self->moved = true;
    self->offset_x = offset_x;
    self->offset_y = offset_y;
    apply(self);
}
