// Layers coming and going.
#include "base/http.h"
#include "data/transform.h"
#include "scene/budget.h"
#include "scene/cache.h"
#include "scene/loader.h"
#include "scene/sorted_copy.h"

static void add_note(cloud *layer, const char *note) {
    if (!note[0] || strstr(layer->note, note))
        return;
    g_strlcat(layer->note, layer->note[0] ? "; " : "", sizeof layer->note);
    g_strlcat(layer->note, note, sizeof layer->note);
}

static void note_coordinates(cloud *layer, const crs *frame) {
    for (const cloud_file *file = layer->files; file < layer->files + layer->file_count; file++) {
        const crs *system = source_crs(file->input.source);
        if (file->input.source->points == 0)
            continue;
        add_note(layer, system->note);
        if (system->degrees && frame->degrees)
            add_note(layer, "longitude and latitude are shown in a local frame in metres");
        g_autofree char *note =
            placement_reprojects(file->input.way) ? g_strdup_printf("shown in %s", frame->name)
            : frame->plane_wkt && !system->plane_wkt
                ? g_strdup_printf("it names no coordinate system, and is taken to be in %s", frame->name)
                : NULL;
        add_note(layer, note ? note : "");
        add_note(layer, placement_is_rough(file->input.way) ? ROUGH_TRANSFORM_NOTE : "");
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
    for (cloud_input *input = inputs; input < inputs + count; input++) {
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
    add_note(layer, note);
}

// Takes the inputs, which have their sources. The layer is not yet part of the scene.
static cloud *make_layer(stp_scene *scene, const char *name, cloud_input *inputs, size_t count,
                         const stp_progress *progress, stp_error *error) {
    for (size_t i = 0; i < count; i++)
        source_crs(inputs[i].source); // slow the first time, so not under the lock
    pthread_mutex_lock(&scene->lock);
    for (size_t i = 0; i < count; i++)
        frame_adopt(&scene->frame, inputs[i].source);
    scene_frame frame = scene->frame;
    frame.system = (crs){0};
    crs_copy(&frame.system, &scene->frame.system);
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

// With the lock held.
static void layers_changed(stp_scene *scene) {
    budget_review(scene);
    if (scene->total_points == 0 && scene->layers_coming == 0)
        frame_reset(&scene->frame);
    pthread_cond_broadcast(&scene->work_changed);
}

// Follows every make_layer.
static stp_layer_id add_layer(stp_scene *scene, cloud *layer) {
    pthread_mutex_lock(&scene->lock);
    stp_layer_id id = layer ? layer->id = ++scene->last_id : 0;
    if (layer) {
        layer->wants_outline &= scene->options.changed && layer->pass_parts > 4 * (size_t)PARTS_AT_A_TIME;
        g_ptr_array_add(scene->layers, layer);
    }
    scene->layers_coming--;
    layers_changed(scene);
    pthread_mutex_unlock(&scene->lock);
    return id;
}

stp_layer_id stp_scene_add(stp_scene *scene, stp_source *source, stp_error *error) {
    g_autofree char *name = g_strdup(source->name);
    return add_layer(scene, make_layer(scene, name, &(cloud_input){.source = source}, 1, NULL, error));
}

stp_layer_id stp_scene_open(stp_scene *scene, const char *path, const stp_progress *progress,
                            stp_error *error) {
    g_auto(GStrv) files = stp_list_files(path, error);
    if (!files)
        return 0;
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
    return add_layer(scene, layer);
}

void scene_replace_layer(stp_scene *scene, cloud *old, cloud *successor) {
    guint index = 0;
    g_ptr_array_find(scene->layers, old, &index);
    old->removed = true;
    scene->replacements += successor != NULL;
    for (size_t i = 0; i < old->slot_count; i++)
        scene->used_bytes -= slot_bytes(&old->slots[i]);
    for (size_t i = 0; i < old->file_count; i++)
        scene->open_drafts -= old->files[i].draft != NULL;
    if (successor)
        scene->layers->pdata[index] = successor;
    else
        g_ptr_array_remove_index(scene->layers, index);
    loader_clear_wishes(scene);
    layers_changed(scene);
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
    if (layer)
        scene_replace_layer(scene, layer, NULL);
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
