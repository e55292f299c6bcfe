// From a scene file's text to a description of it, with every value checked.
#include "scene/scene_file.h"

#include "base/http.h"
#include "base/json_fields.h"
#include "base/rotation.h"
#include "base/text.h"
#include "scene/camera_shape.h"
#include "scene/shapes.h"
#include "stippel/picture.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_LAYERS = 100000, MOST_LINE_POINTS = 10000000 };

// The address of a temporary, which lasts to the end of the block.
#define MEMBER(object, key) ((const json_field[]){json_member(object, key)})

// A name that is not UTF-8 is stored as a file URI.
static char *resolve_path(const char *stored, const char *folder) {
    if (http_is_url(stored))
        return g_strdup(stored);
    char *path = g_filename_from_uri(stored, NULL, NULL);
    if (path)
        return path;
    path = g_canonicalize_filename(stored, folder);
    if (g_file_test(path, G_FILE_TEST_EXISTS) || !strchr(stored, '\\'))
        return path;
    g_free(path);
    g_autofree char *forward = g_strdelimit(g_strdup(stored), "\\", '/');
    return g_canonicalize_filename(forward, folder);
}

// As the option's flag would have it: lists have commas between their items.
static void append_as_flag(GString *text, const json_t *value) {
    char number[STP_NUMBER_TEXT_SIZE];
    for (size_t i = 0; i < json_array_size(value); i++)
        append_as_flag(g_string_append(text, i > 0 ? "," : ""), json_array_get(value, i));
    g_string_append(text, json_is_string(value)    ? json_string_value(value)
                          : json_is_number(value)  ? stp_format_number(number, json_number_value(value))
                          : json_is_boolean(value) ? (json_is_true(value) ? "true" : "false")
                                                   : "");
}

static bool read_options(const json_field *object, const stp_option *options, void *style,
                         const char *folder) {
    g_autoptr(GString) keys = g_string_new(NULL);
    for (const stp_option *option = options; option->name; option++)
        g_string_append_printf(keys, "%s%s", keys->len ? " " : "", option->name);
    if (!json_expect_object(object, keys->str))
        return false;
    for (const stp_option *option = options; option->name; option++) {
        json_field field = json_member(object, option->name);
        if (!field.value)
            continue;
        if (json_is_object(field.value) || json_is_null(field.value))
            return json_refuse(&field, "expected text, a number, true or false");
        g_autoptr(GString) text = g_string_new(NULL);
        append_as_flag(text, field.value);
        g_autofree char *path =
            option->type == STP_OPTION_FILE && text->len ? resolve_path(text->str, folder) : NULL;
        stp_error mistake;
        if (!stp_option_set(option, style, path ? path : text->str, &mistake))
            return json_refuse(&field, "%s", mistake.message);
    }
    return true;
}

// A scale may be one number for all three axes.
static bool read_pose(const json_field *object, const char *scale_key, stp_pose *pose) {
    json_field scale = json_member(object, scale_key);
    double move[3] = {0};
    if (json_is_number(scale.value))
        pose->scale[0] = pose->scale[1] = pose->scale[2] = json_number_value(scale.value);
    if (!json_read_numbers(MEMBER(object, "pivot"), 3, pose->pivot) ||
        !json_read_numbers(MEMBER(object, "move"), 3, move))
        return false;
    vector_add_scaled(pose->position, pose->pivot, move, 1);
    stp_error mistake;
    if (!json_read_numbers(MEMBER(object, "position"), 3, pose->position) ||
        (!json_is_number(scale.value) && !json_read_numbers(&scale, 3, pose->scale)))
        return false;
    if (!pose_check(pose, &mistake))
        return json_refuse(&scale, "%s", mistake.message);
    return json_read_numbers(MEMBER(object, "rotation"), 4, pose->rotation) &&
           (pose_check(pose, &mistake) || json_refuse(MEMBER(object, "rotation"), "%s", mistake.message));
}

static bool read_colors(const json_field *list, stp_shape *shape) {
    if (!list->value || !json_expect_list(list, MOST_LINE_POINTS))
        return !list->value;
    if (shape->colors)
        return json_refuse(list, "a shape has colours for its faces or for its vertices, not both");
    uint32_t *colors = g_new0(uint32_t, json_array_size(list->value));
    shape->colors = colors;
    for (; shape->color_count < json_array_size(list->value); shape->color_count++) {
        json_field item = json_item(list, shape->color_count);
        if (!json_is_string(item.value) || !text_parse_color(json_string_value(item.value), colors++))
            return json_refuse(&item, "expected a colour, such as \"red\" or \"#ff8000\"");
    }
    return true;
}

