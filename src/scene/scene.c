// A scene's life, and its coordinates.
#include "scene/scene.h"

#include "scene/loader.h"

stp_scene *stp_scene_create(stp_context *context, const stp_scene_options *options) {
    stp_scene *scene = g_new0(stp_scene, 1);
    *scene = (stp_scene){.context = context,
                         .options = options ? *options : (stp_scene_options){0},
                         .drawing = PTHREAD_MUTEX_INITIALIZER,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .work_changed = PTHREAD_COND_INITIALIZER,
                         .layers = g_ptr_array_new(),
                         .aside = g_ptr_array_new(),
                         .clouds = g_ptr_array_new(),
                         .wishes = g_array_new(FALSE, FALSE, sizeof(wish)),
                         .wish_number = 1};
    frame_reset(&scene->frame);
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
    while (scene->aside->len > 0)
        stp_scene_remove(scene, ((layer_entry *)scene->aside->pdata[0])->id);
    g_ptr_array_unref(scene->aside);
    for (size_t i = 0; i < scene->clouds->len; i++)
        cloud_release(scene_cloud(scene, i));
    for (size_t i = 0; i < scene->layers->len; i++)
        layer_free(scene_layer(scene, i));
    g_ptr_array_unref(scene->layers);
    g_ptr_array_unref(scene->clouds);
    g_array_unref(scene->wishes);
    frame_free(&scene->frame);
    transform_destroy(scene->globe.change);
    g_free(scene);
}

GPtrArray *scene_surveys(const stp_scene *scene) {
    GPtrArray *surveys = g_ptr_array_new_with_free_func((GDestroyNotify)survey_release);
    for (size_t i = 0; i < scene->clouds->len; i++)
        if (layer_shows(scene_cloud(scene, i)))
            g_ptr_array_add(surveys, survey_keep(scene_cloud(scene, i)->overview));
    return surveys;
}

bool stp_scene_load(stp_scene *scene, const stp_progress *progress, stp_error *error) {
    return loader_finish(scene, progress, error);
}

void stp_scene_pause_loading(stp_scene *scene, bool paused) {
    pthread_mutex_lock(&scene->lock);
    for (size_t i = 0; i < scene->clouds->len; i++)
        scene_cloud(scene, i)->paused = paused && cloud_is_loading(scene_cloud(scene, i));
    pthread_cond_broadcast(&scene->work_changed);
    pthread_mutex_unlock(&scene->lock);
}

void stp_scene_from_world(stp_scene *scene, const double world[3], double out[3]) {
    pthread_mutex_lock(&scene->lock);
    frame_from_world(&scene->frame, world, out);
    pthread_mutex_unlock(&scene->lock);
}

void stp_scene_to_world(stp_scene *scene, const double position[3], double out[3]) {
    pthread_mutex_lock(&scene->lock);
    frame_to_world(&scene->frame, position, out);
    pthread_mutex_unlock(&scene->lock);
}
