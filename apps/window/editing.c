#include "window/editing.h"

#include "window/document.h"
#include "window/history.h"

#include <string.h>

// Rough, since they only limit how many removed layers stay in memory.
enum { BYTES_PER_TRIANGLE = 100, BYTES_PER_VOXEL = 2 };

typedef struct {
    stp_layer_id id;
    stp_pose pose;
} layer_pose;

typedef struct {
    stp_layer_id id;
    stp_layer_style style;
} layer_style;

typedef struct {
    stp_layer_id id;
    bool aside;
} layer_presence;

static bool settle(viewer *model, bool done, const stp_error *error) {
    if (done)
        document_layers_edited(model);
    else
        viewer_notify(model, NOTICE_ERROR, "%s", error->message);
    return done;
}

// This and the next leave what they have replaced in `other`.
static bool swap_pose(viewer *model, layer_pose *other) {
    stp_pose wanted = other->pose;
    stp_error error;
    stp_layer_get_pose(model->scene, other->id, &other->pose);
    if (!settle(model, stp_layer_set_pose(model->scene, other->id, &wanted, &error), &error))
        return false;
    viewer_announce(model, CHANGED_MOTION);
    viewer_refresh_soon(model); // a note may say that it is far from the rest
    return true;
}

static bool swap_style(viewer *model, layer_style *other) {
    stp_layer_style wanted = other->style;
    stp_error error;
    stp_layer_get_style(model->scene, other->id, &other->style);
    bool done = settle(model, stp_layer_set_style(model->scene, other->id, &wanted, &error), &error);
    if (done && viewer_find(model, other->id)->kind == STP_LAYER_VOLUME)
        viewer_announce(model, CHANGED_MOTION); // for previews while a slider is dragged
    viewer_refresh(model);
    return done;
}

static void exchange_pose(viewer *model, void *replaced) {
    swap_pose(model, replaced);
    viewer_select(model, ((layer_pose *)replaced)->id);
}

static void exchange_style(viewer *model, void *replaced) {
    swap_style(model, replaced);
    viewer_select(model, ((layer_style *)replaced)->id);
}

static void exchange_presence(viewer *model, void *replaced) {
    layer_presence *layer = replaced;
    layer->aside = !layer->aside;
    (layer->aside ? stp_scene_set_aside : stp_scene_put_back)(model->scene, layer->id);
    document_layers_listed(model);
    viewer_refresh(model);
    if (layer->aside)
        return;
    if (viewer_find(model, layer->id)->shape)
        document_layers_edited(model);
    viewer_select(model, layer->id);
}

static void forget_presence(viewer *model, void *replaced) {
    const layer_presence *layer = replaced;
    if (layer->aside)
        stp_scene_remove(model->scene, layer->id);
}

static void exchange_shape(viewer *model, void *replaced) {
    layer_presence *pair = replaced;
    bool first_leaves = !pair[0].aside;
    exchange_presence(model, &pair[!first_leaves]);
    exchange_presence(model, &pair[first_leaves]);
}

static void forget_shape(viewer *model, void *replaced) {
    for (int i = 0; i < 2; i++)
        forget_presence(model, (layer_presence *)replaced + i);
}

static const change_kind POSE = {exchange_pose, NULL}, STYLE = {exchange_style, NULL},
                         PRESENCE = {exchange_presence, forget_presence},
                         SHAPE = {exchange_shape, forget_shape};

static stp_layer_id add_shape(viewer *model, const stp_shape *shape, const stp_pose *pose) {
    stp_error error;
    stp_layer_id id = stp_scene_add_shape(model->scene, shape, pose, &error);
    settle(model, id != 0, &error);
    return id;
}

void edit_add_shape(viewer *model, const stp_shape *shape, const stp_pose *pose) {
    layer_presence added = {.id = add_shape(model, shape, pose)};
    if (!added.id)
        return;
    history_record(model,
                   (history_step){&PRESENCE, "adding a shape", .replaced = g_memdup2(&added, sizeof added)});
    viewer_refresh(model);
    viewer_select(model, added.id);
}

