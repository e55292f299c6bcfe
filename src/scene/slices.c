#include "scene/slices.h"

#include "base/rotation.h"
#include "scene/volume_look.h"

#include <string.h>

// Slices follow the patient's axes, except that those of a thin stack lean so as to lie in it.
static void lean_with_stack(const layer_entry *layer, const affine *to_scene, double rotation[4]) {
    const int *dims = layer->voxels->grid.dims;
    int thinnest = dims[0] < dims[1] ? 0 : 1, nearest = 0;
    thinnest = dims[2] <= dims[thinnest] ? 2 : thinnest;
    memcpy(rotation, (double[4]){0, 0, 0, 1}, 4 * sizeof *rotation);
    if (dims[thinnest] > MOST_THIN_VOXELS)
        return;
    double cofactors[3][3], normal[3], axis[3] = {0};
    affine_cofactors(to_scene, cofactors);
    for (int row = 0; row < 3; row++) {
        normal[row] = cofactors[row][thinnest];
        nearest = fabs(normal[row]) > fabs(normal[nearest]) ? row : nearest;
    }
    axis[nearest] = copysign(1, normal[nearest]);
    vector_add_scaled(normal, axis, normal, 1 / vector_length(normal)); // halfway between the two
    vector_cross(rotation, axis, normal);
    rotation[3] = vector_dot(axis, normal);
    rotation_normalize(rotation);
}

// Of two that are as near to the middle, the one that is further along the world's axes.
static void find_middle_voxel(const stp_volume *volume, double index[3]) {
    const affine to_index = affine_invert(&volume->to_world);
    for (int axis = 0; axis < 3; axis++)
        index[axis] = round((volume->grid.dims[axis] - 1) / 2.0 +
                            copysign(0.25, vector_dot(to_index.rows[axis], (double[3]){1, 0.9, 0.8})));
}

const layer_entry *scene_slices(const stp_scene *scene, const stp_style *style, slice_frame *out) {
    for (size_t i = 0; i < scene->layers->len; i++) {
        const layer_entry *layer = scene_layer(scene, i);
        if (!layer->visible || !layer->voxels || volume_mode(layer) != STP_VOLUME_SLICES)
            continue;
        if (!out)
            return layer;
        affine to_scene = affine_join(&layer->to_scene, &layer->voxels->to_world);
        lean_with_stack(layer, &to_scene, out->rotation);
        for (int corner = 0; corner < 8; corner++) {
            volume_corner(layer->voxels, corner, out->corners[corner]);
            affine_apply(&layer->to_scene, out->corners[corner], out->corners[corner]);
        }
        find_middle_voxel(layer->voxels, out->crosshair);
        if (isnan(style->crosshair[0]))
            affine_apply(&to_scene, out->crosshair, out->crosshair);
        else
            frame_from_world(&scene->frame, style->crosshair, out->crosshair);
        return layer;
    }
    return NULL;
}

// As radiologists have them: from the feet, from the front and from the patient's left.
stp_camera panel_camera(const slice_frame *slices, const stp_camera *camera, stp_panel panel) {
    static const double ANGLES[3][2] = {{180, -90}, {180, 0}, {-90, 0}};
    stp_camera flat = *camera;
    if (panel == STP_PANEL_3D)
        return flat;
    flat.orthographic = true;
    stp_camera_set_angles(&flat, ANGLES[panel][0], ANGLES[panel][1]);
    rotation_multiply(flat.rotation, slices->rotation, flat.rotation);
    double right[3], up[3], back[3], offset[3];
    stp_camera_axes(&flat, right, up, back);
    vector_subtract(offset, slices->crosshair, flat.target);
    vector_add_scaled(flat.target, flat.target, back, vector_dot(offset, back));
    return flat;
}

void stp_panel_area(int width, int height, stp_panel panel, int area[4]) {
    area[2] = MAX(width / 2, 1);
    area[3] = MAX(height / 2, 1);
    area[0] = panel % 2 ? width - area[2] : 0;
    area[1] = panel / 2 ? height - area[3] : 0;
}

stp_panel stp_panel_at(int width, int height, double x, double y) {
    return (stp_panel)((2 * x >= width) + 2 * (2 * y >= height));
}

bool stp_scene_panel_camera(stp_scene *scene, const stp_style *style, const stp_camera *camera,
                            stp_panel panel, stp_camera *out, double crosshair[3]) {
    slice_frame slices;
    pthread_mutex_lock(&scene->lock);
    bool sliced = scene_slices(scene, style, &slices) != NULL;
    pthread_mutex_unlock(&scene->lock);
    if (sliced) {
        *out = panel_camera(&slices, camera, panel);
        memcpy(crosshair, slices.crosshair, sizeof slices.crosshair);
    }
    return sliced;
}
