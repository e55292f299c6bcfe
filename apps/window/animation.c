#include "window/animation.h"

#include "window/widgets.h"

#include <string.h>

// After a stall, or a while out of sight, things go on from where they were.
static const double LONGEST_STEP_S = 0.25;

struct animation {
    steering *camera;
    const flight *flying;
    const tour *touring;
    bool held, spins, rotates;
    guint tick;
    gint64 advanced_until;
};

static bool any_layer_spins(const viewer *model) {
    for (guint i = 0; i < model->layers->len; i++) {
        const stp_layer_info *layer = viewer_layer(model, i);
        stp_layer_style style;
        if (layer->visible && layer_element_count(layer) > 0 &&
            stp_layer_get_style(model->scene, layer->id, &style) && strcmp(style.spin, "none") != 0 &&
            style.spin_speed != 0)
            return true;
    }
    return false;
}

static gboolean on_tick(GtkWidget *widget, GdkFrameClock *clock, void *user) {
    (void)widget;
    animation *self = user;
    gint64 now = gdk_frame_clock_get_frame_time(clock);
    double seconds = CLAMP((double)(now - self->advanced_until) / G_USEC_PER_SEC, 0, LONGEST_STEP_S);
    self->advanced_until = now;
    if (self->spins)
        stp_scene_advance(self->camera->model->scene, seconds);
    if (self->rotates)
        steering_turn(self->camera, AUTO_ROTATE_DEGREES_PER_SECOND * seconds);
    viewer_announce(self->camera->model, CHANGED_MOTION);
    return G_SOURCE_CONTINUE;
}

static void review(void *user) {
    animation *self = user;
    const viewer *model = self->camera->model;
    GtkWidget *widget = self->camera->view->widget;
    self->spins = any_layer_spins(model);
    self->rotates = model->auto_rotate && !flight_is_on(self->flying) && !tour_is_on(self->touring);
    bool wanted = (self->spins || self->rotates) && model->summary.has_content && !self->held;
    if (wanted && !self->tick) {
        self->advanced_until = g_get_monotonic_time();
        self->tick = gtk_widget_add_tick_callback(widget, on_tick, self, NULL);
    } else if (!wanted && self->tick) {
        gtk_widget_remove_tick_callback(widget, self->tick);
        self->tick = 0;
    }
}

animation *animation_attach(steering *camera, const flight *flying, const tour *touring) {
    animation *self = widget_state(camera->view->widget, sizeof *self);
    *self = (animation){.camera = camera, .flying = flying, .touring = touring};
    // Flying and a fly-through each set a hint as they begin and end.
    viewer_listen(camera->model, CHANGED_SCENE | CHANGED_STYLE | CHANGED_HINT, review, self);
    return self;
}

void animation_hold(animation *self, bool held) {
    self->held = held;
    review(self);
}
