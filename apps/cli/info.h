// The two forms of `stippel info`.
#pragma once

#include "stippel/stippel.h"

#include <glib.h>
#include <jansson.h>

typedef struct {
    stp_source *source;
    stp_source_info info; // with statistics, its count and bounds are the data's own
    stp_crs_info crs;
    const stp_statistics *statistics; // or NULL
    bool outside_header_bounds;
    const char *damage; // or NULL
} file_report;

void print_report_text(const file_report *report);
void print_report_json(const file_report *report);

// These return the exit status.
int describe_mesh(stp_context *context, const char *path, bool json);
int describe_overlay(stp_context *context, const char *path, bool json);
int describe_volume(stp_context *context, const char *path, const stp_volume_options *options, bool json);

void print_extent(const double min[3], const double max[3], int axes);
void print_row(const char *label, const char *format, ...) G_GNUC_PRINTF(2, 3);
json_t *json_triple(const double values[3]);
