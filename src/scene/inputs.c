// The files that a scene is made of, which nothing may overwrite.
#include "base/path.h"
#include "scene/scene.h"

char **scene_inputs(stp_scene *scene) {
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    g_strv_builder_add(paths, scene->only_style.tracing.sky_image);
    pthread_mutex_lock(&scene->lock);
    for (size_t i = 0; i < scene->layers->len; i++) {
        const layer_entry *layer = scene_layer(scene, i);
        const GPtrArray *companions = layer->solid    ? layer->solid->mesh->companions
                                      : layer->voxels ? layer->voxels->sources
                                                      : NULL;
        g_strv_builder_add(paths, layer->style.texture);
        g_strv_builder_add(paths, layer->path ? layer->path : "");
        for (size_t file = 0; companions && file < companions->len; file++)
            g_strv_builder_add(paths, companions->pdata[file]);
        for (size_t file = 0; layer->points && file < layer->points->file_count; file++)
            if (layer->points->files[file].input.source->bytes)
                g_strv_builder_add(paths, layer->points->files[file].input.source->bytes->path);
    }
    pthread_mutex_unlock(&scene->lock);
    return g_strv_builder_end(paths);
}

bool stp_scene_check_output(stp_scene *scene, const char *path, stp_error *error) {
    g_auto(GStrv) inputs = g_file_test(path, G_FILE_TEST_EXISTS) ? scene_inputs(scene) : NULL;
    return !inputs || path_check_output(path, inputs, error);
}
