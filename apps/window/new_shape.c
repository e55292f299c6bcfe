#include "window/new_shape.h"

#include "window/editing.h"
#include "window/focus.h"

#include <math.h>
#include <string.h>

static const double SHARE_OF_VIEW = 0.15, PYRAMID_TOP = 0.5;

// 1, 2 or 5 times a power of ten.
static double round_size(double size) {
    double power = pow(10, floor(log10(size))), digit = size / power;
    return power * (digit < 1.5 ? 1 : digit < 3.5 ? 2 : digit < 7.5 ? 5 : 10);
}

static bool is_taken(const viewer *model, const char *name) {
    for (guint i = 0; i < model->layers->len; i++) {
        if (strcmp(viewer_layer(model, i)->name, name) == 0)
            return true;
    }
    return false;
}

void name_new_shape(const viewer *model, stp_shape_kind kind, char name[STP_NAME_SIZE]) {
    g_strlcpy(name, stp_shape_name(kind), STP_NAME_SIZE);
    for (unsigned number = 2; is_taken(model, name); number++)
        g_snprintf(name, STP_NAME_SIZE, "%s %u", stp_shape_name(kind), number);
}

static void add_shape(steering *camera, stp_shape_kind kind, const double place[3], double size) {
    viewer *model = camera->model;
    char name[STP_NAME_SIZE];
    name_new_shape(model, kind, name);
    stp_pose pose = {.rotation = {0, 0, 0, 1}, .scale = {size, size, size}};
    stp_scene_to_world(model->scene, place, pose.position);
    steering_stay(camera);
    edit_add_shape(model, &(stp_shape){.kind = kind, .name = name, .top = PYRAMID_TOP}, &pose);
}

static void add_at(steering *camera, const double place[3], int kind) {
    view_part part = view_part_3d(camera->view);
    double side = MIN(part.width, part.height) * steering_unit_at(camera, place);
    add_shape(camera, (stp_shape_kind)kind, place, round_size(side * SHARE_OF_VIEW));
}

void add_shape_in_view(steering *camera, stp_shape_kind kind) {
    if (camera->model->layers->len == 0)
        add_shape(camera, kind, (double[3]){0, 0, 0}, 1);
    else
        find_focus(camera, add_at, (int)kind);
}
