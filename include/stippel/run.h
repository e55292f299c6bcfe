// Running algorithms on points: one after another, with no files in between.
#pragma once

#include "stippel/algorithm.h"
#include "stippel/convert.h"
#include "stippel/mesh.h"
#include "stippel/volume.h"

// Those that are built in. The list ends with NULL.
const stp_algorithm *const *stp_algorithms(void);

// Whether the parameter takes that text. `value` may be NULL.
bool stp_parameter_read(const stp_parameter *parameter, const char *text, double *value, stp_error *error);

typedef struct {
    const stp_algorithm *algorithm;
    const char *texts[STP_MOST_PARAMETERS]; // in the order of its parameters; NULL for the usual one
    // The algorithm sees only the points that pass these, as in stp_convert_options. The others stay as they
    // are.
    const char *where, *crop;
    stp_source *const *references;
    size_t reference_count;
    const char *reference_where;    // without references, it picks from the step's own input
    const stp_mesh *reference_mesh; // in place of references; in the coordinates and units of the input
    const stp_volume *volume;       // the input of the only step, in a pipeline with no sources
} stp_step;

// Whether the name suits what the last of these steps leaves, and only that one makes a product.
bool stp_steps_check(const stp_step *steps, size_t count, const char *output, stp_error *error);

// The functions may be NULL. They are called from any thread, one at a time.
typedef struct {
    // Each file is read only when it or a neighbour is written, and is let go afterwards. That relies on the
    // bounds in their headers, and fails on a file whose bounds are wrong.
    bool tile_by_tile;
    const stp_progress *progress; // it starts from 0 again with each stage
    void (*stage)(void *user, const char *name);
    void (*report)(void *user, size_t step, const char *name, const double *values, size_t count);
    void (*note)(void *user, const char *text);
    void *user;
} stp_pipeline_options;

typedef struct stp_pipeline stp_pipeline;

// Checks the steps, and runs the passes that need all the data. The sources and the steps must outlive it.
stp_pipeline *stp_pipeline_create(stp_context *context, stp_source *const *sources, size_t count,
                                  const stp_step *steps, size_t step_count,
                                  const stp_pipeline_options *options, stp_error *error);
void stp_pipeline_destroy(stp_pipeline *pipeline);

// Runs the rest on `count` of the sources from `first` on, and writes those as one file, as stp_convert does.
// With no `output`, there are only the reports. `result` may be NULL. A product is written in place of
// the points, and needs all the sources at once.
bool stp_pipeline_write(stp_pipeline *pipeline, size_t first, size_t count, const char *output,
                        stp_convert_result *result, stp_error *error);

// Lets go of what the sources that are still `to_come` will not need. That has one entry for each source.
void stp_pipeline_keep_for(stp_pipeline *pipeline, const bool *to_come);

// Has each algorithm report on what has been written.
bool stp_pipeline_finish(stp_pipeline *pipeline, stp_error *error);
