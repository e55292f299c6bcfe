// How soon and how often frames reach the screen.
#pragma once

#include "window/render_thread.h"

#include <glib.h>

// Times are those of g_get_monotonic_time. Set `started` and leave the rest zero.
typedef struct {
    gint64 started, first_picture, complete;
    gint64 last_frame;
    unsigned last_movement;
    gint64 moving_time; // the sum of the intervals between frames of one movement
    unsigned moving_intervals;
    double recent_frame_ms; // 0 until the camera has moved steadily
    unsigned steady_intervals;
} timings;

void timings_count_frame(timings *self, const drawn_frame *shown, bool loading);

// One JSON object on standard output; what has not happened is null.
void timings_print(const timings *self);
