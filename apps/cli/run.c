// `stippel run`.
#include "cli/commands.h"
#include "cli/run_inputs.h"
#include "cli/run_report.h"
#include "cli/run_tiles.h"
#include "cli/sources.h"

#include <string.h>

typedef struct {
    run_arguments given;
    run_report report;
    stp_context *context;
    GPtrArray *sources; // the inputs, and then the references
    size_t input_count;
    stp_step *steps;
} run_job;

static int open_all(run_job *job) {
    const GArray *steps = job->given.steps;
    g_autofree size_t *firsts = g_new(size_t, steps->len);
    int status =
        open_run_input(job->context, &job->given, job->steps, job->sources, &job->report.bar.progress);
    job->input_count = job->sources->len;
    for (size_t i = 0; i < steps->len && status != EXIT_FAILED; i++) {
        const step_arguments *step = &g_array_index(steps, step_arguments, i);
        firsts[i] = job->sources->len;
        if (step->references)
            status = worse_status(status, open_run_reference(job->context, step->references, &job->steps[i],
                                                             job->sources, &job->report.bar.progress));
        job->steps[i].reference_count = job->sources->len - firsts[i];
    }
    for (size_t i = 0; i < steps->len && status != EXIT_FAILED; i++)
        job->steps[i].references = (stp_source **)job->sources->pdata + firsts[i];
    return status;
}

static int run_steps(run_job *job, const stp_pipeline_options *options) {
    stp_source **sources = (stp_source **)job->sources->pdata;
    stp_convert_result result = {0};
    stp_error error;
    stp_pipeline *pipeline = stp_pipeline_create(job->context, sources, job->input_count, job->steps,
                                                 job->given.steps->len, options, &error);
    const bool done = pipeline &&
                      stp_pipeline_write(pipeline, 0, job->input_count, job->given.output, &result, &error) &&
                      stp_pipeline_finish(pipeline, &error);
    stp_pipeline_destroy(pipeline);
    progress_bar_clear(&job->report.bar);
    if (!done)
        return print_error(&error);
    run_report_print(&job->report);
    if (result.note[0])
        print_message("%s", result.note);
    return report_damage(sources, job->sources->len);
}

static int run_tiles(run_job *job, const stp_pipeline_options *options) {
    stp_source **sources = (stp_source **)job->sources->pdata;
    if (job->steps->volume)
        return print_usage_error("a volume has no tiles, so -o must name a file");
    const tiled_run tiled = {job->context, sources, job->input_count, job->steps, job->given.steps->len};
    const int status = run_tile_by_tile(&job->given.tiles, &tiled, &job->report, *options);
    return status == EXIT_SUCCESS ? report_damage(sources, job->sources->len) : status;
}

static int run(run_job *job) {
    const bool tiled = names_folder(job->given.output);
    if (!tiled && batch_check_unused(&job->given.tiles) != EXIT_SUCCESS)
        return EXIT_USAGE;
    stp_error error;
    if ((job->given.output && !tiled && !stp_check_writable(job->given.output, &error)) ||
        !(job->context = settings_context(&job->given.chosen, (char **)job->given.files->pdata, &error)))
        return print_error(&error);
    const stp_pipeline_options options = run_report_start(&job->report, &job->given);
    job->sources = g_ptr_array_new_with_free_func((GDestroyNotify)stp_source_close);
    job->steps = g_new0(stp_step, job->given.steps->len);
    const size_t step_count = job->given.steps->len;
    for (size_t i = 0; i < step_count; i++)
        job->steps[i] = step_from_arguments(&g_array_index(job->given.steps, step_arguments, i));
    // A product is always one file.
    const bool names_file = !tiled || job->steps[step_count - 1].algorithm->effects & STP_MAKES_PRODUCT;
    int status = stp_steps_check(job->steps, step_count, names_file ? job->given.output : NULL, &error)
                     ? open_all(job)
                     : print_error(&error);
    if (status == EXIT_SUCCESS || status == EXIT_DAMAGED)
        status = worse_status(status, (tiled ? run_tiles : run_steps)(job, &options));
    run_report_free(&job->report);
    g_ptr_array_unref(job->sources);
    close_run_inputs(job->steps, step_count);
    g_free(job->steps);
    stp_context_destroy(job->context);
    return status;
}

int command_run(char ***arguments) {
    const char *first = (*arguments)[1];
    if (!first || strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0)
        return list_algorithms();
    run_job job = {0};
    int status = run_arguments_parse(&job.given, *arguments + 1);
    if (status == EXIT_SUCCESS)
        status = run(&job);
    run_arguments_free(&job.given);
    return status;
}
