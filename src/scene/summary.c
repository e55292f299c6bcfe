// What a scene tells about itself.
#include "scene/slices.h"

#include <string.h>

// A hierarchy counts as read when its top has been, and a sort is the rest of its layer's first pass.
static uint64_t points_read(const cloud *layer) {
    if (layer->wants_sort)
        return layer->points_read +
               (uint64_t)(0.99 * layer->sort_fraction * (double)(layer->points - layer->points_read));
    return cloud_is_loading(layer) || layer->points_read == 0 || layer->pass_points == layer->points
               ? layer->points_read
               : layer->points;
}

static void describe_cloud(const cloud *layer, stp_layer_info *out) {
    out->loading = cloud_is_loading(layer) && !layer->paused;
    out->paused = cloud_is_loading(layer) && layer->paused;
    out->points = layer->points;
    out->points_read = points_read(layer);
    out->problem = layer->problem;
    g_strlcpy(out->crs, source_crs(first_file(layer)->input.source)->name, sizeof out->crs);
    note_append(out->note, layer->note);
}

// As people count them: a label's dot is no line, and a box has twelve however they are strung together.
static uint64_t count_lines(const layer_entry *layer) {
    enum { BOX_EDGES = 12 };
    if (!layer->lines || (layer->shape && layer->shape->kind == STP_SHAPE_LABEL))
        return 0;
    return layer->shape && layer->shape->kind == STP_SHAPE_WIRE_BOX ? BOX_EDGES : layer->lines->line_count;
}

static void describe_layer(const stp_scene *scene, const layer_entry *layer, stp_layer_info *out) {
    *out = (stp_layer_info){.id = layer->id,
                            .kind = layer->kind,
                            .shape = layer->shape ? stp_shape_name(layer->shape->kind) : NULL,
                            .posed = layer->has_pose || layer->spin_degrees != 0,
                            .visible = layer->visible,
                            .triangles = layer->solid ? layer->solid->mesh->triangle_count : 0,
                            .lines = count_lines(layer),
                            .labels = layer->lines ? layer->lines->labels->len : 0,
                            .problem = layer->problem};
    g_strlcpy(out->name, layer->name, sizeof out->name);
    g_strlcpy(out->path, layer->path ? layer->path : "", sizeof out->path);
    g_strlcpy(out->note, layer->note, sizeof out->note);
    g_strlcpy(out->crs, layer->lines ? layer->lines->system.name : "", sizeof out->crs);
    if (layer->solid && layer->image && !layer->solid->mesh->uvs.values)
        note_append(out->note, "it has no texture coordinates, so the texture is not shown");
    for (int axis = 0; layer->voxels && axis < 3; axis++)
        out->dims[axis] = (uint64_t)layer->voxels->grid.dims[axis];
    out->frames = layer->voxels ? (uint64_t)layer->voxels->grid.frames : 0;
    box bounds = layer_bounds(layer);
    if (!box_is_empty(&bounds)) {
        frame_to_world(&scene->frame, bounds.min, out->min);
        frame_to_world(&scene->frame, bounds.max, out->max);
    }
    if (layer->points)
        describe_cloud(layer->points, out);
    layer_note_straying(scene, layer, out->note);
}

bool stp_scene_layer(stp_scene *scene, size_t index, stp_layer_info *out) {
    pthread_mutex_lock(&scene->lock);
    bool exists = index < scene->layers->len;
    if (exists)
        describe_layer(scene, scene_layer(scene, index), out);
    pthread_mutex_unlock(&scene->lock);
    return exists;
}

static void summarize_volumes(const stp_scene *scene, stp_scene_summary *out) {
    for (size_t i = 0; i < scene->layers->len; i++) {
        const stp_volume *volume = scene_layer(scene, i)->visible ? scene_layer(scene, i)->voxels : NULL;
        out->has_volumes |= volume != NULL;
        out->anatomical |= volume && volume->anatomical && out->points == 0;
        if (volume && volume->has_millimetres && strcmp(out->unit, "units") == 0) {
            g_strlcpy(out->unit, "mm", sizeof out->unit);
            g_strlcpy(out->vertical_unit, "mm", sizeof out->vertical_unit);
        }
    }
    out->sliced = scene_slices(scene, NULL, NULL) != NULL;
}

