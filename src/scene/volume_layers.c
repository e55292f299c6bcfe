// Layers that hold a volume.
#include "scene/volume_look.h"

#include <string.h>

// The ends of each run of the subject's voxels, on a coarse grid of rows; or else the corners.
static GArray *find_outline(const stp_volume *volume) {
    enum { ROWS_ACROSS = 48 };
    const voxel_grid *grid = &volume->grid;
    GArray *outline = g_array_new(FALSE, FALSE, 3 * sizeof(double));
    const size_t channels = (size_t)grid->channels, count = (size_t)grid->dims[0] * channels;
    const double background = volume_background(volume);
    g_autofree double *values = g_new(double, count);
    for (int row = 0; row < ROWS_ACROSS * ROWS_ACROSS; row++) {
        int y = row % ROWS_ACROSS * (grid->dims[1] - 1) / (ROWS_ACROSS - 1),
            z = row / ROWS_ACROSS * (grid->dims[2] - 1) / (ROWS_ACROSS - 1);
        size_t first = count, last = 0;
        load_values(grid->type, grid_row(grid, 0, z, y), count, values);
        for (size_t i = 0; i < count; i++) {
            if (values[i] * volume->slope + volume->intercept > background && values[i] != volume->padding) {
                first = MIN(first, i / channels);
                last = i / channels;
            }
        }
        for (int end = 0; first < count && end < 8; end++) {
            double position[3] = {
                end & 1 ? (double)last + 0.5 : (double)first - 0.5, y + (end & 2 ? 0.5 : -0.5),
                (volume->slice_places ? volume->slice_places[z] : z) + (end & 4 ? 0.5 : -0.5)};
            affine_apply(&volume->to_world, position, position);
            g_array_append_vals(outline, position, 1);
        }
    }
    box bounds = volume_bounds(volume, 0.5);
    for (int corner = 0, corners = outline->len < 100 ? 8 : 0; corner < corners; corner++)
        g_array_append_vals(
            outline,
            ((double[3]){(corner & 1 ? bounds.max : bounds.min)[0], (corner & 2 ? bounds.max : bounds.min)[1],
                         (corner & 4 ? bounds.max : bounds.min)[2]}),
            1);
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
