// The window: the view, one tool bar, one side panel and a status line, around one viewer.
#pragma once

#include "window/animation.h"
#include "window/runner.h"
#include "window/scene_saver.h"
#include "window/tour.h"

typedef struct {
    GtkWindow *toplevel;
    viewer *model;
    view *view;
    steering *camera;
    flight *flying;
    tour *touring;
    scene_saver *saver;
    runner *runs;
    GtkWidget *pages, *workspace, *side_panel;
    GtkWidget *shortcuts;         // made when first asked for
    GtkFileChooserNative *dialog; // the last one that was shown
} window;

// NULL if its threads cannot start.
window *window_create(GtkApplication *application, const settings *chosen, stp_context *context,
                      timings *times);
void window_present(window *self);

// Call it once the main loop has ended.
void window_destroy(window *self);
