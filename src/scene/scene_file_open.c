// From a scene file's description to layers.
#include "scene/scene_file.h"

#include "formats/volume/volume_files.h"

#include <string.h>

const stp_style *stp_scene_file_style(const stp_scene_file *file) {
    return &file->shown.style;
}

static const described_layer *layer_at(const stp_scene_file *file, size_t index) {
    return &g_array_index(file->layers, described_layer, index);
}

char **stp_scene_file_inputs(const stp_scene_file *file) {
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    for (size_t i = 0; i < file->layers->len; i++)
        if (layer_at(file, i)->path)
            g_strv_builder_add(paths, layer_at(file, i)->path);
    return g_strv_builder_end(paths);
}

static stp_layer_id open_described(stp_scene *scene, const described_layer *described,
                                   const stp_progress *progress, stp_error *error) {
    if (described->shape) {
        stp_shape shape = *described->shape;
        shape.name = described->name;
        return stp_scene_add_shape(scene, &shape, &described->pose, error);
    }
    const stp_volume_options *reading = &described->reading;
    if (described->path && (reading->raw || reading->spacing[0] > 0 || reading->series > 0))
        return stp_scene_open_volume(scene, described->path, reading, progress, error);
    if (described->path)
        return stp_scene_open(scene, described->path, progress, error);
    if (strcmp(described->demo, "phantom") == 0)
        return scene_add_volume(scene, volume_phantom(scene->context, error), NULL, NULL, error);
    stp_source *source = stp_source_open_demo(scene->context, described->demo, error);
    return source ? stp_scene_add(scene, source, error) : 0;
}

static stp_layer_id add_missing(stp_scene *scene, const described_layer *described, const stp_error *cause) {
    layer_entry *layer = layer_create(STP_LAYER_MISSING, described->demo, described->path);
    layer->problem = *cause;
    layer_set_reading(layer, &described->reading);
    return scene_add_layer(scene, layer);
}

static void note_idle_options(layer_entry *layer) {
    static const char *const KINDS[] = {[STP_LAYER_POINTS] = "points",
                                        [STP_LAYER_MESH] = "a mesh",
                                        [STP_LAYER_LINES] = "lines",
                                        [STP_LAYER_VOLUME] = "a volume"};
    for (const stp_option *option = stp_layer_options(); layer->kind != STP_LAYER_MISSING && option->name;
         option++) {
        char text[STP_FILTER_SIZE];
        if (option->kinds >> layer->kind & 1 ||
            strcmp(stp_option_text(option, &layer->style, text), option->default_value) == 0)
            continue;
        g_autofree char *note =
            g_strdup_printf("\"%s\" has no effect on %s", option->name, KINDS[layer->kind]);
        note_append(layer->note, note);
    }
}

// A texture that is missing stays in the style, as a missing file stays in the scene.
static void dress(stp_scene *scene, stp_layer_id id, const described_layer *described) {
    stp_error failure = {0};
    stp_layer_set_style(scene, id, &described->style, &failure);
    stp_scene_set_visible(scene, id, described->visible);
    if (described->name)
        stp_layer_rename(scene, id, described->name);
    pthread_mutex_lock(&scene->lock);
    layer_entry *layer = scene_find_layer(scene, id);
    if (layer) {
        layer->demo = described->demo;
        layer->style = described->style;
        layer->spin_degrees = strcmp(layer->style.spin, "none") == 0 ? 0 : described->spin_degrees;
        note_append(layer->note, failure.message);
        note_idle_options(layer);
        if (described->has_pose) {
            layer_pose(layer, &described->pose);
            layer->has_pivot &= described->has_pivot;
        }
        layer_settle(scene, layer);
    }
    pthread_mutex_unlock(&scene->lock);
}

static bool add_layers(stp_scene *scene, const stp_scene_file *file, const stp_progress *progress,
                       stp_error *error) {
    for (size_t i = 0, count = file->layers->len; i < count; i++) {
        const described_layer *described = layer_at(file, i);
        progress_stage stage;
        stp_error failure = {0};
        stp_layer_id before = scene->last_id,
                     id = open_described(
                         scene, described,
                         progress_stage_begin(&stage, progress, (double)i / count, (double)(i + 1) / count),
                         &failure);
        if (!id && (failure.code == STP_ERROR_CANCELLED || described->shape))
            return error_pass(error, &failure);
        id = id ? id : add_missing(scene, described, &failure);
        // A folder of meshes is several layers.
        bool several = described->path && g_file_test(described->path, G_FILE_TEST_IS_DIR);
        for (stp_layer_id each = several ? before + 1 : id; each <= id; each++)
            dress(scene, each, described);
    }
    return true;
}

static stp_camera camera_in_frame(const scene_frame *frame, const described_camera *described) {
    stp_camera camera = described->camera;
    double eye[3], target[3];
    frame_from_world(frame, described->eye, eye);
    frame_from_world(frame, described->camera.target, target);
    memcpy(camera.target, target, sizeof target);
    if (described->has_eye && stp_camera_look_at(&camera, eye, target))
        stp_camera_roll(&camera, described->roll);
    return camera;
}

// With the lock held. The file's layers have ids above `after`.
static bool place_in_scene(stp_scene *scene, const stp_scene_file *file, stp_layer_id after,
                           stp_presentation *out, stp_error *error) {
    scene_frame own = {0};
    scene_file_own_frame(scene, file, after, &own);
    bool foreign = after > 0 && frames_differ(&own, &scene->frame);
    const scene_frame *frame = foreign ? &own : &scene->frame;
    *out = file->shown;
    out->camera = camera_in_frame(frame, &file->camera);
    for (size_t i = 0; i < out->viewpoint_count; i++)
        out->viewpoints[i].camera = camera_in_frame(frame, &file->viewpoints[i]);
    bool placed = !foreign || scene_file_carry(scene, &own, after, out, file->name, error);
    frame_free(&own);
    return placed;
}

bool stp_scene_add_file(stp_scene *scene, const stp_scene_file *file, stp_presentation *out,
                        const stp_progress *progress, stp_error *error) {
    g_auto(GStrv) inputs = stp_scene_file_inputs(file);
    if (!stp_context_assign(scene->context, scene->context->crs.text ? NULL : file->assigned_crs,
                            scene->context->height_unit.text ? NULL : file->assigned_height_unit, inputs,
                            error))
        return false;
    // With the frame that it was saved in, the scene is the same even if its first file has gone.
    pthread_mutex_lock(&scene->lock);
    if (file->frame.settled && !scene->frame.settled)
        frame_copy(&scene->frame, &file->frame);
    scene->layers_coming++;
    stp_layer_id after = scene->last_id;
    pthread_mutex_unlock(&scene->lock);
    bool added = add_layers(scene, file, progress, error);
    pthread_mutex_lock(&scene->lock);
    scene->layers_coming--;
    scene_layers_changed(scene);
    bool placed = place_in_scene(scene, file, after, out, added ? error : NULL);
    pthread_mutex_unlock(&scene->lock);
    return added && placed;
}
