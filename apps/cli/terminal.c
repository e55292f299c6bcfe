#include "cli/terminal.h"

#include "common/settings.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 30, FIRST_DELAY_US = 300000, REDRAW_US = 100000, LEAST_MEASURED_US = 1000000 };

static void print_line(const char *format, va_list arguments) {
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    fflush(stdout);
    fprintf(stderr, "stippel: %s\n", text);
}

void print_message(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}

int print_filter_error(const stp_error *error, const char *filter) {
    g_autofree char *explanation = settings_explain(error, filter);
    print_message("%s", explanation);
    return error->code == STP_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_FAILED;
}

int print_error(const stp_error *error) {
    return print_filter_error(error, NULL);
}

void print_json_line(json_t *value, int digits) {
    json_dumpf(value, stdout, JSON_REAL_PRECISION(digits));
    putchar('\n');
    json_decref(value);
}

int print_usage_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
    fprintf(stderr, "Try \"%s --help\".\n", g_get_prgname());
    return EXIT_USAGE;
}

bool parse_positive(const char *option, const char *text, double *out) {
    char *end = NULL;
    *out = text ? g_ascii_strtod(text, &end) : 0;
    if (!text || (end != text && !*end && *out > 0 && isfinite(*out)))
        return true;
    print_usage_error("%s takes a number above 0, not \"%s\"", option, text);
    return false;
}

bool refuse_usage(stp_error *error, const char *format, ...) {
    *error = (stp_error){.code = STP_ERROR_ARGUMENT};
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

// "" until there is enough to go by.
static char *time_left(const progress_bar *bar, gint64 now) {
    double gained = bar->fraction - bar->start_fraction;
    if (now - bar->start_time < LEAST_MEASURED_US || gained <= 0 || bar->fraction >= 1)
        return g_strdup("");
    double estimate = (double)(now - bar->start_time) / 1e6 * (1 - bar->fraction) / gained;
    int seconds = (int)fmin(ceil(estimate), G_MAXINT);
    return seconds < 60     ? g_strdup_printf(", %d s left", seconds)
           : seconds < 3600 ? g_strdup_printf(", %d min %02d s left", seconds / 60, seconds % 60)
                            : g_strdup_printf(", %d h %02d min left", seconds / 3600, seconds / 60 % 60);
}

static bool draw_bar(void *user, double fraction) {
    progress_bar *bar = user;
    const gint64 now = g_get_monotonic_time();
    if (fraction < bar->fraction) {
        bar->start_time = now;
        bar->start_fraction = fraction;
    }
    bar->fraction = fraction;
    if (now < bar->next_time)
        return true;
    bar->next_time = now + REDRAW_US;
    bar->shown = true;
    char cells[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        cells[i] = i < fraction * BAR_WIDTH ? '#' : '-';
    g_autofree char *left = time_left(bar, now);
    fprintf(stderr, "\r%s [%s] %3.0f%%%s\033[K", bar->label, cells, 100 * fraction, left);
    return true;
}

// For a program that shows the progress itself. The rate holds for all bars together.
static bool print_progress_line(void *user, double fraction) {
    static _Atomic gint64 next_time;
    const gint64 now = g_get_monotonic_time();
    if (now >= next_time) {
        next_time = now + REDRAW_US;
        fprintf(stderr, "progress %.4f %s\n", fraction, ((const progress_bar *)user)->label);
    }
    return true;
}

void progress_bar_start(progress_bar *bar, const char *label) {
    const gint64 now = g_get_monotonic_time();
    const bool as_lines = g_strcmp0(g_getenv("STIPPEL_PROGRESS"), "1") == 0;
    *bar = (progress_bar){.progress = {as_lines                ? print_progress_line
                                       : isatty(STDERR_FILENO) ? draw_bar
                                                               : NULL,
                                       bar},
                          .label = label,
                          .next_time = now + FIRST_DELAY_US,
                          .start_time = now};
}

void progress_bar_show(progress_bar *bar, double fraction) {
    if (bar->progress.report)
        bar->progress.report(bar, fraction);
}

void progress_bar_clear(progress_bar *bar) {
    if (bar->shown)
        fputs("\r\033[K", stderr);
    bar->shown = false;
}

int worse_status(int a, int b) {
    return a == EXIT_SUCCESS || (a == EXIT_DAMAGED && b != EXIT_SUCCESS) ? b : a;
}
