// From a scene to its file. What has its default value is left out.
#include "scene/scene_file.h"

#include "base/http.h"
#include "base/json_fields.h"
#include "base/output_file.h"
#include "base/path.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

static json_t *numbers(const double *values, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_real(values[i] + 0.0));
    return list;
}

static json_t *stored_path(const char *path, const char *folder) {
    g_autofree char *absolute = g_path_is_absolute(path) ? g_strdup(path) : path_make_absolute(path);
    g_autofree char *relative = http_is_url(path) ? g_strdup(path) : path_make_relative(absolute, folder);
    g_autofree char *uri =
        g_utf8_validate(relative, -1, NULL) ? NULL : g_filename_to_uri(absolute, NULL, NULL);
    return json_string(uri ? uri : relative);
}

static json_t *option_value(const stp_option *option, const char *text, const char *folder) {
    if (option->type == STP_OPTION_SWITCH)
        return json_boolean(strcmp(text, "true") == 0);
    if (option->type == STP_OPTION_FILE)
        return stored_path(text, folder);
    if (option->type == STP_OPTION_NUMBER || option->count == 1)
        return json_real(g_ascii_strtod(text, NULL));
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    if (option->type != STP_OPTION_RANGE && option->type != STP_OPTION_NUMBERS &&
        option->type != STP_OPTION_CLASSES)
        return json_string(valid);
    g_autofree char *list = g_strconcat("[", text, "]", NULL);
    return json_loads(list, JSON_DECODE_INT_AS_REAL, NULL);
}

static void add_style(json_t *object, const stp_option *options, const void *style, const char *folder) {
    json_auto_t *values = json_object();
    for (; options->name; options++) {
        char text[STP_FILTER_SIZE];
        if (strcmp(stp_option_text(options, style, text), options->default_value) != 0)
            json_object_set_new(values, options->name, option_value(options, text, folder));
    }
    if (json_object_size(values) > 0)
        json_object_set(object, "style", values);
}

static void add_pose(json_t *object, const stp_pose *pose, const char *position_key, const char *scale_key) {
    json_object_set_new(object, position_key, numbers(pose->position, 3));
    if (vector_length(pose->rotation) > 0)
        json_object_set_new(object, "rotation", numbers(pose->rotation, 4));
    if (pose->scale[0] != 1 || pose->scale[1] != 1 || pose->scale[2] != 1)
        json_object_set_new(object, scale_key, numbers(pose->scale, 3));
}

static json_t *shape_object(const layer_entry *layer) {
    const stp_shape *shape = layer->shape;
    json_t *object = json_pack("{ss ss}", "shape", stp_shape_name(shape->kind),
                               shape->kind == STP_SHAPE_LABEL ? "text" : "name", layer->name);
    add_pose(object, &layer->pose, "position", "size");
    if (shape->kind == STP_SHAPE_PYRAMID)
        json_object_set_new(object, "top", json_real(shape->top));
    if (shape->kind == STP_SHAPE_CAMERA)
        json_object_update_new(object, json_pack("{so so sf s[ii]}", "start", numbers(shape->start_size, 2),
                                                 "end", numbers(shape->end_size, 2), "distance",
                                                 shape->distance, "cells", shape->cells[0], shape->cells[1]));
    json_auto_t *points = json_array(), *colors = json_array();
    for (size_t i = 0; i < shape->point_count; i++)
        json_array_append_new(points, numbers(shape->points[i], 3));
    if (shape->kind == STP_SHAPE_LINE)
        json_object_set(object, "points", points);
    char color[STP_NUMBER_TEXT_SIZE];
    for (size_t i = 0; i < shape->color_count; i++)
        json_array_append_new(colors, json_string(text_format_color(color, shape->colors[i])));
    if (shape->color_count > 0)
        json_object_set(object, shape->colors_blend || layer->lines ? "vertex-colors" : "face-colors",
                        colors);
    return object;
}

static json_t *data_object(const layer_entry *layer, const char *folder) {
    json_t *object = layer->path ? json_pack("{so}", "file", stored_path(layer->path, folder))
                                 : json_pack("{ss}", "demo", layer->demo);
    layer_entry *unnamed = layer->path ? layer_create(layer->kind, NULL, layer->path) : NULL;
    if (!unnamed || strcmp(unnamed->name, layer->name) != 0)
        json_object_set_new(object, "name", json_string(layer->name));
    layer_free(unnamed);
    const stp_volume_options *reading = &layer->reading;
    json_object_update_new(object,
                           json_pack("{ss* so* so*}", "raw", reading->raw, "spacing",
                                     reading->spacing[0] > 0 ? numbers(reading->spacing, 3) : NULL, "series",
                                     reading->series > 0 ? json_integer(reading->series) : NULL));
    if (layer->has_pose) {
        json_t *transform =
            json_pack("{so*}", "pivot", layer->has_pivot ? numbers(layer->pose.pivot, 3) : NULL);
        add_pose(transform, &layer->pose, layer->has_pivot ? "position" : "move", "scale");
        json_object_set_new(object, "transform", transform);
    }
    return object;
}

