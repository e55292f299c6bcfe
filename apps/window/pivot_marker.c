#include "window/pivot_marker.h"

#include "window/widgets.h"

enum { SHOWN_MS = 1200, RADIUS = 9, ARM = 15 };
static const uint32_t RING_COLOR = 0xffffd400, OUTLINE_COLOR = 0xff000000;

struct pivot_marker {
    steering *camera;
    alarm_clock *hide;
    bool visible;
};

static gboolean on_draw(GtkWidget *widget, cairo_t *cr, pivot_marker *self) {
    (void)widget;
    const view *shown = self->camera->view;
    double at[3];
    view_part part = view_part_3d(shown);
    part.camera = view_shown(shown)->request.frame.camera;
    if (!self->visible || !view_part_project(&part, self->camera->pivot, at))
        return GDK_EVENT_PROPAGATE;
    cairo_new_path(cr);
    cairo_arc(cr, at[0], at[1], RADIUS, 0, 2 * G_PI);
    cairo_move_to(cr, at[0] - ARM, at[1]);
    cairo_line_to(cr, at[0] + ARM, at[1]);
    cairo_move_to(cr, at[0], at[1] - ARM);
    cairo_line_to(cr, at[0], at[1] + ARM);
    set_source_color(cr, OUTLINE_COLOR);
    cairo_set_line_width(cr, 4);
    cairo_stroke_preserve(cr);
    set_source_color(cr, RING_COLOR);
    cairo_set_line_width(cr, 2);
    cairo_stroke(cr);
    return GDK_EVENT_PROPAGATE;
}

static void hide(void *user) {
    pivot_marker *self = user;
    self->visible = false;
    gtk_widget_queue_draw(self->camera->view->widget);
}

pivot_marker *pivot_marker_attach(steering *camera) {
    GtkWidget *widget = camera->view->widget;
    pivot_marker *self = widget_state(widget, sizeof *self);
    self->camera = camera;
    self->hide = widget_alarm(widget, hide, self);
    g_signal_connect_after(widget, "draw", G_CALLBACK(on_draw), self);
    return self;
}

void pivot_marker_flash(pivot_marker *self) {
    if (!steering_uses_pivot(self->camera))
        return;
    if (!self->visible)
        gtk_widget_queue_draw(self->camera->view->widget);
    self->visible = true;
    alarm_set(self->hide, SHOWN_MS);
}
