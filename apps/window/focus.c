#include "window/focus.h"

#include "window/widgets.h"

enum { PICK_RADIUS = 16 };

typedef struct {
    steering *camera;
    focus_receiver *receive;
    int number;
} question;

static void on_picked(void *user, const stp_pick *pick) {
    const question *asked = user;
    asked->receive(asked->camera, pick ? pick->position : asked->camera->model->camera.target, asked->number);
}

void find_focus(steering *camera, focus_receiver *receive, int number) {
    if (steering_uses_pivot(camera)) {
        receive(camera, camera->pivot, number);
        return;
    }
    question *asked = widget_state(camera->view->widget, sizeof *asked);
    *asked = (question){camera, receive, number};
    view_part part = view_part_3d(camera->view);
    view_pick(camera->view, part.left + part.width / 2.0, part.top + part.height / 2.0, PICK_RADIUS,
              on_picked, asked);
}
