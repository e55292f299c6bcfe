#include "cli/info.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LINE_WIDTH = 100, INDENT = 14, MOST_RECORDS_LISTED = 12 };

void print_row(const char *label, const char *format, ...) {
    printf("  %-*s", INDENT - 2, label);
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
}

// As many decimals as a step of that size has.
static int decimals_of(double step) {
    int decimals = 0;
    for (step = fabs(step); decimals < 9 && (step < 0.99 || fabs(step - round(step)) > 1e-4); decimals++)
        step *= 10;
    return decimals;
}

static void print_bounds(const file_report *report) {
    const stp_source_info *info = &report->info;
    for (int axis = 0; axis < 3 && info->points > 0; axis++) {
        int decimals = decimals_of(info->scale[axis]);
        if (fabs(info->min[axis]) < 1e15 && fabs(info->max[axis]) < 1e15)
            print_row((const char *[]){"X", "Y", "Z"}[axis], "%.*f to %.*f  (%.*f, in steps of %.*f)",
                      decimals, info->min[axis], decimals, info->max[axis], decimals,
                      info->max[axis] - info->min[axis], decimals, info->scale[axis]);
    }
    if (report->outside_header_bounds)
        print_row("Note", "points lie outside the bounds in the header");
}

static void print_system(const stp_crs_info *crs) {
    if (crs->code[0])
        print_row("CRS", "%s (%s)", crs->name, crs->code);
    else
        print_row("CRS", "%s", crs->name[0] ? crs->name : "none");
    const char *across = crs->horizontal_unit[0] ? crs->horizontal_unit : "unknown";
    if (!crs->vertical_unit[0] || strcmp(across, crs->vertical_unit) == 0)
        print_row("Units", "%s", across);
    else
        print_row("Units", "%s across, %s up", across, crs->vertical_unit);
    if (crs->note[0])
        print_row("Note", "%s", crs->note);
}

static void print_field_names(const file_report *report) {
    g_autoptr(GString) text = g_string_new(NULL);
    size_t line_start = 0;
    for (size_t i = 0; i < report->info.field_count; i++) {
        const char *name = stp_source_field(report->source, i).name;
        if (i > 0 && INDENT + text->len - line_start + strlen(name) + 2 > LINE_WIDTH) {
            g_string_append_printf(text, ",\n%*s", INDENT, "");
            line_start = text->len;
        } else if (i > 0) {
            g_string_append(text, ", ");
        }
        g_string_append(text, name);
    }
    print_row("Fields", "%s", text->str);
}

static void print_metadata(const file_report *report) {
    size_t count = report->info.metadata_count;
    for (size_t i = 0; i < MIN(count, MOST_RECORDS_LISTED); i++) {
        stp_metadata_info record = stp_source_metadata(report->source, i);
        char bytes[STP_COUNT_TEXT_SIZE];
        print_row(i == 0 ? "Metadata" : "", "%s %s %u, %s bytes%s%s", record.extended ? "EVLR" : "VLR",
                  record.owner, record.id, stp_format_count(bytes, record.bytes),
                  record.description[0] ? ": " : "", record.description);
    }
    if (count > MOST_RECORDS_LISTED)
        print_row("", "and %zu more, which --json lists", count - MOST_RECORDS_LISTED);
}

static void print_ranges(const file_report *report) {
    printf("\n  %-28s %-4s %18s %18s\n", "Field", "Type", "Lowest", "Highest");
    for (size_t i = 0; i < report->info.field_count; i++) {
        stp_field_info field = stp_source_field(report->source, i);
        const double *range = report->statistics->ranges[i];
        int digits = strcmp(field.type, "f32") == 0 ? 7 : 13;
        printf("  %s%*s %-4s ", field.name, (int)MAX(28 - g_utf8_strlen(field.name, -1), 0), "", field.type);
        if (isnan(range[0]))
            printf("%18s\n", "no values");
        else
            printf("%18.*g %18.*g\n", digits, range[0], digits, range[1]);
    }
}

static void print_counts(const char *title, const uint64_t *counts, unsigned size, uint64_t total) {
    printf("\n  %-33s %18s %8s\n", title, "Points", "Share");
    for (unsigned value = 0; value < size; value++) {
        const char *name = size == STP_CLASS_COUNT ? stp_class_name(value) : "";
        char points[STP_COUNT_TEXT_SIZE];
        if (counts[value] > 0)
            printf("  %3u %-29s %18s %7.2f%%\n", value, name, stp_format_count(points, counts[value]),
                   100.0 * (double)counts[value] / (double)total);
    }
}

void print_report_text(const file_report *report) {
    const stp_source_info *info = &report->info;
    char points[STP_COUNT_TEXT_SIZE];
    printf("%s: %s point%s\n", info->name, stp_format_count(points, info->points),
           info->points == 1 ? "" : "s");
    print_row("Format", "%s", info->format);
    if (info->software[0])
        print_row("Written by", "%s", info->software);
    print_bounds(report);
    print_system(&report->crs);
    if (!report->statistics || info->points == 0)
        print_field_names(report);
    print_metadata(report);
    if (!report->statistics || info->points == 0)
        return;
    print_ranges(report);
    print_counts("Class", report->statistics->class_points, STP_CLASS_COUNT, info->points);
    print_counts("Return", report->statistics->return_points, STP_RETURN_COUNT, info->points);
}