static bool read_points(const json_field *list, stp_shape *shape) {
    if (!json_expect_list(list, MOST_LINE_POINTS))
        return false;
    double(*points)[3] = g_malloc0_n(json_array_size(list->value), sizeof *points);
    shape->points = (const double(*)[3])points;
    for (; shape->point_count < json_array_size(list->value); shape->point_count++) {
        json_field item = json_item(list, shape->point_count);
        if (!json_read_numbers(&item, 3, *points++))
            return false;
    }
    return shape->point_count >= 2 || json_refuse(list, "a line needs at least two points");
}

static bool read_camera_shape(const json_field *object, described_layer *layer) {
    stp_shape *shape = layer->shape;
    double cells[2] = {10, 10}, heading = 0, tilt = 0;
    if (!json_object_get(object->value, "end") || !json_object_get(object->value, "distance"))
        return json_refuse(object,
                           "a camera needs \"end\", the width and height of its far grid, and \"distance\"");
    if (!json_read_numbers(MEMBER(object, "start"), 2, shape->start_size) ||
        !json_read_numbers(MEMBER(object, "end"), 2, shape->end_size) ||
        !json_read_number(MEMBER(object, "distance"), 0, 1e15, &shape->distance) ||
        !json_read_numbers(MEMBER(object, "cells"), 2, cells) ||
        !json_read_number(MEMBER(object, "heading"), -360, 360, &heading) ||
        !json_read_number(MEMBER(object, "tilt"), -90, 90, &tilt))
        return false;
    for (int side = 0; side < 2; side++)
        shape->cells[side] = cells[side] == floor(cells[side]) ? (int)CLAMP(cells[side], 0, 1e6) : 0;
    if (json_object_get(object->value, "heading") || json_object_get(object->value, "tilt")) {
        if (json_object_get(object->value, "rotation"))
            return json_refuse(object, "a camera has a rotation, or a heading and a tilt, not both");
        stp_camera turned = stp_camera_default();
        stp_camera_set_angles(&turned, -heading, -tilt);
        memcpy(layer->pose.rotation, turned.rotation, sizeof turned.rotation);
    }
    stp_error mistake;
    return camera_shape_check(shape, &mistake) || json_refuse(object, "%s", mistake.message);
}

static bool read_shape(const json_field *object, described_layer *layer) {
    static const char *const OWN_KEYS[STP_SHAPE_COUNT] = {
        [STP_SHAPE_WIRE_BOX] = "name vertex-colors",
        [STP_SHAPE_PYRAMID] = "name face-colors vertex-colors top",
        [STP_SHAPE_LINE] = "name points vertex-colors",
        [STP_SHAPE_LABEL] = "text vertex-colors",
        [STP_SHAPE_CAMERA] = "name start end distance cells heading tilt"};
    const char *name = "";
    if (!json_read_text(MEMBER(object, "shape"), &name))
        return false;
    g_autoptr(GString) known = g_string_new(NULL);
    stp_shape_kind kind = 0;
    for (; kind < STP_SHAPE_COUNT && g_ascii_strcasecmp(name, stp_shape_name(kind)) != 0; kind++)
        g_string_append_printf(known, "%s%s", kind > 0 ? ", " : "", stp_shape_name(kind));
    if (kind == STP_SHAPE_COUNT)
        return json_refuse(MEMBER(object, "shape"), "there is no shape \"%s\"; there is: %s", name,
                           known->str);
    stp_shape *shape = layer->shape = g_new0(stp_shape, 1);
    *shape = (stp_shape){
        .kind = kind, .top = 0.5, .colors_blend = json_object_get(object->value, "vertex-colors")};
    g_autofree char *keys =
        g_strconcat("shape position rotation size visible style spin-angle ",
                    OWN_KEYS[kind] ? OWN_KEYS[kind] : "name face-colors vertex-colors", NULL);
    return json_expect_object(object, keys) && read_pose(object, "size", &layer->pose) &&
           read_colors(MEMBER(object, "face-colors"), shape) &&
           read_colors(MEMBER(object, "vertex-colors"), shape) &&
           json_read_number(MEMBER(object, "top"), 0, 1000, &shape->top) &&
           (kind != STP_SHAPE_LINE || read_points(MEMBER(object, "points"), shape)) &&
           (kind != STP_SHAPE_CAMERA || read_camera_shape(object, layer));
}

