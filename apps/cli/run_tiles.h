// `stippel run` into a folder: each tile with its neighbours around it.
#pragma once

#include "cli/batch.h"
#include "cli/run_report.h"

typedef struct {
    stp_context *context;
    stp_source *const *sources;
    size_t source_count;
    const stp_step *steps;
    size_t step_count;
} tiled_run;

// Returns an exit status.
int run_tile_by_tile(batch *tiles, const tiled_run *job, run_report *report, stp_pipeline_options options);
