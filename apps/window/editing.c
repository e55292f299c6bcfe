#include "window/editing.h"

#include "window/document.h"

#include <string.h>

static bool settle(viewer *model, bool done, const stp_error *error) {
    if (done)
        document_layers_edited(model);
    else
        viewer_notify(model, NOTICE_ERROR, "%s", error->message);
    return done;
}

void edit_add_shape(viewer *model, const stp_shape *shape, const stp_pose *pose) {
    stp_error error;
    stp_layer_id id = stp_scene_add_shape(model->scene, shape, pose, &error);
    if (!settle(model, id != 0, &error))
        return;
    viewer_refresh(model);
    viewer_select(model, id);
}

void edit_remove(viewer *model, stp_layer_id id) {
    for (guint i = 0; i < model->layers->len; i++) {
        const stp_layer_info *layer = viewer_layer(model, i);
        // The others stay in the coordinate system that it may have set.
        model->lost_a_cloud |= layer->id == id && layer->kind == STP_LAYER_POINTS;
    }
    stp_scene_remove(model->scene, id);
    if (model->layers->len == 1 && model->openings == 0)
        document_emptied(model);
    else
        document_layers_listed(model);
    viewer_refresh(model);
}

void edit_visibility(viewer *model, stp_layer_id id, bool visible) {
    stp_scene_set_visible(model->scene, id, visible);
    document_layers_listed(model);
    viewer_refresh(model);
}

void edit_pose(viewer *model, stp_layer_id id, const stp_pose *pose) {
    stp_error error;
    if (settle(model, stp_layer_set_pose(model->scene, id, pose, &error), &error))
        viewer_announce(model, CHANGED_MOTION);
}

void edit_name(viewer *model, const char *name) {
    if (name[0]) {
        stp_layer_rename(model->scene, model->selected, name);
        document_layers_edited(model);
    }
    viewer_refresh(model);
}

void edit_layer_option(viewer *model, const stp_option *option, const char *value) {
    stp_layer_style style = model->layer_style;
    stp_error error;
    settle(model,
           stp_option_set(option, &style, value, &error) &&
               stp_layer_set_style(model->scene, model->selected, &style, &error),
           &error);
    viewer_refresh(model);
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
