// What a run tells: a bar for each stage, notes, and the numbers that the algorithms report.
#pragma once

#include "cli/run_arguments.h"
#include "cli/terminal.h"

typedef struct {
    const run_arguments *given;
    progress_bar bar;
    json_t *numbers;
} run_report;

// It must stay where it is.
stp_pipeline_options run_report_start(run_report *report, const run_arguments *given);
void run_report_print(run_report *report);
void run_report_free(run_report *report);
