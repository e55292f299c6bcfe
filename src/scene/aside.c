// Layers that have left the scene and may come back.
#include "scene/budget.h"
#include "scene/loader.h"

void stp_scene_set_aside(stp_scene *scene, stp_layer_id id) {
    pthread_mutex_lock(&scene->lock);
    layer_entry *layer = scene_find_layer(scene, id);
    if (layer && layer->points) {
        layer->points->aside = true;
        g_ptr_array_remove(scene->clouds, layer->points);
        budget_keep_only_samples(scene, layer->points);
        loader_clear_wishes(scene);
    }
    if (layer) {
        g_ptr_array_remove(scene->layers, layer);
        g_ptr_array_add(scene->aside, layer);
        scene_layers_changed(scene);
    }
    pthread_mutex_unlock(&scene->lock);
}

static void insert_in_order(stp_scene *scene, layer_entry *layer) {
    int older = 0, older_clouds = 0;
    for (; older < (int)scene->layers->len && scene_layer(scene, older)->id < layer->id; older++)
        older_clouds += scene_layer(scene, older)->points != NULL;
    g_ptr_array_insert(scene->layers, older, layer);
    if (layer->points) {
        layer->points->aside = false;
        g_ptr_array_insert(scene->clouds, older_clouds, layer->points);
    }
    scene_layers_changed(scene);
}

void scene_put_back(stp_scene *scene, stp_layer_id id) {
    for (guint i = scene->aside->len; i-- > 0;)
        if (((layer_entry *)scene->aside->pdata[i])->id == id)
            insert_in_order(scene, g_ptr_array_remove_index(scene->aside, i));
}

void stp_scene_put_back(stp_scene *scene, stp_layer_id id) {
    pthread_mutex_lock(&scene->lock);
    scene_put_back(scene, id);
    pthread_mutex_unlock(&scene->lock);
}