void scene_summarize(const stp_scene *scene, stp_scene_summary *out) {
    *out = (stp_scene_summary){.degrees = scene->frame.system.degrees};
    g_strlcpy(out->unit, frame_length_unit(&scene->frame), sizeof out->unit);
    g_strlcpy(out->vertical_unit, frame_height_unit(&scene->frame), sizeof out->vertical_unit);
    for (size_t i = 0; i < scene->clouds->len; i++) {
        const cloud *layer = scene_cloud(scene, i);
        out->loading |= cloud_is_loading(layer) && !layer->paused;
        if (!layer->visible)
            continue;
        out->points += layer->points;
        out->points_read += points_read(layer);
        out->chunks += layer->slot_count;
        for (size_t code = 0; code < STP_CLASS_COUNT; code++)
            out->class_points[code] += layer->class_points[code];
        out->has_points |= layer_shows(layer);
        out->has_rgb |= layer_shows(layer) && layer->overview->colors_vary;
        out->has_intensity |= layer_shows(layer) && layer->overview->intensity_varies;
    }
    box bounds = scene_bounds(scene, true);
    out->has_content = out->has_points || !box_is_empty(&bounds);
    for (size_t i = 0; i < scene->layers->len; i++)
        if (scene_layer(scene, i)->visible && scene_layer(scene, i)->solid)
            out->triangles += scene_layer(scene, i)->solid->mesh->triangle_count;
    summarize_volumes(scene, out);
    int classes = 0;
    for (size_t code = 0; code < STP_CLASS_COUNT; code++)
        classes += out->class_points[code] > 0;
    out->has_classes = classes > 1;
}

void stp_scene_summarize(stp_scene *scene, stp_scene_summary *out) {
    pthread_mutex_lock(&scene->lock);
    scene_summarize(scene, out);
    pthread_mutex_unlock(&scene->lock);
}

char **stp_scene_fields(stp_scene *scene) {
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    pthread_mutex_lock(&scene->lock);
    for (size_t i = 0; i < scene->clouds->len; i++) {
        const cloud *layer = scene_cloud(scene, i);
        for (size_t file = 0; layer->visible && file < layer->file_count; file++) {
            const schema *layout = &layer->files[file].layout;
            for (field *described = layout->fields; described < layout->fields + layout->field_count;
                 described++)
                if (g_hash_table_add(listed, described->name))
                    g_strv_builder_add(names, described->name);
        }
    }
    pthread_mutex_unlock(&scene->lock);
    return g_strv_builder_end(names);
}

// Colour photographs win if most points have them. Classes win if they tell ground from what stands on it.
static const char *automatic_color(const stp_scene *scene) {
    enum { GROUND = 2, LOW_VEGETATION, BUILDING = 6 };
    stp_scene_summary summary;
    scene_summarize(scene, &summary);
    uint64_t colored = 0, classified = 0, standing = 0;
    box bounds = box_empty();
    for (size_t i = 0; i < scene->clouds->len; i++) {
        const cloud *layer = scene_cloud(scene, i);
        if (!layer_shows(layer))
            continue;
        colored += layer->overview->colors_vary ? layer->points : 0;
        box_join(&bounds, &layer->overview->bounds);
    }
    if (colored > summary.points / 2)
        return "rgb";
    for (int code = LOW_VEGETATION; code <= BUILDING; code++)
        standing += summary.class_points[code];
    for (size_t code = 0; code < STP_CLASS_COUNT; code++)
        classified += summary.class_points[code];
    if (MIN(standing, summary.class_points[GROUND]) > classified / 50)
        return "class";
    return bounds.min[2] == bounds.max[2] && summary.has_intensity ? "intensity" : "height";
}

void scene_resolve_color(const stp_scene *scene, const stp_style *style, char out[STP_NAME_SIZE]) {
    bool wants_map = !isnan(style->range[0]) || strcmp(style->colormap, "auto") != 0;
    g_strlcpy(out,
              strcmp(style->color, "auto") != 0 ? style->color
              : wants_map                       ? "height"
                                                : automatic_color(scene),
              STP_NAME_SIZE);
}

void stp_scene_resolve_color(stp_scene *scene, const stp_style *style, char out[STP_NAME_SIZE]) {
    pthread_mutex_lock(&scene->lock);
    scene_resolve_color(scene, style, out);
    pthread_mutex_unlock(&scene->lock);
}