static json_t *layer_list(const stp_scene *scene, const char *path, const char *folder, stp_error *error) {
    json_auto_t *list = json_array();
    for (size_t i = 0; i < scene->layers->len; i++) {
        const layer_entry *layer = scene_layer(scene, i);
        if (!layer->shape && !layer->path && !layer->demo) {
            error_set(error, STP_ERROR_ARGUMENT, "%s: not saved, because %s has no file", path, layer->name);
            return NULL;
        }
        json_t *object = layer->shape ? shape_object(layer) : data_object(layer, folder);
        if (!layer->visible)
            json_object_set_new(object, "visible", json_false());
        if (layer->spin_degrees != 0)
            json_object_set_new(object, "spin-angle", json_real(layer->spin_degrees));
        add_style(object, stp_layer_options(), &layer->style, folder);
        json_array_append_new(list, object);
    }
    return json_incref(list);
}

static json_t *camera_object(const scene_frame *frame, const char *name, const stp_camera *camera) {
    double target[3];
    frame_to_world(frame, camera->target, target);
    return json_pack("{ss* so sf so sf sb}", "name", name, "target", numbers(target, 3), "distance",
                     camera->distance, "rotation", numbers(camera->rotation, 4), "fov", camera->fov_degrees,
                     "orthographic", camera->orthographic);
}

static void add_presentation(json_t *root, const scene_frame *frame, const stp_presentation *shown,
                             const char *folder) {
    add_style(root, stp_style_options(), &shown->style, folder);
    if (shown->has_camera)
        json_object_set_new(root, "camera", camera_object(frame, NULL, &shown->camera));
    json_auto_t *viewpoints = json_array(), *view = json_object();
    for (const stp_viewpoint *each = shown->viewpoints; each < shown->viewpoints + shown->viewpoint_count;
         each++) {
        char name[STP_NAME_SIZE];
        text_copy(name, sizeof name, each->name, sizeof each->name);
        json_array_append_new(viewpoints, camera_object(frame, name, &each->camera));
    }
    if (shown->viewpoint_count > 0)
        json_object_set(root, "viewpoints", viewpoints);
    if (shown->width > 0)
        json_object_set_new(view, "size", numbers((double[2]){shown->width, shown->height}, 2));
    if (shown->scale > 0)
        json_object_set_new(view, "scale", json_real(fmin(shown->scale, 3)));
    if (shown->trackball)
        json_object_set_new(view, "trackball", json_true());
    if (shown->auto_rotate)
        json_object_set_new(view, "auto-rotate", json_true());
    if (json_object_size(view) > 0)
        json_object_set(root, "view", view);
}

static json_t *unit_object(const crs_unit *unit) {
    return unit->name[0] || unit->metres > 0
               ? json_pack("{ss sf}", "name", unit->name, "metres", unit->metres)
               : NULL;
}

// What the user has assigned may be the name of a .prj file, which is not to be needed again.
static void add_coordinates(json_t *root, const stp_scene *scene) {
    const char *assigned = scene->context->crs.text;
    crs system = {0};
    if (assigned && g_file_test(assigned, G_FILE_TEST_EXISTS) && crs_from_user(&system, assigned, NULL))
        assigned = system.definition;
    json_object_update_new(
        root, json_pack("{ss* ss*}", "crs", assigned, "z-unit", scene->context->height_unit.text));
    crs_free(&system);
    const scene_frame *frame = &scene->frame;
    if (frame->settled)
        json_object_set_new(root, "coordinates",
                            json_pack("{so so sb so* so* ss*}", "origin", numbers(frame->origin, 3), "factor",
                                      numbers(frame->factor, 3), "degrees", frame->system.degrees, "unit",
                                      unit_object(&frame->system.horizontal), "height-unit",
                                      unit_object(&frame->system.vertical), "wkt", frame->system.definition));
}

char *scene_file_text(stp_scene *scene, const stp_presentation *shown, const char *path, stp_error *error) {
    g_autofree char *real = realpath(path, NULL), *absolute = path_make_absolute(real ? real : path),
                    *folder = g_path_get_dirname(absolute);
    pthread_mutex_lock(&scene->lock);
    json_auto_t *root = json_pack("{ss si so}", "format", SCENE_FILE_FORMAT, "version",
                                  STP_SCENE_FILE_VERSION, "layers", layer_list(scene, path, folder, error));
    if (root) {
        add_presentation(root, &scene->frame, shown, folder);
        add_coordinates(root, scene);
    }
    pthread_mutex_unlock(&scene->lock);
    return root ? json_to_readable_text(root) : NULL;
}

bool stp_scene_save(stp_scene *scene, const stp_presentation *shown, const char *path, stp_error *error) {
    char *const sky[] = {(char *)shown->style.tracing.sky_image, NULL};
    g_autofree char *text = stp_scene_check_output(scene, path, error) && path_check_output(path, sky, error)
                                ? scene_file_text(scene, shown, path, error)
                                : NULL;
    if (!text)
        return false;
    output_file output;
    bool saved = output_open(&output, path, error) && output_append(&output, text, strlen(text), error) &&
                 output_commit(&output, error);
    output_close(&output);
    return saved;
}
