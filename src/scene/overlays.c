// Bringing the layers from GeoJSON into the scene's coordinates.
#include "data/transform.h"
#include "formats/geojson.h"
#include "scene/scene.h"

enum { PIECES_PER_SIDE = 64 };

// Where the clouds and meshes say that they lie, in their files' coordinates.
static box claimed_bounds(const stp_scene *scene) {
    box all = box_empty();
    for (size_t i = 0; i < scene->layers->len; i++) {
        const layer_entry *layer = scene_layer(scene, i);
        if (layer->solid && !layer->shape)
            box_join(&all, &layer->solid->mesh->bounds);
        for (size_t file = 0; layer->points && file < layer->points->file_count; file++) {
            box bounds = source_likely_bounds(layer->points->files[file].input.source);
            box_join(&all, &bounds);
        }
    }
    return all;
}

// Without a cloud, the frame is the one that the user names for the meshes, or else the first overlay's.
static void lend_frame(stp_scene *scene, const layer_entry *first, const box *data_bounds) {
    crs system = {0};
    const char *assigned = scene->context->crs.text;
    if (assigned)
        crs_from_user(&system, assigned, NULL);
    else if (box_is_empty(data_bounds))
        geojson_system(first->lines, &(crs){0}, data_bounds, first->name, &system, NULL);
    frame_suggest(&scene->frame, &system,
                  box_is_empty(data_bounds) ? first->lines->bounds.min : data_bounds->min);
    crs_free(&system);
}

static bool move_into_frame(drawing *lines, const crs *system, const scene_frame *frame, const char *name,
                            stp_error *error) {
    transform *change = NULL;
    if (transform_is_needed(system, &frame->system) &&
        !(change = transform_create(system, &frame->system, name, error)))
        return false;
    bool defined = true;
    for (size_t i = 0; defined && i < lines->vertices->len; i++) {
        double *position = drawing_at(lines, i)->position;
        if (change)
            defined = transform_points(change, &position[0], &position[1], &position[2], 1);
        for (int axis = 0; !change && axis < 3; axis++)
            position[axis] *= crs_unit_ratio(system, &frame->system, axis);
        frame_from_world(frame, position, position);
    }
    transform_destroy(change);
    drawing_measure(lines);
    return defined ||
           FAIL(error, STP_ERROR_FORMAT, "%s: it lies where %s is not defined", name, frame->system.name);
}

static void place(layer_entry *layer, const scene_frame *frame, const box *data_bounds) {
    g_clear_pointer(&layer->placed, drawing_release);
    layer->problem = (stp_error){0};
    crs system;
    if (geojson_system(layer->lines, &frame->system, data_bounds, layer->name, &system, &layer->problem)) {
        // A straight line in one system is a curve in another.
        const box *bounds = &layer->lines->bounds;
        double side = fmax(bounds->max[0] - bounds->min[0], bounds->max[1] - bounds->min[1]);
        layer->placed = drawing_divide(layer->lines,
                                       crs_same(&system, &frame->system) ? 0 : side / PIECES_PER_SIDE, false);
        if (!move_into_frame(layer->placed, &system, frame, layer->name, &layer->problem))
            g_clear_pointer(&layer->placed, drawing_release);
    }
    crs_free(&system);
}

void scene_place_overlays(stp_scene *scene) {
    box data_bounds = box_empty();
    bool first = true;
    for (size_t i = 0; i < scene->layers->len; i++) {
        layer_entry *layer = scene_layer(scene, i);
        if (!layer_is_overlay(layer) || layer->lines->vertices->len == 0)
            continue;
        if (first)
            data_bounds = claimed_bounds(scene);
        if (first && !scene->frame.settled)
            lend_frame(scene, layer, &data_bounds);
        first = false;
        uint64_t version = 2 * scene->frame.version + box_is_empty(&data_bounds);
        if (!layer->placed || layer->placed_version != version)
            place(layer, &scene->frame, &data_bounds);
        layer->placed_version = version;
    }
    if (first && !scene->frame.settled && scene->frame.system.definition)
        frame_reset(&scene->frame);
}
