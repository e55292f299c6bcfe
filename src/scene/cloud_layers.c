// Layers of points coming and going.
#include "base/http.h"
#include "data/transform.h"
#include "scene/budget.h"
#include "scene/cache.h"
#include "scene/loader.h"
#include "scene/sorted_copy.h"

static void note_coordinates(cloud *layer, const crs *frame) {
    for (const cloud_file *file = layer->files; file < layer->files + layer->file_count; file++) {
        const crs *system = source_crs(file->input.source);
        if (file->input.source->points == 0)
            continue;
        note_append(layer->note, system->note);
        if (system->degrees && frame->degrees)
            note_append(layer->note, "longitude and latitude are shown in a local frame in metres");
        g_autofree char *note =
            placement_reprojects(file->input.way) ? g_strdup_printf("shown in %s", frame->name)
            : frame->plane_wkt && !system->plane_wkt
                ? g_strdup_printf("it names no coordinate system, and is taken to be in %s", frame->name)
                : NULL;
        note_append(layer->note, note ? note : "");
        note_append(layer->note, placement_caveat(file->input.way));
    }
}

// Files in the same system share a placement, which takes PROJ a while to make.
static bool find_ways(const scene_frame *frame, cloud_input *inputs, size_t count, stp_error *error) {
    g_autoptr(GPtrArray) distinct = g_ptr_array_new();
    for (cloud_input *input = inputs; input < inputs + count; input++) {
        for (size_t i = 0; i < distinct->len && !input->way; i++)
            if (placement_serves(distinct->pdata[i], input->source))
                input->way = placement_keep(distinct->pdata[i]);
        if (input->way)
            continue;
        input->way = placement_create(frame, input->source, error);
        if (!input->way)
            return false;
        if (input->source->points > 0)
            g_ptr_array_add(distinct, input->way);
    }
    return true;
}

// Someone who watches gets a first picture before the sort. Anyone else would only wait for both. A file
// that cannot be sorted is drawn as it is, and `excuse` says why.
static bool find_stores(const stp_scene *scene, cloud_input *inputs, size_t count,
                        const stp_progress *progress, stp_error *excuse, stp_error *error) {
    for (cloud_input *input = inputs; !scene->options.never_drawn && input < inputs + count; input++) {
        input->store = cache_find(input->source);
        input->unsorted = !input->store && needs_sorted_copy(input->source);
        if (!input->unsorted || scene->options.changed)
            continue;
        input->store =
            sorted_copy_make(input->source, NULL, scene->context->memory_bytes / 2, progress, excuse);
        input->unsorted = false;
        input->shun_cache = !input->store;
        if (excuse->code == STP_ERROR_CANCELLED)
            return error_pass(error, excuse);
    }
    return true;
}

void layer_note_unsorted(cloud *layer, const stp_error *excuse) {
    g_autofree char *note = g_strdup_printf(
        "its points are in no spatial order and could not be sorted, so close views are slow (%s)",
        excuse->message);
    note_append(layer->note, note);
}

// Takes the inputs, which have their sources. The layer is not yet part of the scene.
static cloud *make_layer(stp_scene *scene, const char *name, cloud_input *inputs, size_t count,
                         const stp_progress *progress, stp_error *error) {
    for (size_t i = 0; i < count; i++)
        source_crs(inputs[i].source); // slow the first time, so not under the lock
    pthread_mutex_lock(&scene->lock);
    for (size_t i = 0; i < count; i++)
        frame_adopt(&scene->frame, inputs[i].source);
    scene_frame frame = {0};
    frame_copy(&frame, &scene->frame);
    scene->layers_coming++;
    pthread_mutex_unlock(&scene->lock);

    stp_error excuse = {0};
    cloud *layer = NULL;
    if (find_ways(&frame, inputs, count, error) &&
        find_stores(scene, inputs, count, progress, &excuse, error)) {
        g_autofree char *public_name = http_is_url(name) ? http_public_name(name) : g_strdup(name);
        g_autofree char *short_name = g_path_get_basename(public_name);
        layer = cloud_create(short_name, inputs, count, scene->options.only_style, error);
    } else {
        for (size_t i = 0; i < count; i++)
            cloud_input_free(&inputs[i]);
    }
    if (layer)
        note_coordinates(layer, &frame.system);
    if (layer && excuse.code != STP_OK)
        layer_note_unsorted(layer, &excuse);
    frame_free(&frame);
    return layer;
}

// Follows every make_layer. `path` is NULL for generated points.
static stp_layer_id add_layer(stp_scene *scene, cloud *points, const char *path) {
    layer_entry *layer = points ? layer_create(STP_LAYER_POINTS, points->name, path) : NULL;
    stp_layer_id id = 0;
    pthread_mutex_lock(&scene->lock);
    scene->layers_coming--;
    if (layer) {
        points->wants_outline &= scene->options.changed && points->pass_parts > 4 * (size_t)PARTS_AT_A_TIME;
        layer->points = points;
        g_ptr_array_add(scene->clouds, points);
        id = points->id = scene_insert_layer(scene, layer);
    } else {
        scene_layers_changed(scene);
    }
    pthread_mutex_unlock(&scene->lock);
    return id;
}

stp_layer_id stp_scene_add(stp_scene *scene, stp_source *source, stp_error *error) {
    g_autofree char *name = g_strdup(source->name),
                    *path = g_strdup(source->bytes ? source->bytes->path : NULL);
    return add_layer(scene, make_layer(scene, name, &(cloud_input){.source = source}, 1, NULL, error), path);
}

stp_layer_id scene_open_cloud(stp_scene *scene, const char *path, char **files, const stp_progress *progress,
                              stp_error *error) {
    size_t count = g_strv_length(files), opened = 0;
    g_autofree cloud_input *inputs = g_new0(cloud_input, count);
    stp_error failures[3] = {0}; // the first, the second, and any later one
    bool going = true;
    for (size_t i = 0; i < count && going; i++) {
        stp_error *failure = &failures[MIN(i - opened, 2)];
        inputs[opened].source = stp_source_open(scene->context, files[i], progress, failure);
        opened += inputs[opened].source != NULL;
        going = failure->code != STP_ERROR_CANCELLED &&
                progress_report(progress, (double)(i + 1) / (double)count, NULL);
    }
    if (!going || opened == 0) {
        while (opened > 0)
            cloud_input_free(&inputs[--opened]);
        return going ? error_pass(error, &failures[0]) : FAIL(error, STP_ERROR_CANCELLED, "cancelled");
    }
    // One bad tile does not keep a folder shut.
    cloud *layer = make_layer(scene, path, inputs, opened, progress, error);
    for (size_t i = 0; layer && i < MIN(count - opened, 2); i++)
        cloud_note_problem(layer, &failures[i], NULL);
    return add_layer(scene, layer, path);
}

void scene_replace_cloud(stp_scene *scene, cloud *old, cloud *successor) {
    guint index = 0;
    g_ptr_array_find(scene->clouds, old, &index);
    old->removed = true;
    scene->replacements += successor != NULL;
    for (size_t i = 0; i < old->slot_count; i++)
        scene->used_bytes -= slot_bytes(&old->slots[i]);
    for (size_t i = 0; i < old->file_count; i++)
        scene->open_drafts -= old->files[i].draft != NULL;
    if (successor)
        scene->clouds->pdata[index] = scene_find_layer(scene, old->id)->points = successor;
    else
        g_ptr_array_remove_index(scene->clouds, index);
    loader_clear_wishes(scene);
    scene_layers_changed(scene);
}
