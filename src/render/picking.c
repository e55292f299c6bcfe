// What the last frame shows at a pixel.
#include "render/renderer.h"

static void describe_point(const picked *found, stp_pick *out) {
    const block *points = found->block->points;
    *out = (stp_pick){.layer = found->block->layer->id,
                      .record = points->first_record + points->order[found->index]};
    if (points->layout->column_count > found->block->file->input.source->layout.column_count) // a sorted copy
        out->record = ((const uint64_t *)points->columns[points->layout->column_count - 1])[found->index];
    place_point(&found->block->to_scene, points, found->index, out->position);
    affine_apply(&found->block->pose, out->position, out->position);
}

// The last volume that holds the position, since label maps come last.
static stp_layer_id volume_at(const stp_renderer *renderer, const double position[3]) {
    stp_voxel voxel;
    for (size_t i = renderer->drawn.volumes.count; i-- > 0;) {
        const planned_volume *planned = &renderer->drawn.volumes.volumes[i];
        if (stp_layer_voxel_at(renderer->scene, planned->layer, position, &voxel) &&
            (i == 0 || !planned->voxels->labels || voxel.values[0] > 0))
            return planned->layer;
    }
    return 0;
}

static void describe_place(const stp_renderer *renderer, const picked *found, stp_pick *out) {
    const view *looking = &renderer->drawn.looking;
    double origin[3], direction[3];
    stp_camera_ray(&renderer->camera, looking->width, looking->height, found->x + 0.5, found->y + 0.5, origin,
                   direction);
    *out = (stp_pick){.record = found->index};
    vector_add_scaled(out->position, origin, direction,
                      found->depth - looking->rows[2][3] + renderer->camera.distance);
    out->layer = found->surface ? found->surface->layer : volume_at(renderer, out->position);
}

static bool pick_in_view(stp_renderer *renderer, int x, int y, int radius, stp_pick *out) {
    picked found;
    pthread_mutex_lock(&renderer->scene->drawing);
    bool hit =
        cpu_pick(&renderer->drawn, renderer->scene->context->workers, x, y, CLAMP(radius, 0, 32), &found);
    pthread_mutex_unlock(&renderer->scene->drawing);
    if (hit && found.block)
        describe_point(&found, out);
    else if (hit)
        describe_place(renderer, &found, out);
    return hit && out->layer;
}

static bool pick_in_slice(const stp_renderer *renderer, stp_panel panel, int x, int y, stp_pick *out) {
    const stp_camera camera = panel_camera(&renderer->volumes.slices, &renderer->camera, panel);
    double origin[3], direction[3];
    stp_camera_ray(&camera, renderer->panel.width, renderer->panel.height, x + 0.5, y + 0.5, origin,
                   direction);
    *out = (stp_pick){0};
    vector_add_scaled(out->position, origin, direction, camera.distance);
    out->layer = volume_at(renderer, out->position);
    return out->layer != 0;
}

bool stp_renderer_pick(stp_renderer *renderer, int x, int y, int radius, stp_pick *out) {
    int area[4] = {0};
    stp_panel panel =
        renderer->volumes.sliced ? stp_panel_at(renderer->width, renderer->height, x, y) : STP_PANEL_3D;
    if (renderer->volumes.sliced)
        stp_panel_area(renderer->width, renderer->height, panel, area);
    bool hit = panel == STP_PANEL_3D ? pick_in_view(renderer, x - area[0], y - area[1], radius, out)
                                     : pick_in_slice(renderer, panel, x - area[0], y - area[1], out);
    if (hit)
        stp_scene_to_world(renderer->scene, out->position, out->world);
    return hit;
}
