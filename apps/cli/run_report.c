#include "cli/run_report.h"

#include <stdio.h>

enum { DIGITS = 15 };

static void on_stage(void *user, const char *name) {
    run_report *report = user;
    progress_bar_clear(&report->bar);
    report->bar.label = name;
}

static void on_note(void *user, const char *text) {
    progress_bar_clear(&((run_report *)user)->bar);
    print_message("%s", text);
}

static json_t *json_of(double value) {
    return !isfinite(value)                              ? json_null()
           : value == floor(value) && fabs(value) < 1e15 ? json_integer((json_int_t)value)
                                                         : json_real(value);
}

// In a chain, each name starts with its algorithm's, and with its step's number if that comes again.
static char *name_in_chain(const GArray *steps, size_t step, const char *name) {
    const stp_algorithm *own = g_array_index(steps, step_arguments, step).algorithm;
    for (size_t i = 0; i < step; i++)
        if (g_array_index(steps, step_arguments, i).algorithm == own)
            return g_strdup_printf("%s%zu.%s", own->name, step + 1, name);
    return steps->len > 1 ? g_strconcat(own->name, ".", name, NULL) : g_strdup(name);
}

static void on_report(void *user, size_t step, const char *name, const double *values, size_t count) {
    run_report *report = user;
    g_autofree char *key = name_in_chain(report->given->steps, step, name);
    json_t *value = count == 1 ? json_of(values[0]) : json_array();
    for (size_t i = 0; count != 1 && i < count; i++)
        json_array_append_new(value, json_of(values[i]));
    json_object_set_new(report->numbers, key, value);
}

stp_pipeline_options run_report_start(run_report *report, const run_arguments *given) {
    *report = (run_report){given, .numbers = json_object()};
    progress_bar_start(&report->bar, "Reading");
    return (stp_pipeline_options){false, &report->bar.progress, on_stage, on_report, on_note, report};
}

void run_report_print(run_report *report) {
    progress_bar_clear(&report->bar);
    if (report->given->json) {
        print_json_line(json_incref(report->numbers), DIGITS);
        return;
    }
    const char *name;
    json_t *value;
    json_object_foreach(report->numbers, name, value) {
        printf("%s: ", name);
        json_dumpf(value, stdout, JSON_ENCODE_ANY | JSON_REAL_PRECISION(json_is_array(value) ? DIGITS : 6));
        putchar('\n');
    }
}

void run_report_free(run_report *report) {
    progress_bar_clear(&report->bar);
    json_decref(report->numbers);
}
