#include "window/history.h"

enum { MOST_STEPS = 500, MOST_HELD_BYTES = 1 << 30 };

static void forget(viewer *model, history_step *step) {
    if (step->kind->forget)
        step->kind->forget(model, step->replaced);
    g_free(step->replaced);
    g_free(step);
}

static void forget_all(viewer *model, GQueue *steps) {
    while (!g_queue_is_empty(steps))
        forget(model, g_queue_pop_head(steps));
}

static bool holds_too_much(const GQueue *steps) {
    uint64_t bytes = 0;
    for (const GList *link = steps->head; link; link = link->next)
        bytes += ((const history_step *)link->data)->held_bytes;
    return steps->length > MOST_STEPS || (steps->length > 1 && bytes > MOST_HELD_BYTES);
}

void history_record(viewer *model, history_step step) {
    const history_step *last = g_queue_peek_tail(&model->done);
    history_step *added = g_memdup2(&step, sizeof step);
    if (model->gesture_has_step && last && step.subject && last->subject == step.subject &&
        last->kind == step.kind) {
        forget(model, added);
        return;
    }
    forget_all(model, &model->undone);
    g_queue_push_tail(&model->done, added);
    while (holds_too_much(&model->done))
        forget(model, g_queue_pop_head(&model->done));
    model->gesture_has_step = true;
    viewer_announce(model, CHANGED_DOCUMENT);
}

void history_begin_gesture(viewer *model) {
    model->gesture_has_step = false;
}

bool history_can_undo(const viewer *model) {
    return model->done.length > 0;
}

bool history_can_redo(const viewer *model) {
    return model->undone.length > 0;
}

static void take_step(viewer *model, GQueue *from, GQueue *to, const char *verb) {
    history_step *step = g_queue_pop_tail(from);
    g_autofree char *news = g_strjoin(" ", verb, step->name, NULL);
    g_queue_push_tail(to, step);
    history_begin_gesture(model);
    step->kind->exchange(model, step->replaced);
    viewer_set_news(model, news);
}

void history_undo(viewer *model) {
    take_step(model, &model->done, &model->undone, "Undid");
}

void history_redo(viewer *model) {
    take_step(model, &model->undone, &model->done, "Redid");
}

void history_clear(viewer *model) {
    forget_all(model, &model->undone);
    forget_all(model, &model->done);
}
