// Layers that hold a volume.
#include "scene/volume_look.h"

#include <string.h>

stp_layer_id scene_add_volume(stp_scene *scene, stp_volume *volume, const char *path,
                              const stp_volume_options *options, stp_error *error) {
    if (!volume)
        return 0;
    layer_entry *layer = layer_create(STP_LAYER_VOLUME, path ? NULL : volume->name, path);
    layer_set_reading(layer, options);
    layer->voxels = volume;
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