void edit_replace_shape(viewer *model, stp_shape shape) {
    const stp_layer_info old = *viewer_selected(model);
    stp_pose pose;
    stp_error error;
    stp_layer_get_pose(model->scene, old.id, &pose);
    shape.name = old.name;
    layer_presence pair[2] = {{.id = old.id}, {.id = add_shape(model, &shape, &pose)}};
    if (!pair[1].id)
        return;
    stp_layer_set_style(model->scene, pair[1].id, &model->layer_style, &error);
    stp_scene_set_visible(model->scene, pair[1].id, old.visible);
    exchange_presence(model, &pair[0]);
    history_record(model,
                   (history_step){&SHAPE, "a change of shape", .replaced = g_memdup2(pair, sizeof pair)});
}

void edit_remove(viewer *model, stp_layer_id id) {
    const stp_layer_info *layer = viewer_find(model, id);
    uint64_t bytes = layer->triangles * BYTES_PER_TRIANGLE + layer_voxel_count(layer) * BYTES_PER_VOXEL;
    // The others stay in the coordinate system that it may have set.
    model->lost_a_cloud |= layer->kind == STP_LAYER_POINTS;
    layer_presence removed = {.id = id};
    exchange_presence(model, &removed);
    history_record(model,
                   (history_step){&PRESENCE, "removing a layer",
                                  .replaced = g_memdup2(&removed, sizeof removed), .held_bytes = bytes});
}

void edit_visibility(viewer *model, stp_layer_id id, bool visible) {
    stp_scene_set_visible(model->scene, id, visible);
    document_layers_listed(model);
    viewer_refresh(model);
}

void edit_pose(viewer *model, stp_layer_id id, const stp_pose *pose) {
    layer_pose other = {id, *pose};
    if (swap_pose(model, &other))
        history_record(model,
                       (history_step){&POSE, "a placement", id, .replaced = g_memdup2(&other, sizeof other)});
}

void edit_name(viewer *model, const char *name) {
    if (name[0]) {
        stp_layer_rename(model->scene, model->selected, name);
        document_layers_edited(model);
    }
    viewer_refresh(model);
}

void edit_layer_style(viewer *model, stp_layer_id id, const stp_layer_style *style) {
    layer_style other = {id, *style};
    if (swap_style(model, &other))
        history_record(model, (history_step){&STYLE, "a change of style", id,
                                             .replaced = g_memdup2(&other, sizeof other)});
}

void edit_layer_option(viewer *model, const stp_option *option, const char *value) {
    stp_layer_style style = model->layer_style;
    stp_error error;
    if (stp_option_set(option, &style, value, &error))
        edit_layer_style(model, model->selected, &style);
    else
        viewer_notify(model, NOTICE_ERROR, "%s", error.message);
}

bool can_pose_layer(const viewer *model) {
    const stp_layer_info *layer = viewer_selected(model);
    // A pose takes its pivot from the data.
    return layer && (layer->kind == STP_LAYER_POINTS ? layer->points_read : layer_element_count(layer)) > 0;
}

void edit_reset_pose(viewer *model) {
    const stp_pose *first = g_hash_table_lookup(model->first_poses, GUINT_TO_POINTER(model->selected));
    edit_pose(model, model->selected,
              first ? first : &(stp_pose){.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}});
}

void edit_stand_on(viewer *model, stp_layer_id id, const double place[3]) {
    viewer_refresh(model); // for its present bounds
    const stp_layer_info *layer = viewer_find(model, id);
    stp_pose pose;
    if (!layer || !stp_layer_get_pose(model->scene, id, &pose))
        return;
    double world[3];
    stp_scene_to_world(model->scene, place, world);
    for (int axis = 0; axis < 3; axis++)
        pose.position[axis] +=
            world[axis] - (axis < 2 ? (layer->min[axis] + layer->max[axis]) / 2 : layer->min[axis]);
    edit_pose(model, id, &pose);
}
