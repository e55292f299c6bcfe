#include "window/cursor_position.h"

#include "window/volume_text.h"
#include "window/widgets.h"

enum { PICK_RADIUS = 4, PICK_INTERVAL_MS = 40 };

typedef struct {
    view *view;
    const flight *flying;
    GtkWidget *label;
    alarm_clock *due;
    double x, y;
    bool inside, picking, outdated;
} cursor_position;

static void look_again(void *user) {
    cursor_position *self = user;
    self->outdated = true;
    if (self->inside && !self->picking)
        alarm_set_once(self->due, PICK_INTERVAL_MS);
}

static void on_picked(void *user, const stp_pick *pick) {
    cursor_position *self = user;
    self->picking = false;
    if (self->outdated)
        look_again(self);
    if (!pick || !self->inside) {
        label_update(self->label, "");
        return;
    }
    g_autofree char *voxel = describe_voxel_at(self->view->model->scene, pick->layer, pick->position);
    if (voxel) {
        label_printf(self->label, "%s    X %.1f  Y %.1f  Z %.1f", voxel, pick->world[0], pick->world[1],
                     pick->world[2]);
        return;
    }
    // Eight decimals of a degree are about a millimetre.
    int decimals = self->view->model->summary.degrees ? 8 : 3;
    label_printf(self->label, "X %.*f  Y %.*f  Z %.3f", decimals, pick->world[0], decimals, pick->world[1],
                 pick->world[2]);
}

// A moving camera needs the render thread for itself.
static void on_due(void *user) {
    cursor_position *self = user;
    if (self->view->moving || flight_is_on(self->flying)) {
        label_update(self->label, "");
    } else if (self->inside && !self->picking && !view_is_sharpening(self->view)) {
        self->picking = true;
        self->outdated = false;
        view_pick_in_passing(self->view, self->x, self->y, PICK_RADIUS, on_picked, self);
    }
}

static void on_motion(cursor_position *self, double x, double y) {
    self->x = x;
    self->y = y;
    self->inside = true;
    look_again(self);
}

static void on_leave(cursor_position *self) {
    self->inside = false;
    label_update(self->label, "");
}

GtkWidget *cursor_position_new(view *shown, const flight *flying) {
    GtkWidget *label = gtk_label_new("");
    cursor_position *self = widget_state(label, sizeof *self);
    *self = (cursor_position){.view = shown, .flying = flying, .label = label};
    self->due = widget_alarm(label, on_due, self);
    GtkEventController *motion = widget_keep(label, gtk_event_controller_motion_new(shown->widget));
    g_signal_connect_swapped(motion, "enter", G_CALLBACK(on_motion), self);
    g_signal_connect_swapped(motion, "motion", G_CALLBACK(on_motion), self);
    g_signal_connect_swapped(motion, "leave", G_CALLBACK(on_leave), self);
    viewer_listen(shown->model, CHANGED_FRAME, look_again, self);
    return label;
}
