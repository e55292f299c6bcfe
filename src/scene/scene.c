// A scene's life, and its list of layers.
#include "scene/scene.h"

#include "scene/budget.h"
#include "scene/loader.h"

stp_scene *stp_scene_create(stp_context *context, const stp_scene_options *options) {
    stp_scene *scene = g_new0(stp_scene, 1);
    *scene = (stp_scene){.context = context,
                         .options = options ? *options : (stp_scene_options){0},
                         .drawing = PTHREAD_MUTEX_INITIALIZER,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .work_changed = PTHREAD_COND_INITIALIZER,
                         .layers = g_ptr_array_new(),
                         .frame = frame_unsettled(),
                         .wishes = g_array_new(FALSE, FALSE, sizeof(wish)),
                         .wish_number = 1};
    if (scene->options.only_style) {
        scene->only_style = *scene->options.only_style;
        scene->options.only_style = &scene->only_style;
    }
    if (scene->options.changed)
        loader_start(scene);
    return scene;
}

void stp_scene_destroy(stp_scene *scene) {
    if (!scene)
        return;
    loader_stop(scene);
    for (size_t i = 0; i < scene->layers->len; i++)
        cloud_release(scene_layer(scene, i));
    g_ptr_array_unref(scene->layers);
    g_array_unref(scene->wishes);
    g_free(scene);
}

static stp_layer_id add_cloud(stp_scene *scene, cloud *layer) {
    if (!layer)
        return 0;
    for (size_t i = 0; i < layer->file_count; i++)
        source_crs(layer->files[i].source); // slow the first time, so not under the lock
    pthread_mutex_lock(&scene->lock);
    for (cloud_file *file = layer->files; file < layer->files + layer->file_count; file++) {
        if (!scene->frame.settled && file->source->points > 0)
            frame_settle(&scene->frame, file->source);
        file->to_scene = frame_place(&scene->frame, file->source);
    }
    stp_layer_id id = layer->id = ++scene->last_id;
    g_ptr_array_add(scene->layers, layer);
    budget_review(scene);
    pthread_cond_broadcast(&scene->work_changed);
    pthread_mutex_unlock(&scene->lock);
    return id;
}

stp_layer_id stp_scene_add(stp_scene *scene, stp_source *source, stp_error *error) {
    return add_cloud(scene, cloud_create(source->name, &source, 1, scene->options.only_style, error));
}

stp_layer_id stp_scene_open(stp_scene *scene, const char *path, const stp_progress *progress,
                            stp_error *error) {
    g_auto(GStrv) files = stp_list_files(path, error);
    if (!files)
        return 0;
    size_t count = g_strv_length(files), opened = 0;
    g_autofree stp_source **sources = g_new(stp_source *, count);
    stp_error failures[3] = {0}; // the first, the second, and any later one
    bool going = true;
    for (size_t i = 0; i < count && going; i++) {
        stp_error *failure = &failures[MIN(i - opened, 2)];
        sources[opened] = stp_source_open(scene->context, files[i], progress, failure);
        opened += sources[opened] != NULL;
        going = failure->code != STP_ERROR_CANCELLED &&
                progress_report(progress, (double)(i + 1) / (double)count, NULL);
    }
    if (!going || opened == 0) {
        while (opened > 0)
            stp_source_close(sources[--opened]);
        return going ? error_pass(error, &failures[0]) : FAIL(error, STP_ERROR_CANCELLED, "cancelled");
    }
    // One bad tile does not keep a folder shut.
    cloud *layer = cloud_create(path, sources, opened, scene->options.only_style, error);
    for (size_t i = 0; layer && i < MIN(count - opened, 2); i++)
        cloud_note_problem(layer, &failures[i], NULL);
    return add_cloud(scene, layer);
}

static cloud *find_layer(const stp_scene *scene, stp_layer_id id) {
    for (size_t i = 0; i < scene->layers->len; i++)
        if (scene_layer(scene, i)->id == id)
            return scene_layer(scene, i);
    return NULL;
}

void stp_scene_remove(stp_scene *scene, stp_layer_id id) {
    pthread_mutex_lock(&scene->lock);
    cloud *layer = find_layer(scene, id);
    if (layer) {
        layer->removed = true;
        for (size_t i = 0; i < layer->slot_count; i++)
            scene->used_bytes -= slot_bytes(&layer->slots[i]);
        g_ptr_array_remove(scene->layers, layer);
        loader_clear_wishes(scene);
        budget_review(scene);
        if (scene->total_points == 0)
            scene->frame = frame_unsettled();
    }
    pthread_mutex_unlock(&scene->lock);
    cloud_release(layer);
}

void stp_scene_set_visible(stp_scene *scene, stp_layer_id id, bool visible) {
    pthread_mutex_lock(&scene->lock);
    cloud *layer = find_layer(scene, id);
    if (layer)
        layer->visible = visible;
    pthread_mutex_unlock(&scene->lock);
}

bool stp_scene_load(stp_scene *scene, const stp_progress *progress, stp_error *error) {
    return loader_finish(scene, progress, error);
}

void stp_scene_pause_loading(stp_scene *scene, bool paused) {
    pthread_mutex_lock(&scene->lock);
    for (size_t i = 0; i < scene->layers->len; i++)
        scene_layer(scene, i)->paused = paused && cloud_is_loading(scene_layer(scene, i));
    pthread_cond_broadcast(&scene->work_changed);
    pthread_mutex_unlock(&scene->lock);
}

void stp_scene_from_world(stp_scene *scene, const double world[3], double out[3]) {
    pthread_mutex_lock(&scene->lock);
    for (int axis = 0; axis < 3; axis++)
        out[axis] = (world[axis] - scene->frame.origin[axis]) * scene->frame.factor[axis];
    pthread_mutex_unlock(&scene->lock);
}

void stp_scene_to_world(stp_scene *scene, const double position[3], double out[3]) {
    pthread_mutex_lock(&scene->lock);
    for (int axis = 0; axis < 3; axis++)
        out[axis] = position[axis] / scene->frame.factor[axis] + scene->frame.origin[axis];
    pthread_mutex_unlock(&scene->lock);
}
