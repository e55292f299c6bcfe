// What the commands print. Messages and progress bars go to standard error.
#pragma once

#include "stippel/stippel.h"

#include <glib.h>
#include <jansson.h>

void print_message(const char *format, ...) G_GNUC_PRINTF(1, 2);

// Prints the error and returns the exit status that goes with it.
int print_error(const stp_error *error);

// The same, pointing at the mistake if it is one in `filter`, which may be NULL.
int print_filter_error(const stp_error *error, const char *filter);

// On standard output, with that many significant digits. Takes the value.
void print_json_line(json_t *value, int digits);

// Says what is wrong with the call and where help is, and returns EXIT_USAGE.
int print_usage_error(const char *format, ...) G_GNUC_PRINTF(1, 2);

// The same as an error, for later. Always false.
bool refuse_usage(stp_error *error, const char *format, ...) G_GNUC_PRINTF(2, 3);

// An option's number, taken as text because GLib would read it by the user's locale. NULL is 0.
bool parse_positive(const char *option, const char *text, double *out);

// A bar that shows only on a terminal, and only once the work has taken a moment. With
// STIPPEL_PROGRESS=1 it is lines of "progress FRACTION LABEL" instead, terminal or not.
typedef struct {
    stp_progress progress;
    const char *label;
    gint64 next_time;
    bool shown;
    // The time left is estimated from where the fraction last fell.
    gint64 start_time;
    double start_fraction, fraction;
} progress_bar;

void progress_bar_start(progress_bar *bar, const char *label);
void progress_bar_show(progress_bar *bar, double fraction);
void progress_bar_clear(progress_bar *bar);

// The status that says more: a failure outweighs damage.
int worse_status(int a, int b);
