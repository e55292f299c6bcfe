#include "window/tour.h"

#include "window/viewpoints.h"
#include "window/widgets.h"

#include <math.h>

static const double LEAD_IN_S = 0.6; // from the present view to the first viewpoint

struct tour {
    steering *camera;
    stp_camera from, stops[STP_MOST_VIEWPOINTS];
    size_t stop_count;
    guint tick;
    gint64 started;
};

static void stop(void *user) {
    tour *self = user;
    if (!self->tick)
        return;
    gtk_widget_remove_tick_callback(self->camera->view->widget, self->tick);
    self->tick = 0;
    steering_set_orthographic(self->camera, self->camera->model->camera.orthographic);
    viewer_set_hint(self->camera->model, NULL);
}

static gboolean on_tick(GtkWidget *widget, GdkFrameClock *clock, void *user) {
    (void)widget;
    tour *self = user;
    viewer *model = self->camera->model;
    double seconds = MAX((double)(gdk_frame_clock_get_frame_time(clock) - self->started) / G_USEC_PER_SEC, 0);
    double fraction = (seconds - LEAD_IN_S) / (SECONDS_PER_VIEWPOINT * (double)(self->stop_count - 1));
    model->camera =
        fraction < 0 ? stp_camera_blend(&self->from, self->stops, (1 - cos(G_PI * seconds / LEAD_IN_S)) / 2)
                     : stp_camera_along(self->stops, self->stop_count, fraction);
    viewer_announce(model, CHANGED_MOTION);
    if (fraction >= 1)
        stop(self);
    return G_SOURCE_CONTINUE;
}

// The key does nothing else, so the one that starts it also stops it.
static gboolean on_key_pressed(tour *self) {
    bool was_on = tour_is_on(self);
    stop(self);
    return was_on;
}

// Likewise a click on a control. In the view, a drag takes over.
static void on_pressed(GtkGesture *gesture, int clicks, double x, double y, tour *self) {
    (void)clicks, (void)x, (void)y;
    g_autoptr(GdkEvent) event = gtk_get_current_event();
    bool swallowed = tour_is_on(self) && gtk_get_event_widget(event) != self->camera->view->widget;
    gtk_gesture_set_state(gesture, swallowed ? GTK_EVENT_SEQUENCE_CLAIMED : GTK_EVENT_SEQUENCE_DENIED);
    stop(self);
}

tour *tour_attach(GtkWindow *toplevel, steering *camera) {
    GtkWidget *widget = GTK_WIDGET(toplevel);
    tour *self = widget_state(widget, sizeof *self);
    self->camera = camera;
    GtkEventController *keys = widget_keep(widget, gtk_event_controller_key_new(widget));
    GtkEventController *clicks = widget_keep(widget, gtk_gesture_multi_press_new(widget));
    gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
    gtk_event_controller_set_propagation_phase(clicks, GTK_PHASE_CAPTURE);
    gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(clicks), 0);
    g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key_pressed), self);
    g_signal_connect(clicks, "pressed", G_CALLBACK(on_pressed), self);
    viewer_listen(camera->model, CHANGED_CAMERA, stop, self);
    return self;
}

void tour_start(tour *self) {
    viewer *model = self->camera->model;
    if (self->tick || model->viewpoints->len < 2)
        return;
    steering_let_go(self->camera);
    self->from = model->camera;
    self->stop_count = model->viewpoints->len;
    for (size_t i = 0; i < self->stop_count; i++)
        self->stops[i] = viewpoint_at(model, i)->camera;
    self->started = g_get_monotonic_time();
    self->tick = gtk_widget_add_tick_callback(self->camera->view->widget, on_tick, self, NULL);
    viewer_set_hint(model, "Playing the fly-through; any key or click stops it");
}

bool tour_is_on(const tour *self) {
    return self->tick != 0;
}
