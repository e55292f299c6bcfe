#include "window/slice_pointer.h"

#include "window/volume_editing.h"

#include <math.h>
#include <string.h>

enum { UNITS_TO_DOUBLE_WIDTH = 150, UNITS_PER_WIDTH = 300, MOST_HALVINGS = 24 };

// The selected volume, or else the first that shows. A label map is taken only if there is no other.
static stp_layer_id find_scan(const viewer *model) {
    stp_layer_id scan = 0, labels = 0;
    for (guint i = 0; i < model->layers->len; i++) {
        const stp_layer_info *layer = viewer_layer(model, i);
        stp_volume_look look;
        if (!layer->visible || !stp_layer_volume_look(model->scene, layer->id, &look))
            continue;
        if (look.labels)
            labels = layer->id;
        else if (!scan || layer->id == model->selected)
            scan = layer->id;
    }
    return scan ? scan : labels;
}

static bool is_in_a_volume(const viewer *model, const double place[3]) {
    stp_voxel voxel;
    for (guint i = 0; i < model->layers->len; i++) {
        const stp_layer_info *layer = viewer_layer(model, i);
        if (layer->visible && stp_layer_voxel_at(model->scene, layer->id, place, &voxel))
            return true;
    }
    return false;
}

// It does not leave the volumes, where all three panels could go blank.
static void move_crosshair(viewer *model, const double from[3], const double to[3]) {
    if (!is_in_a_volume(model, to) && is_in_a_volume(model, from))
        return;
    stp_scene_to_world(model->scene, to, model->chosen.style.crosshair);
    viewer_announce(model, CHANGED_STYLE);
}

static void place_in_slice(const view_part *part, double x, double y, double place[3]) {
    view_part_place(part, x, y, part->camera.distance, place);
}

void slice_drag_begin(slice_pointer *self, slice_gesture gesture, double x, double y) {
    viewer *model = self->camera->model;
    *self = (slice_pointer){
        self->camera, gesture, view_part_at(self->camera->view, x, y), x, y, .scan = find_scan(model)};
    place_in_slice(&self->part, x, y, self->panned_to);
    stp_volume_look look = {0};
    stp_layer_volume_look(model->scene, self->scan, &look);
    memcpy(self->window, look.window, sizeof self->window);
    if (gesture == SLICE_CROSSHAIR)
        slice_drag_update(self, 0, 0);
}

void slice_drag_update(slice_pointer *self, double offset_x, double offset_y) {
    viewer *model = self->camera->model;
    double place[3], width = self->window[1] - self->window[0];
    place_in_slice(&self->part, self->x + offset_x, self->y + offset_y, place);
    switch (self->gesture) {
    case SLICE_CROSSHAIR:
        move_crosshair(model, self->part.crosshair, place);
        break;
    case SLICE_WINDOW:
        edit_window(model, self->scan, self->window[0] + width * (0.5 + offset_y / UNITS_PER_WIDTH),
                    width * exp2(offset_x / UNITS_TO_DOUBLE_WIDTH));
        break;
    case SLICE_PAN:
        steering_shift(self->camera, self->panned_to, place);
        memcpy(self->panned_to, place, sizeof place);
    }
}

// A voxel that lies far from `start` in that direction.
static stp_voxel far_voxel(stp_scene *scene, stp_layer_id id, const double start[3], const double way[3],
                           double reach) {
    stp_voxel voxel = {0};
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
        double place[3];
        for (int i = 0; i < 3; i++)
            place[i] = start[i] + way[i] * ldexp(reach, -halvings);
        if (stp_layer_voxel_at(scene, id, place, &voxel))
            return voxel;
    }
    return (stp_voxel){0};
}

// The spacing of the voxels' axis that runs most nearly along `way`.
static double slice_spacing(const viewer *model, stp_layer_id id, const double start[3],
                            const double way[3]) {
    stp_volume *volume = stp_layer_volume(model->scene, id);
    stp_pose pose;
    if (!volume)
        return 0;
    stp_volume_info info = stp_volume_describe(volume);
    stp_volume_close(volume);
    stp_layer_get_pose(model->scene, id, &pose);
    double enlarged = cbrt(fabs(pose.scale[0] * pose.scale[1] * pose.scale[2])), reach = 0, lengths[3];
    for (int axis = 0; axis < 3; axis++)
        reach += (double)info.dims[axis] * info.spacing[axis] * enlarged;
    stp_voxel ahead = far_voxel(model->scene, id, start, way, reach),
              behind = far_voxel(model->scene, id, start, way, -reach);
    int nearest = 0;
    for (int axis = 0; axis < 3; axis++) {
        lengths[axis] = fabs(info.spacing[axis] * (ahead.index[axis] - behind.index[axis]));
        nearest = lengths[axis] >= lengths[nearest] ? axis : nearest;
    }
    return info.spacing[nearest] * enlarged;
}

void slice_step(slice_pointer *self, double x, double y, double notches) {
    viewer *model = self->camera->model;
    double steps = 0, right[3], up[3], back[3], place[3];
    self->notches = modf(self->notches + notches, &steps);
    if (steps == 0)
        return;
    view_part part = view_part_at(self->camera->view, x, y);
    stp_camera_axes(&part.camera, right, up, back);
    double spacing = slice_spacing(model, find_scan(model), part.crosshair, back);
    for (int i = 0; i < 3; i++)
        place[i] = part.crosshair[i] - back[i] * steps * spacing;
    move_crosshair(model, part.crosshair, place);
}

void slice_zoom(slice_pointer *self, double x, double y, double factor) {
    view_part part = view_part_at(self->camera->view, x, y);
    double anchor[3];
    place_in_slice(&part, x, y, anchor);
    steering_zoom(self->camera, anchor, factor);
}
