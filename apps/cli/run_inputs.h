// What `stippel run` reads: points, or a volume as the input and a mesh as a reference.
#pragma once

#include "cli/run_arguments.h"

// Both return an exit status. Points go to `sources`, and the others into the step.
int open_run_input(stp_context *context, const run_arguments *given, stp_step *first, GPtrArray *sources,
                   const stp_progress *progress);
int open_run_reference(stp_context *context, char **paths, stp_step *step, GPtrArray *sources,
                       const stp_progress *progress);

void close_run_inputs(stp_step *steps, size_t count);
