#include "window/timings.h"

#include <stdio.h>

static const double WEIGHT_OF_NEWEST = 0.15;
enum { STEADY_INPUT_US = 25000 };

// A plain mean at first, so that the first interval does not linger.
static void count_steady_interval(timings *self, double milliseconds) {
    self->steady_intervals++;
    double weight = MAX(WEIGHT_OF_NEWEST, 1.0 / self->steady_intervals);
    self->recent_frame_ms += (milliseconds - self->recent_frame_ms) * weight;
}

void timings_count_frame(timings *self, const drawn_frame *shown, bool loading) {
    gint64 now = g_get_monotonic_time();
    if (!self->first_picture && (shown->result.points_drawn > 0 || shown->request.has_geometry))
        self->first_picture = now;
    if (!self->complete && self->first_picture && shown->result.complete && !loading)
        self->complete = now;
    if (shown->request.movement && shown->request.movement == self->last_movement) {
        self->moving_time += now - self->last_frame;
        self->moving_intervals++;
        // The pause between two notches of the wheel says nothing about how fast frames come.
        if (shown->request.time - self->last_frame < STEADY_INPUT_US)
            count_steady_interval(self, (double)(now - self->last_frame) / 1000);
    }
    self->last_frame = now;
    self->last_movement = shown->request.movement;
}

static void print_number(const char *key, bool known, double value) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    printf("\"%s\": %s, ", key, known ? g_ascii_formatd(text, sizeof text, "%.3f", value) : "null");
}

void timings_print(const timings *self) {
    printf("{");
    print_number("first_picture_s", self->first_picture, (double)(self->first_picture - self->started) / 1e6);
    print_number("complete_s", self->complete, (double)(self->complete - self->started) / 1e6);
    print_number("frame_ms", self->moving_intervals,
                 (double)self->moving_time / 1000 / MAX(self->moving_intervals, 1));
    printf("\"frames\": %u}\n", self->moving_intervals);
}
