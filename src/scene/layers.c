// Layers of every kind coming and going, and their styles.
#include "base/http.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/geojson.h"
#include "formats/mesh/mesh_files.h"
#include "scene/budget.h"
#include "scene/shapes.h"

#include <string.h>

layer_entry *layer_create(stp_layer_kind kind, const char *name, const char *path) {
    layer_entry *layer = g_new0(layer_entry, 1);
    *layer = (layer_entry){.kind = kind,
                           .visible = true,
                           .style = stp_layer_style_default(),
                           .path = !path               ? NULL
                                   : http_is_url(path) ? http_public_name(path)
                                                       : path_make_absolute(path),
                           .to_scene = affine_identity()};
    g_autofree char *base = name ? NULL : g_path_get_basename(layer->path);
    text_copy(layer->name, sizeof layer->name, name ? name : base, SIZE_MAX);
    return layer;
}

void layer_free(layer_entry *layer) {
    if (!layer)
        return;
    surface_release(layer->solid);
    stp_volume_close(layer->voxels);
    stp_volume_close(layer->even);
    g_clear_pointer(&layer->outline, g_array_unref);
    texture_release(layer->image);
    drawing_release(layer->lines);
    drawing_release(layer->placed);
    shape_free(layer->shape);
    g_free(layer->path);
    g_free(layer);
}

void note_append(char note[512], const char *more) {
    if (!more[0] || strstr(note, more))
        return;
    g_strlcat(note, note[0] ? "; " : "", 512);
    g_strlcat(note, more, 512);
}

bool layer_take_mesh(const stp_scene *scene, layer_entry *layer, stp_mesh *mesh, stp_error *error) {
    layer->solid =
        scene->options.never_drawn ? surface_wrap(mesh) : surface_build(mesh, false, scene->context->workers);
    layer->outline = g_array_new(FALSE, FALSE, 3 * sizeof(double));
    bool made = layer->solid || FAIL_MEMORY(error, mesh->name);
    if (made)
        surface_outline(layer->solid, layer->outline);
    stp_mesh_close(mesh);
    return made;
}

layer_entry *scene_find_layer(const stp_scene *scene, stp_layer_id id) {
    for (size_t i = scene->layers->len; i-- > 0;)
        if (scene_layer(scene, i)->id == id)
            return scene_layer(scene, i);
    return NULL;
}

void scene_layers_changed(stp_scene *scene) {
    budget_review(scene);
    // The other layers stay where they are when the cloud that set the frame goes.
    if (scene->total_points == 0 && scene->layers_coming == 0 && scene->layers->len == scene->clouds->len &&
        scene->aside->len == 0)
        frame_reset(&scene->frame);
    scene_place_overlays(scene);
    for (size_t i = 0; i < scene->layers->len; i++)
        layer_settle(scene, scene_layer(scene, i));
    pthread_cond_broadcast(&scene->work_changed);
}

stp_layer_id scene_insert_layer(stp_scene *scene, layer_entry *layer) {
    layer->id = ++scene->last_id;
    g_ptr_array_add(scene->layers, layer);
    scene_layers_changed(scene);
    return layer->id;
}

stp_layer_id scene_add_layer(stp_scene *scene, layer_entry *layer) {
    pthread_mutex_lock(&scene->lock);
    stp_layer_id id = scene_insert_layer(scene, layer);
    pthread_mutex_unlock(&scene->lock);
    return id;
}

static stp_layer_id open_mesh(stp_scene *scene, const char *path, const stp_progress *progress,
                              stp_error *error) {
    progress_stage stage;
    stp_mesh *mesh =
        stp_mesh_open(scene->context, path, progress_stage_begin(&stage, progress, 0, 0.6), error);
    if (!mesh)
        return 0;
    layer_entry *layer = layer_create(STP_LAYER_MESH, NULL, path);
    size_t name_length = g_str_has_prefix(mesh->warning, mesh->name) ? strlen(mesh->name) : 0;
    g_strlcpy(layer->note, mesh->warning + name_length + strspn(mesh->warning + name_length, ": "),
              sizeof layer->note);
    if (layer_take_mesh(scene, layer, mesh, error))
        return scene_add_layer(scene, layer);
    layer_free(layer);
    return 0;
}

static stp_layer_id open_overlay(stp_scene *scene, const char *path, stp_error *error) {
    drawing *lines = geojson_read(path, error);
    if (!lines)
        return 0;
    layer_entry *layer = layer_create(STP_LAYER_LINES, NULL, path);
    layer->lines = lines;
    return scene_add_layer(scene, layer);
}

