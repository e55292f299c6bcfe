#include "cli/run_tiles.h"

#include <dlfcn.h>

// A plug-in that has been built anew makes another job.
static void depend_on_steps(batch *tiles, const tiled_run *job) {
    Dl_info program = {0}, own = {0};
    dladdr(stp_algorithms()[0], &program);
    for (const stp_step *step = job->steps; step < job->steps + job->step_count; step++) {
        if (dladdr(step->algorithm, &own) && own.dli_fbase != program.dli_fbase)
            batch_depend_on_contents(tiles, own.dli_fname);
        if (step->reference_mesh)
            batch_depend_on(tiles, stp_mesh_describe(step->reference_mesh).name);
        for (size_t i = 0; i < step->reference_count; i++)
            batch_depend_on(tiles, stp_source_describe(step->references[i]).name);
    }
}

static bool write_tiles(const batch *tiles, stp_pipeline *pipeline, run_report *report, stp_error *error) {
    g_autofree bool *to_come = g_new0(bool, tiles->names->len);
    for (size_t turn = 0; turn < tiles->turns->len; turn++)
        to_come[batch_tile(tiles, turn)] = true;
    for (size_t turn = 0; turn < tiles->turns->len; turn++) {
        const size_t tile = batch_tile(tiles, turn);
        stp_convert_result result;
        progress_bar_show(&report->bar, (double)turn / tiles->turns->len);
        g_autofree char *path = batch_begin_tile(tiles, tile, error);
        if (!path || !stp_pipeline_write(pipeline, tile, 1, path, &result, error) ||
            !batch_finish_tile(tiles, tile, path, error))
            return false;
        if (result.note[0]) {
            progress_bar_clear(&report->bar);
            print_message("%s: %s", path, result.note);
        }
        to_come[tile] = false;
        stp_pipeline_keep_for(pipeline, to_come);
    }
    return true;
}

int run_tile_by_tile(batch *tiles, const tiled_run *job, run_report *report, stp_pipeline_options options) {
    depend_on_steps(tiles, job);
    const int status = batch_plan(tiles, (char **)report->given->files->pdata, job->sources,
                                  job->source_count, report->given->output, NULL);
    if (status != EXIT_SUCCESS)
        return status;
    // One bar over the tiles says more than several for each.
    options.tile_by_tile = true;
    options.progress = NULL;
    options.stage = NULL;
    report->bar.label = "Tiles";
    stp_error error;
    stp_pipeline *pipeline = tiles->turns->len == 0
                                 ? NULL
                                 : stp_pipeline_create(job->context, job->sources, job->source_count,
                                                       job->steps, job->step_count, &options, &error);
    const bool done = tiles->turns->len == 0 || (pipeline && write_tiles(tiles, pipeline, report, &error) &&
                                                 stp_pipeline_finish(pipeline, &error));
    stp_pipeline_destroy(pipeline);
    progress_bar_clear(&report->bar);
    if (!done)
        return print_error(&error);
    run_report_print(report);
    batch_report(tiles);
    return EXIT_SUCCESS;
}
