#include "window/result_editing.h"

#include "window/document.h"
#include "window/history.h"
#include "window/results.h"

#include <string.h>

typedef struct {
    stp_layer_id absent, present; // either may be 0
    stp_layer_id result;
    char path[STP_PATH_SIZE]; // the result's
    char color[STP_NAME_SIZE];
    double range[2];
} result_step;

static void exchange_color(stp_style *style, result_step *step) {
    const result_step wanted = *step;
    memcpy(step->color, style->color, sizeof step->color);
    memcpy(step->range, style->range, sizeof step->range);
    memcpy(style->color, wanted.color, sizeof wanted.color);
    memcpy(style->range, wanted.range, sizeof wanted.range);
}

static void exchange(viewer *model, void *replaced) {
    result_step *step = replaced;
    stp_layer_id arriving = step->absent;
    stp_scene_put_back(model->scene, arriving);
    stp_scene_set_aside(model->scene, step->present);
    step->absent = step->present;
    step->present = arriving;
    exchange_color(&model->chosen.style, step);
    document_layers_edited(model);
    model->selected = arriving;
    viewer_refresh(model);
    viewer_announce(model, CHANGED_STYLE);
}

static void forget(viewer *model, void *replaced) {
    const result_step *step = replaced;
    if (step->absent)
        stp_scene_remove(model->scene, step->absent);
    if (step->absent == step->result)
        result_delete(model, step->path);
}

static const change_kind RESULT = {exchange, forget};

static stp_layer_info describe(stp_scene *scene, stp_layer_id id) {
    stp_layer_info layer;
    for (size_t i = 0; stp_scene_layer(scene, i, &layer); i++) {
        if (layer.id == id)
            return layer;
    }
    return (stp_layer_info){0};
}

static void copy_pose(stp_scene *scene, stp_layer_id from, stp_layer_id to) {
    stp_pose pose;
    if (describe(scene, from).posed && stp_layer_get_pose(scene, from, &pose))
        stp_layer_set_pose(scene, to, &pose, NULL);
}

// Undoing that attempt sets it aside, and recording the next step then frees it.
static stp_layer_id take_back_attempt(viewer *model, stp_layer_id attempt) {
    const history_step *last = g_queue_peek_tail(&model->done);
    const result_step *step = last && last->kind == &RESULT ? last->replaced : NULL;
    if (!step || step->result != attempt)
        return attempt;
    history_undo(model);
    return step->present;
}

static void record(viewer *model, stp_layer_id old, stp_layer_id id, const char *field) {
    stp_style style = model->chosen.style, trial = stp_style_default();
    if (field && stp_style_set(&trial, "color", field, NULL) &&
        stp_scene_check_style(model->scene, &trial, NULL)) {
        stp_style_set(&style, "color", field, NULL);
        if (strcmp(field, model->color) != 0)
            stp_style_set(&style, "range", "auto", NULL);
    }
    // The result comes last, so another cloud may now be the first, whose system a command would take.
    model->lost_a_cloud |= old && model->layers->len > 1;
    result_step *step = g_new(result_step, 1);
    *step = (result_step){id, old, id, .range = {style.range[0], style.range[1]}};
    g_strlcpy(step->color, style.color, sizeof step->color);
    g_strlcpy(step->path, describe(model->scene, id).path, sizeof step->path);
    exchange(model, step);
    history_record(model, (history_step){&RESULT, "a run", .replaced = step});
}

void edit_add_result(viewer *model, stp_layer_id id, stp_layer_id source, const char *name,
                     const char *field) {
    stp_scene_put_back(model->scene, id);
    stp_layer_rename(model->scene, id, name);
    copy_pose(model->scene, source, id);
    record(model, 0, id, field);
}

void edit_replace_by_result(viewer *model, stp_layer_id old, stp_layer_id id, const char *field,
                            bool attempt) {
    const stp_layer_info before = describe(model->scene, old);
    stp_layer_style style;
    stp_scene_put_back(model->scene, id);
    stp_layer_rename(model->scene, id, before.name);
    stp_scene_set_visible(model->scene, id, before.visible);
    if (stp_layer_get_style(model->scene, old, &style))
        stp_layer_set_style(model->scene, id, &style, NULL);
    copy_pose(model->scene, old, id);
    record(model, attempt ? take_back_attempt(model, old) : old, id, field);
}