static bool read_volume_options(const json_field *object, stp_volume_options *out) {
    json_field spacing = json_member(object, "spacing");
    double series = 0;
    if (!json_read_text(MEMBER(object, "raw"), &out->raw) || !json_read_numbers(&spacing, 3, out->spacing) ||
        !json_read_number(MEMBER(object, "series"), 1, INT_MAX, &series))
        return false;
    out->raw = g_intern_string(out->raw);
    out->series = (int)series;
    return (!out->raw || stp_raw_layout_is_valid(out->raw) ||
            json_refuse(MEMBER(object, "raw"), "expected a layout such as \"512x512x360:u16\"")) &&
           (!spacing.value || fmin(fmin(out->spacing[0], out->spacing[1]), out->spacing[2]) > 0 ||
            json_refuse(&spacing, "expected numbers above 0"));
}

static bool read_data_layer(const json_field *object, const char *folder, described_layer *layer) {
    const char *path = NULL, *demo = NULL;
    json_field transform = json_member(object, "transform");
    layer->has_pose = transform.value != NULL;
    // A position without a pivot is where a model's own origin goes.
    layer->has_pivot =
        json_object_get(transform.value, "pivot") || json_object_get(transform.value, "position");
    if (!json_expect_object(object,
                            "file demo name visible style transform spin-angle shape raw spacing series") ||
        !read_volume_options(object, &layer->reading) || !json_read_text(MEMBER(object, "file"), &path) ||
        !json_read_text(MEMBER(object, "demo"), &demo) ||
        !json_expect_object(&transform, "pivot position move rotation scale") ||
        !read_pose(&transform, "scale", &layer->pose))
        return false;
    if (!path == !demo || (path && !path[0]))
        return json_refuse(object, "a layer needs one of \"file\", \"shape\" and \"demo\"");
    layer->path = path ? resolve_path(path, folder) : NULL;
    layer->demo = g_intern_string(demo);
    return true;
}

static bool read_layer(const json_field *object, const char *folder, described_layer *layer) {
    *layer = (described_layer){.visible = true,
                               .style = stp_layer_style_default(),
                               .pose = {.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}}};
    const char *name = NULL;
    bool read = json_expect_object(object, NULL) &&
                (json_object_get(object->value, "shape") ? read_shape(object, layer)
                                                         : read_data_layer(object, folder, layer)) &&
                json_read_text(MEMBER(object, "name"), &name) &&
                json_read_text(MEMBER(object, "text"), &name) &&
                json_read_bool(MEMBER(object, "visible"), &layer->visible) &&
                json_read_number(MEMBER(object, "spin-angle"), -360, 360, &layer->spin_degrees) &&
                read_options(MEMBER(object, "style"), stp_layer_options(), &layer->style, folder);
    layer->name = g_strdup(name);
    return read;
}

// Only the scene's own camera may lack a target, and is then fitted to the data.
static bool check_target(const json_field *object, bool may_be_fitted) {
    static const char *const PLACING[] = {"eye", "roll", "distance", "rotation"};
    for (size_t i = 0; i < G_N_ELEMENTS(PLACING); i++)
        may_be_fitted &= !json_object_get(object->value, PLACING[i]);
    return may_be_fitted || json_object_get(object->value, "target") ||
           json_refuse(MEMBER(object, "target"), "it is missing; give the point to look at, as [x, y, z]");
}

// An eye is in world coordinates like the target, and so is looked from only once the frame is known.
static bool read_camera(const json_field *object, bool may_be_fitted, described_camera *out) {
    stp_camera *camera = &out->camera;
    *out = (described_camera){stp_camera_default(), .has_eye = json_object_get(object->value, "eye")};
    if (!json_expect_object(object, out->has_eye ? "name eye target roll fov orthographic"
                                                 : "name eye target distance rotation fov orthographic") ||
        !json_read_numbers(MEMBER(object, "eye"), 3, out->eye) ||
        !json_read_numbers(MEMBER(object, "target"), 3, camera->target) ||
        !json_read_number(MEMBER(object, "roll"), -360, 360, &out->roll) ||
        !json_read_number(MEMBER(object, "distance"), 1e-18, 1e17, &camera->distance) ||
        !json_read_numbers(MEMBER(object, "rotation"), 4, camera->rotation) ||
        !json_read_number(MEMBER(object, "fov"), 0.1, 170, &camera->fov_degrees) ||
        !json_read_bool(MEMBER(object, "orthographic"), &camera->orthographic) ||
        !check_target(object, may_be_fitted))
        return false;
    if (!(hypot(vector_length(camera->rotation), camera->rotation[3]) > 1e-9))
        return json_refuse(MEMBER(object, "rotation"), "expected a quaternion x, y, z, w that is not 0");
    rotation_normalize(camera->rotation);
    stp_camera trial = *camera;
    return !out->has_eye || stp_camera_look_at(&trial, out->eye, camera->target) ||
           json_refuse(MEMBER(object, "eye"), "the eye and the target must be different points");
}

