#include "window/flight.h"

#include "window/widgets.h"

#include <math.h>

// Turning follows the field of view, so that the picture moves about as fast as the hand.
static const double FIELDS_OF_VIEW_PER_UNIT = 1.0 / 400;

typedef struct {
    double x, y;
} screen_position;

struct flight {
    steering *camera;
    GdkSeat *seat; // while the mouse is captured
    screen_position start, centre, last;
    bool warping;
};

static double separation(screen_position a, screen_position b) {
    return hypot(a.x - b.x, a.y - b.y);
}

static void warp(flight *self, screen_position to) {
    gdk_device_warp(gdk_seat_get_pointer(self->seat), gtk_widget_get_screen(self->camera->view->widget),
                    (int)to.x, (int)to.y);
}

static void on_motion(flight *self) {
    g_autoptr(GdkEvent) event = gtk_get_current_event();
    screen_position now;
    if (!self->seat || !event || !gdk_event_get_root_coords(event, &now.x, &now.y))
        return;
    // Events from before a warp may still be on their way; the first one after it shows by its jump.
    if (self->warping && separation(now, self->centre) < separation(now, self->last)) {
        self->warping = false;
        self->last = self->centre;
    }
    double degrees = self->camera->model->camera.fov_degrees * FIELDS_OF_VIEW_PER_UNIT;
    if (separation(now, self->last) > 0)
        steering_look(self->camera, (now.x - self->last.x) * degrees, (now.y - self->last.y) * degrees);
    self->last = now;
    const view *shown = self->camera->view;
    if (!self->warping && separation(now, self->centre) > MIN(shown->width, shown->height) / 4.0) {
        self->warping = true;
        warp(self, self->centre);
    }
}

static void capture(flight *self) {
    const view *shown = self->camera->view;
    GdkWindow *window = gtk_widget_get_window(shown->widget);
    GdkDisplay *display = gtk_widget_get_display(shown->widget);
    GdkSeat *seat = gdk_display_get_default_seat(display);
    g_autoptr(GdkCursor) blank = gdk_cursor_new_for_display(display, GDK_BLANK_CURSOR);
    if (gdk_seat_grab(seat, window, GDK_SEAT_CAPABILITY_POINTER, FALSE, blank, NULL, NULL, NULL) !=
        GDK_GRAB_SUCCESS) {
        viewer_set_news(shown->model, "The mouse cannot be captured while another program holds it");
        return;
    }
    self->seat = seat;
    int x = 0, y = 0;
    gdk_window_get_root_coords(window, shown->width / 2, shown->height / 2, &x, &y);
    self->centre = (screen_position){x, y};
    gdk_device_get_position_double(gdk_seat_get_pointer(seat), NULL, &self->start.x, &self->start.y);
    self->last = self->start;
    self->warping = separation(self->start, self->centre) > 0;
    warp(self, self->centre);
    gtk_widget_grab_focus(shown->widget);
    if (shown->model->camera.orthographic)
        steering_set_orthographic(self->camera, false);
    viewer_set_hint(shown->model, "Flying: W A S D move, the wheel sets the pace, Tab or Esc ends");
}

static void release(flight *self) {
    if (!self->seat)
        return;
    warp(self, self->start);
    gdk_seat_ungrab(g_steal_pointer(&self->seat));
    viewer_set_hint(self->camera->model, NULL);
}

static gboolean on_grab_broken(GtkWidget *widget, const GdkEventGrabBroken *event, flight *self) {
    if (event->grab_window != gtk_widget_get_window(widget))
        release(self);
    return GDK_EVENT_PROPAGATE;
}

static void on_focus_changed(flight *self) {
    if (!gtk_widget_has_focus(self->camera->view->widget))
        release(self);
}

flight *flight_attach(steering *camera) {
    GtkWidget *widget = camera->view->widget;
    flight *self = widget_state(widget, sizeof *self);
    self->camera = camera;
    g_signal_connect_swapped(widget_keep(widget, gtk_event_controller_motion_new(widget)), "motion",
                             G_CALLBACK(on_motion), self);
    g_signal_connect(widget, "grab-broken-event", G_CALLBACK(on_grab_broken), self);
    g_signal_connect_swapped(widget, "notify::has-focus", G_CALLBACK(on_focus_changed), self);
    g_signal_connect_swapped(widget, "unmap", G_CALLBACK(release), self);
    return self;
}

bool flight_is_on(const flight *self) {
    return self->seat != NULL;
}

void flight_set(flight *self, bool on) {
    if (!on)
        release(self);
    else if (!self->seat && gtk_widget_get_mapped(self->camera->view->widget))
        capture(self);
}
