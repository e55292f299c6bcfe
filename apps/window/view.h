// The widget that shows the scene. It asks for frames when the viewer changes, and only copies them to the
// screen. Positions are in the widget's own units, which on a HiDPI screen are larger than pixels.
#pragma once

#include "window/timings.h"
#include "window/viewer.h"

#include <gtk/gtk.h>

typedef struct {
    viewer *model;
    GtkWidget *widget;
    int width, height; // 0 until the widget is laid out
    timings *timings;

    render_thread *renderer;
    alarm_clock *rest;
    unsigned movement;
    bool moving, front_is_new;
    int64_t full_frame_asked; // the time of the latest request, until that is answered; 0 for a preview
    stp_layer_id newest_shown;
    double full_frame_ms;
} view;

// NULL if the render thread cannot start. Destroy it after its widget.
view *view_create(viewer *model, timings *times);
void view_destroy(view *self);

// The frame that the view stands for now.
frame_request view_frame(const view *self, stp_detail detail);

// The frame on the screen, for whatever is drawn over it.
const drawn_frame *view_shown(const view *self);

// Whether the frame on the screen is drawn with rays, and is more than a first look.
bool view_shows_samples(const view *self);

// Whether a frame is under way that may take seconds: a volume's sharp one, or the first with rays.
bool view_is_sharpening(const view *self);

// It interrupts such a frame, which then starts again.
void view_pick(view *self, double x, double y, int radius, pick_receiver *receive, void *user);

// This one waits for such a frame, and for a moment of tracing.
void view_pick_in_passing(view *self, double x, double y, int radius, pick_receiver *receive, void *user);