stp_layer_id stp_scene_open(stp_scene *scene, const char *path, const stp_progress *progress,
                            stp_error *error) {
    if (stp_identify(path) == STP_FILE_VOLUME)
        return stp_scene_open_volume(scene, path, NULL, progress, error);
    g_auto(GStrv) files = stp_list_files(path, error);
    if (!files)
        return 0;
    stp_layer_id id = 0;
    switch (stp_identify(files[0])) {
    case STP_FILE_MESH:
        for (size_t i = 0, count = g_strv_length(files); i < count && (i == 0 || id); i++) {
            progress_stage stage;
            id = open_mesh(scene, files[i],
                           progress_stage_begin(&stage, progress, (double)i / count, (double)(i + 1) / count),
                           error);
        }
        return id;
    case STP_FILE_GEOJSON:
        return open_overlay(scene, files[0], error);
    case STP_FILE_SCENE:
        return FAIL(error, STP_ERROR_FORMAT, "%s: a scene file cannot be a layer of another", path);
    default:
        return scene_open_cloud(scene, path, files, progress, error);
    }
}

void stp_scene_remove(stp_scene *scene, stp_layer_id id) {
    pthread_mutex_lock(&scene->lock);
    scene_put_back(scene, id);
    layer_entry *layer = scene_find_layer(scene, id);
    cloud *points = layer ? layer->points : NULL;
    g_ptr_array_remove(scene->layers, layer);
    if (points)
        scene_replace_cloud(scene, points, NULL);
    else
        scene_layers_changed(scene);
    pthread_mutex_unlock(&scene->lock);
    cloud_release(points);
    layer_free(layer);
}

void stp_scene_set_visible(stp_scene *scene, stp_layer_id id, bool visible) {
    pthread_mutex_lock(&scene->lock);
    layer_entry *layer = scene_find_layer(scene, id);
    if (layer)
        layer->visible = visible;
    if (layer && layer->points)
        layer->points->visible = visible;
    pthread_mutex_unlock(&scene->lock);
}

void stp_layer_rename(stp_scene *scene, stp_layer_id id, const char *name) {
    pthread_mutex_lock(&scene->lock);
    layer_entry *layer = scene_find_layer(scene, id);
    if (layer)
        text_copy(layer->name, sizeof layer->name, name, SIZE_MAX);
    if (layer && layer->shape && layer->shape->kind == STP_SHAPE_LABEL)
        shape_draw_lines(layer);
    pthread_mutex_unlock(&scene->lock);
}

bool stp_layer_get_style(stp_scene *scene, stp_layer_id id, stp_layer_style *out) {
    pthread_mutex_lock(&scene->lock);
    const layer_entry *layer = scene_find_layer(scene, id);
    if (layer)
        *out = layer->style;
    pthread_mutex_unlock(&scene->lock);
    return layer != NULL;
}

// A volume with one frame stays as it is beside one that has more.
static bool check_time(const layer_entry *layer, double time, stp_error *error) {
    const int frames = layer->voxels->grid.frames;
    return (time >= 0 && time == floor(time) && (time < frames || frames == 1)) ||
           FAIL(error, STP_ERROR_ARGUMENT, "%s: there is no time point %g; it has 0 to %d", layer->name, time,
                frames - 1);
}

bool stp_layer_set_style(stp_scene *scene, stp_layer_id id, const stp_layer_style *style, stp_error *error) {
    pthread_mutex_lock(&scene->lock);
    layer_entry *layer = scene_find_layer(scene, id);
    bool retextured = layer && layer->solid && strcmp(layer->style.texture, style->texture) != 0;
    bool timely = !layer || !layer->voxels || check_time(layer, style->time, error);
    pthread_mutex_unlock(&scene->lock);
    if (!timely)
        return false;
    texture *image = retextured && style->texture[0] ? texture_open(style->texture, error) : NULL;
    if (retextured && style->texture[0] && !image)
        return false;
    g_autofree char *path = style->texture[0] ? path_make_absolute(style->texture) : g_strdup("");

    pthread_mutex_lock(&scene->lock);
    layer = scene_find_layer(scene, id);
    if (layer) {
        if (strcmp(layer->style.spin, style->spin) != 0)
            layer->spin_degrees = 0;
        layer->style = *style;
        g_strlcpy(layer->style.texture, path, sizeof layer->style.texture);
        if (retextured) {
            texture_release(layer->image);
            layer->image = g_steal_pointer(&image);
        }
        layer_settle(scene, layer);
    }
    pthread_mutex_unlock(&scene->lock);
    texture_release(image);
    return layer || FAIL(error, STP_ERROR_ARGUMENT, "there is no layer %u", id);
}
