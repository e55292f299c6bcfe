#include "scene/resort.h"

#include "scene/cache.h"
#include "scene/sorted_copy.h"

typedef struct {
    stp_scene *scene;
    cloud *layer;
} watcher;

static bool report(void *user, double fraction) {
    const watcher *watching = user;
    stp_scene *scene = watching->scene;
    pthread_mutex_lock(&scene->lock);
    bool news = (int)(fraction * 200) != (int)(watching->layer->sort_fraction * 200);
    watching->layer->sort_fraction = fraction;
    bool going =
        !scene->stopping && !watching->layer->removed && !watching->layer->aside && !watching->layer->paused;
    pthread_mutex_unlock(&scene->lock);
    if (news && scene->options.changed)
        scene->options.changed(scene->options.user);
    return going;
}

static cloud *make_successor(stp_scene *scene, cloud *layer, stp_error *error) {
    // Threads of its own, which inherit this one's low priority and leave the others to the frames.
    pool *workers = pool_create(scene->context->reading_threads);
    stp_progress whole = {report, &(watcher){scene, layer}};
    g_autofree cloud_input *inputs = g_new0(cloud_input, layer->file_count);
    double done = 0;
    bool sorted = true;
    for (size_t i = 0; sorted && i < layer->file_count; i++) {
        const cloud_input *old = &layer->files[i].input;
        inputs[i] = (cloud_input){.source = source_keep(old->source),
                                  .store = cache_find(old->source),
                                  .way = placement_keep(old->way)};
        double share = (double)old->source->points / (double)layer->points;
        progress_stage stage;
        if (old->unsorted && !inputs[i].store) {
            inputs[i].store =
                sorted_copy_make(old->source, workers, scene->context->memory_bytes / 4,
                                 progress_stage_begin(&stage, &whole, done, done + share), error);
            sorted = inputs[i].store != NULL;
        }
        done += share;
    }
    pool_destroy(workers);
    if (sorted)
        return cloud_create(layer->name, inputs, layer->file_count, scene->options.only_style, error);
    for (size_t i = 0; i < layer->file_count; i++)
        cloud_input_free(&inputs[i]);
    return NULL;
}

void resort_layer(stp_scene *scene, cloud *layer) {
    layer->sorting = true;
    pthread_mutex_unlock(&scene->lock);
    stp_error error = {0};
    cloud *successor = make_successor(scene, layer, &error);
    pthread_mutex_lock(&scene->lock);
    layer->sorting = false;
    bool mending = false;
    for (size_t i = 0; i < layer->file_count; i++)
        mending |= layer->files[i].copy_failed;
    if (!successor || layer->removed || layer->aside) {
        cloud_release(successor);
        layer->wants_sort = error.code == STP_ERROR_CANCELLED || layer->aside;
        if (!layer->wants_sort && mending)
            cloud_note_problem(layer, &error, NULL);
        else if (!layer->wants_sort && !layer->removed)
            layer_note_unsorted(layer, &error);
        return;
    }
    successor->id = layer->id;
    successor->visible = layer->visible;
    successor->wants_outline = false;
    successor->sorted_again = mending;
    memcpy(successor->note, layer->note, sizeof successor->note);
    if (successor->problem.code == STP_OK)
        successor->problem = layer->problem;
    scene_replace_cloud(scene, layer, successor);
    cloud_release(layer); // the scene's reference; the caller has its own
}
