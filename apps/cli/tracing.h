// What `render` adds for pictures that are drawn with rays: a time limit, and progress that can be stopped.
#pragma once

#include "cli/inputs.h"
#include "cli/terminal.h"

typedef struct {
    char *time_text;
    double seconds; // for each frame; 0 for no limit

    stp_progress progress;
    progress_bar *bar;
    int frame, frames;
    double last_fraction;
    bool built; // the present frame's progress has started anew, for the tracing itself
} tracing;

void tracing_add_options(GOptionContext *parser, tracing *self);
void tracing_free(tracing *self);

// Checks the options before any data is read, and says what is wrong. Returns an exit status.
int tracing_check(tracing *self, const settings *chosen, const char *demo, char *const *paths,
                  const char *output);

// For a picture without rays: says which of the options that were given are for rays.
void tracing_report_idle_options(const tracing *self, const settings *chosen);

// The progress of one frame, as a part of one bar. An interrupt cancels it. `frames` is 0 for a still.
const stp_progress *tracing_begin_frame(tracing *self, progress_bar *bar, int frame, int frames);

// What the user may not expect of a frame with rays, and where its depths count from.
void tracing_report_frame(const stp_style *style, const stp_frame_result *result,
                          const stp_scene_summary *summary);
void tracing_report_depths(stp_scene *scene, const stp_style *style, const stp_camera *camera,
                           const stp_picture *picture);
