// The two forms of `stippel info`.
#pragma once

#include "stippel/stippel.h"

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
