// Layers that hold a volume.
#include "scene/volume_look.h"

#include <string.h>

enum { LATTICE = 48, FEWEST_OUTLINE_POINTS = 100 };

// A little off the middle, so that no place lies just between two voxels.
static void lattice_place(const box *bounds, const double cell[3], double out[3]) {
    for (int axis = 0; axis < 3; axis++)
        out[axis] =
            bounds->min[axis] + (bounds->max[axis] - bounds->min[axis]) * (cell[axis] + 0.4871) / LATTICE;
}

// The first cell of a row, from one end, that holds some of the subject. False if none does.
static bool find_subject(const stp_volume *volume, const box *bounds, double background, int direction,
                         double cell[3]) {
    for (int i = 0; i < LATTICE; i++) {
        double position[3], values[3] = {-INFINITY, -INFINITY, -INFINITY};
        int voxel[3];
        cell[0] = direction > 0 ? i : LATTICE - 1 - i;
        lattice_place(bounds, cell, position);
        if (volume_value_at(volume, 0, position, voxel, values) &&
            fmax(fmax(values[0], values[1]), values[2]) > background)
            return true;
    }
    return false;
}

// Points around the subject, or else the corners. They are found on a lattice in the world, so that the order
// in which a file has its voxels makes no difference.
static GArray *find_outline(const stp_volume *volume) {
    GArray *outline = g_array_new(FALSE, FALSE, 3 * sizeof(double));
    const box bounds = volume_bounds(volume, 0.5);
    const double background = volume_background(volume);
    double position[3];
    for (int row = 0; row < LATTICE * LATTICE; row++) {
        double cell[3] = {0, row % LATTICE, floor((double)row / LATTICE)};
        for (int direction = 1; direction >= -1 && find_subject(volume, &bounds, background, direction, cell);
             direction -= 2) {
            for (int corner = 0; corner < 4; corner++) {
                lattice_place(&bounds,
                              (double[3]){cell[0] - 0.5 * direction, cell[1] + (corner & 1) - 0.5,
                                          cell[2] + (corner >> 1) - 0.5},
                              position);
                g_array_append_vals(outline, position, 1);
            }
        }
    }
    for (int corner = 0, corners = outline->len < FEWEST_OUTLINE_POINTS ? 8 : 0; corner < corners; corner++) {
        volume_corner(volume, corner, position);
        g_array_append_vals(outline, position, 1);
    }
    return outline;
}

stp_layer_id scene_add_volume(stp_scene *scene, stp_volume *volume, const char *path,
                              const stp_volume_options *options, stp_error *error) {
    if (!volume)
        return 0;
    layer_entry *layer = layer_create(STP_LAYER_VOLUME, path ? NULL : volume->name, path);
    layer_set_reading(layer, options);
    layer->voxels = volume;
    layer->outline = find_outline(volume);
    g_strlcpy(layer->note, volume->warning, sizeof layer->note);
    if (scene->options.never_drawn || (layer->even = volume_even(volume, scene->context, error)))
        return scene_add_layer(scene, layer);
    layer_free(layer);
    return 0;
}

void layer_set_reading(layer_entry *layer, const stp_volume_options *options) {
    layer->reading = options ? *options : (stp_volume_options){0};
    layer->reading.raw = g_intern_string(layer->reading.raw);
}

stp_layer_id stp_scene_open_volume(stp_scene *scene, const char *path, const stp_volume_options *options,
                                   const stp_progress *progress, stp_error *error) {
    return scene_add_volume(scene, stp_volume_open(scene->context, path, options, progress, error), path,
                            options, error);
}

stp_volume *stp_layer_volume(stp_scene *scene, stp_layer_id id) {
    pthread_mutex_lock(&scene->lock);
    const layer_entry *layer = scene_find_layer(scene, id);
    stp_volume *volume = layer && layer->voxels ? volume_keep(layer->voxels) : NULL;
    pthread_mutex_unlock(&scene->lock);
    return volume;
}

bool layer_voxel_at(const layer_entry *layer, const double position[3], stp_voxel *out) {
    affine from_scene = affine_invert(&layer->to_scene);
    double own[3];
    affine_apply(&from_scene, position, own);
    *out = (stp_voxel){.channels = layer->voxels->grid.channels};
    return volume_value_at(layer->voxels, (int)layer->style.time, own, out->index, out->values);
}

bool stp_layer_voxel_at(stp_scene *scene, stp_layer_id id, const double position[3], stp_voxel *out) {
    pthread_mutex_lock(&scene->lock);
    const layer_entry *layer = scene_find_layer(scene, id);
    bool found = layer && layer->voxels && layer_voxel_at(layer, position, out);
    pthread_mutex_unlock(&scene->lock);
    return found;
}
