#include "window/view_part.h"

static view_part part_of(const view *shown, stp_panel panel) {
    const viewer *model = shown->model;
    view_part part = {STP_PANEL_3D, model->camera, .width = MAX(shown->width, 1),
                      .height = MAX(shown->height, 1)};
    if (!model->summary.sliced || !stp_scene_panel_camera(model->scene, &model->chosen.style, &model->camera,
                                                          panel, &part.camera, part.crosshair))
        return part;
    int area[4];
    stp_panel_area(part.width, part.height, panel, area);
    part.panel = panel;
    part.left = area[0];
    part.top = area[1];
    part.width = area[2];
    part.height = area[3];
    return part;
}

view_part view_part_3d(const view *shown) {
    return part_of(shown, STP_PANEL_3D);
}

view_part view_part_at(const view *shown, double x, double y) {
    return part_of(shown, stp_panel_at(shown->width, shown->height, x, y));
}

bool view_part_project(const view_part *part, const double position[3], double out[3]) {
    if (!stp_camera_project(&part->camera, part->width, part->height, position, out))
        return false;
    out[0] += part->left;
    out[1] += part->top;
    return true;
}

void view_part_ray(const view_part *part, double x, double y, double origin[3], double direction[3]) {
    stp_camera_ray(&part->camera, part->width, part->height, x - part->left, y - part->top, origin,
                   direction);
}

void view_part_place(const view_part *part, double x, double y, double depth, double place[3]) {
    double origin[3], direction[3];
    view_part_ray(part, x, y, origin, direction);
    for (int i = 0; i < 3; i++)
        place[i] = origin[i] + direction[i] * depth;
}