static bool read_viewpoints(const json_field *list, stp_scene_file *file) {
    stp_presentation *shown = &file->shown;
    if (!json_expect_list(list, STP_MOST_VIEWPOINTS))
        return false;
    for (; shown->viewpoint_count < json_array_size(list->value); shown->viewpoint_count++) {
        json_field item = json_item(list, shown->viewpoint_count);
        const char *name = "";
        if (!read_camera(&item, false, &file->viewpoints[shown->viewpoint_count]) ||
            !json_read_text(MEMBER(&item, "name"), &name))
            return false;
        char *stored = shown->viewpoints[shown->viewpoint_count].name;
        text_copy(stored, STP_NAME_SIZE, name, SIZE_MAX);
        if (!stored[0])
            return json_refuse(MEMBER(&item, "name"), "a viewpoint needs a name");
        for (size_t i = 0; i < shown->viewpoint_count; i++)
            if (strcmp(shown->viewpoints[i].name, stored) == 0)
                return json_refuse(MEMBER(&item, "name"), "another viewpoint is called \"%s\"", stored);
    }
    return true;
}

static bool read_view(const json_field *object, stp_presentation *shown) {
    double size[2] = {0};
    json_field sides = json_member(object, "size");
    if (!json_expect_object(object, "size scale trackball auto-rotate") ||
        !json_read_numbers(&sides, 2, size))
        return false;
    for (int i = 0; sides.value && i < 2; i++)
        if (size[i] < 1 || size[i] > STP_PICTURE_MAX_SIDE || size[i] != floor(size[i]))
            return json_refuse(&sides, "expected whole numbers from 1 to %d", STP_PICTURE_MAX_SIDE);
    shown->width = (int)size[0];
    shown->height = (int)size[1];
    return json_read_number(MEMBER(object, "scale"), 0.25, 3, &shown->scale) &&
           json_read_bool(MEMBER(object, "trackball"), &shown->trackball) &&
           json_read_bool(MEMBER(object, "auto-rotate"), &shown->auto_rotate);
}

static bool read_unit(const json_field *object, crs_unit *unit) {
    const char *name = "";
    bool read = json_expect_object(object, "name metres") && json_read_text(MEMBER(object, "name"), &name) &&
                json_read_number(MEMBER(object, "metres"), 0, 1e9, &unit->metres);
    text_copy(unit->name, sizeof unit->name, name, SIZE_MAX);
    return read;
}

static bool read_frame(const json_field *object, scene_frame *frame) {
    const char *wkt = NULL;
    frame_reset(frame);
    if (!object->value)
        return true;
    if (!json_expect_object(object, "origin factor degrees unit height-unit wkt") ||
        !json_read_text(MEMBER(object, "wkt"), &wkt))
        return false;
    if (wkt)
        crs_from_wkt(&frame->system, wkt);
    frame->settled = true;
    return (!wkt || frame->system.definition ||
            json_refuse(MEMBER(object, "wkt"), "this is not valid WKT")) &&
           json_read_numbers(MEMBER(object, "origin"), 3, frame->origin) &&
           json_read_numbers(MEMBER(object, "factor"), 3, frame->factor) &&
           (fmin(fmin(frame->factor[0], frame->factor[1]), frame->factor[2]) > 1e-9 ||
            json_refuse(MEMBER(object, "factor"), "expected numbers above 0")) &&
           json_read_bool(MEMBER(object, "degrees"), &frame->system.degrees) &&
           read_unit(MEMBER(object, "unit"), &frame->system.horizontal) &&
           read_unit(MEMBER(object, "height-unit"), &frame->system.vertical);
}

