// A scene's meshes and solids as one file.
#include "formats/mesh/mesh_files.h"
#include "scene/scene.h"
#include "stippel/scene_file.h"

static void release_placed(void *argument) {
    placed_mesh *placed = argument;
    stp_mesh_close((stp_mesh *)placed->mesh);
    texture_release(placed->image);
}

bool stp_scene_export_meshes(stp_scene *scene, const char *path, const stp_progress *progress, char note[512],
                             stp_error *error) {
    g_autoptr(GArray) meshes = g_array_new(FALSE, FALSE, sizeof(placed_mesh));
    g_array_set_clear_func(meshes, release_placed);
    size_t others = 0;
    pthread_mutex_lock(&scene->lock);
    for (size_t i = 0; i < scene->layers->len; i++) {
        const layer_entry *layer = scene_layer(scene, i);
        others += layer->visible && !layer->solid;
        if (layer->visible && layer->solid)
            g_array_append_vals(meshes,
                                &(placed_mesh){mesh_keep(layer->solid->mesh), layer_to_world(scene, layer),
                                               layer->style.solid_color, texture_keep(layer->image)},
                                1);
    }
    pthread_mutex_unlock(&scene->lock);
    g_auto(GStrv) inputs = scene_inputs(scene);
    if (meshes->len == 0)
        return FAIL(error, STP_ERROR_ARGUMENT, "%s: it is a format for meshes, and there is no mesh to write",
                    path);
    if (!meshes_write((const placed_mesh *)(void *)meshes->data, meshes->len, path, inputs, progress, note,
                      error))
        return false;
    g_autofree char *more =
        g_strdup_printf(others == 1 ? "%zu layer was left out because it is not a mesh"
                                    : "%zu layers were left out because they are not meshes",
                        others);
    note_append(note, others > 0 ? more : "");
    return true;
}