// Never a file's name, so that a scene file cannot have another file quoted in a message.
static bool read_assignments(const json_field *root, stp_scene_file *file) {
    const char *system = NULL, *unit = NULL;
    if (!json_read_text(MEMBER(root, "crs"), &system) || !json_read_text(MEMBER(root, "z-unit"), &unit))
        return false;
    file->assigned_crs = g_strdup(system);
    file->assigned_height_unit = g_strdup(unit);
    crs trial = {0};
    stp_error mistake;
    bool known = !system || (!g_file_test(system, G_FILE_TEST_EXISTS) && crs_from_user(&trial, system, NULL));
    crs_free(&trial);
    return (known || json_refuse(MEMBER(root, "crs"), "expected a code such as \"EPSG:2154\", or WKT")) &&
           (!unit || crs_unit_from_user(&trial.vertical, unit, &mistake) ||
            json_refuse(MEMBER(root, "z-unit"), "%s", mistake.message));
}

static bool check_version(const json_field *root) {
    const char *format = SCENE_FILE_FORMAT;
    double version = 0;
    if (!json_expect_object(root, NULL) || !json_read_text(MEMBER(root, "format"), &format) ||
        !json_read_number(MEMBER(root, "version"), 1, 1e9, &version))
        return false;
    if (strcmp(format, SCENE_FILE_FORMAT) != 0)
        return json_refuse(MEMBER(root, "format"), "expected \"%s\"", SCENE_FILE_FORMAT);
    if (version == 0)
        return json_refuse(MEMBER(root, "version"), "it is missing; write \"version\": %d",
                           STP_SCENE_FILE_VERSION);
    return version <= STP_SCENE_FILE_VERSION ||
           json_refuse(root,
                       "this is a scene file of version %g, and stippel %s reads up to version %d; it takes "
                       "a newer stippel",
                       version, STP_VERSION, STP_SCENE_FILE_VERSION);
}

static bool read_root(const json_field *root, const char *folder, stp_scene_file *file) {
    json_field layers = json_member(root, "layers"), camera = json_member(root, "camera");
    file->shown.style = stp_style_default();
    file->shown.has_camera = json_object_get(camera.value, "target") != NULL;
    if (!check_version(root) ||
        !json_expect_object(root,
                            "format version layers style camera viewpoints view crs z-unit coordinates") ||
        !json_expect_list(&layers, MOST_LAYERS))
        return false;
    for (size_t i = 0; i < json_array_size(layers.value); i++) {
        json_field item = json_item(&layers, i);
        g_array_set_size(file->layers, i + 1);
        if (!read_layer(&item, folder, &g_array_index(file->layers, described_layer, i)))
            return false;
    }
    return read_options(MEMBER(root, "style"), stp_style_options(), &file->shown.style, folder) &&
           read_camera(&camera, true, &file->camera) && read_viewpoints(MEMBER(root, "viewpoints"), file) &&
           read_view(MEMBER(root, "view"), &file->shown) && read_assignments(root, file) &&
           read_frame(MEMBER(root, "coordinates"), &file->frame);
}

stp_scene_file *scene_file_parse(const char *text, const char *name, const char *folder, stp_error *error) {
    json_field root;
    if (!json_field_parse(&root, text, name, error))
        return NULL;
    stp_scene_file *file = g_new0(stp_scene_file, 1);
    file->name = g_strdup(name);
    file->layers = g_array_new(FALSE, TRUE, sizeof(described_layer));
    if (!read_root(&root, folder, file))
        g_clear_pointer(&file, stp_scene_file_free);
    json_decref(root.value);
    return file;
}

stp_scene_file *stp_scene_file_read(const char *path, stp_error *error) {
    g_autofree char *text = text_read_file(path, error), *real = realpath(path, NULL);
    g_autofree char *folder = real ? g_path_get_dirname(real) : g_get_current_dir();
    return text ? scene_file_parse(text, path, folder, error) : NULL;
}

void stp_scene_file_free(stp_scene_file *file) {
    if (!file)
        return;
    for (size_t i = 0; i < file->layers->len; i++) {
        described_layer *layer = &g_array_index(file->layers, described_layer, i);
        g_free(layer->name);
        g_free(layer->path);
        shape_free(layer->shape);
    }
    g_array_unref(file->layers);
    frame_free(&file->frame);
    g_free(file->name);
    g_free(file->assigned_crs);
    g_free(file->assigned_height_unit);
    g_free(file);
}
