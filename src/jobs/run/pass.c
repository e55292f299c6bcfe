#include "jobs/run/pass.h"

#include "jobs/run/host.h"

typedef struct {
    tile_work work;
    arena scratch;
} mapper;

typedef struct {
    step *owner;
    const indexed_file *file;
    step_file *out;
    bool has_results; // from an earlier pass
    mapper *mappers;
    size_t
        lanes; // the cells are taken from so many stretches in turn, so that threads seldom wait for the same
    atomic_size_t cells_done;
} pass;

static bool lay_out_tile(const pass *job, stp_tile *tile, arena *scratch) {
    const result_layout *layout = &job->owner->layout;
    const size_t count = tile->points.count;
    for (const row_field *each = layout->fields; each < layout->fields + layout->field_count; each++) {
        const double *read = tile->points.fields[each->slot];
        double *written = tile->points.fields[each->slot] = arena_take(scratch, count * sizeof *written);
        if (!written)
            return false;
        for (size_t i = 0; i < count; i++)
            written[i] = read ? read[i] : NAN;
    }
    if (layout->drops && (tile->drop = arena_take(scratch, count)))
        memset(tile->drop, 0, count);
    return !layout->drops || tile->drop;
}

static bool map_cell(const pass *job, uint32_t index, const stp_points *points, mapper *own) {
    step *self = job->owner;
    const indexed_cell *cell = &job->file->cells[index];
    const result_layout *layout = &self->layout;
    stp_tile *tile = &own->work.tile;
    *tile =
        (stp_tile){&self->run, *points, NULL, job->out->partials + index * partial_stride(self->algorithm)};
    arena_reset(&own->scratch);
    uint8_t *buffer = arena_take(&own->scratch, MIN(cell->count, MAX_RUN_POINTS) * layout->bytes);
    if (!buffer || !lay_out_tile(job, tile, &own->scratch))
        return workshop_fail_with(self->shop, STP_ERROR_MEMORY, "%s: not enough memory",
                                  job->file->source->name);
    tile_work_rest(&own->work, box_longest_side(&cell->bounds));
    return (!job->has_results || results_load(&job->out->results, self->shop, layout, cell, tile, buffer)) &&
           host_check(self, !self->algorithm->map || self->algorithm->map(tile)) &&
           (!layout_has_results(layout) ||
            results_store(&job->out->results, self->shop, layout, job->file, cell, tile, buffer));
}

static void map_task(void *argument, size_t task, int worker) {
    pass *job = argument;
    workshop *shop = job->owner->shop;
    const size_t count = file_cell_count(job->file),
                 index = task % job->lanes * ((count + job->lanes - 1) / job->lanes) + task / job->lanes;
    if (index >= count || job->file->cells[index].count == 0 ||
        !progress_report(&shop->progress, (double)job->cells_done++ / (double)count, NULL))
        return;
    memo_entry *hold;
    const stp_points *points = cell_points(&job->owner->inputs[STP_INPUT], job->file, (uint32_t)index, &hold);
    if (points)
        map_cell(job, (uint32_t)index, points, &job->mappers[worker]);
    tile_work_rest(&job->mappers[worker].work, 0);
    memo_release(&shop->made, hold);
}

double pass_margin(const step *self, const box *bounds) {
    return fmax(self->run.margin,
                fmin(bounds->max[0] - bounds->min[0], bounds->max[1] - bounds->min[1]) / 50);
}

// What is read later, from within a query, is read by that thread alone.
static bool read_around(step *self, size_t index) {
    const box *bounds = &self->inputs[STP_INPUT].files[index].bounds,
              near = box_grown(bounds, pass_margin(self, bounds));
    return dataset_need(&self->inputs[STP_INPUT], index) &&
           dataset_need_around(&self->inputs[STP_REFERENCE], &near) &&
           dataset_need_around(&self->inputs[STP_INPUT], &near);
}

bool pass_over_file(step *self, size_t index) {
    workshop *shop = self->shop;
    step_file *out = &self->files[index];
    const size_t threads = (size_t)pool_size(shop->context->workers);
    pass job = {self, &self->inputs[STP_INPUT].files[index], out, out->results.runs != NULL,
                .lanes = threads};
    if (!read_around(self, index) || (layout_has_results(&self->layout) && !job.has_results &&
                                      !results_create(&out->results, shop, &self->layout, job.file)))
        return false;
    const size_t count = file_cell_count(job.file);
    g_free(out->partials);
    out->partials = g_try_malloc0(count * partial_stride(self->algorithm) + 1);
    out->partial_count = job.file->cells[0].count > 0 ? count : 0;
    if (!out->partials)
        return workshop_fail_with(shop, STP_ERROR_MEMORY, "%s: not enough memory", self->algorithm->name);
    job.mappers = g_new0(mapper, threads);
    for (size_t i = 0; i < threads; i++)
        tile_work_init(&job.mappers[i].work, self, INT_MAX);
    workshop_stage(shop, self->algorithm->name);
    pool_run(shop->context->workers, (count + threads - 1) / threads * threads, map_task, &job);
    for (size_t i = 0; i < threads; i++) {
        tile_work_free(&job.mappers[i].work);
        arena_free(&job.mappers[i].scratch);
    }
    g_free(job.mappers);
    return !shop->failed;
}

typedef struct {
    step *owner;
    stp_task *task;
    void *user;
    size_t count;
    atomic_size_t done;
} task_pass;

static void run_task(void *argument, size_t index, int worker) {
    (void)worker;
    task_pass *job = argument;
    if (!progress_report(&job->owner->shop->progress, (double)job->done++ / (double)job->count, NULL))
        return;
    tile_work work;
    tile_work_init(&work, job->owner, INT_MAX);
    tile_work_rest(&work, 4 * job->owner->run.margin);
    work.task = index;
    host_check(job->owner, job->task(&work.tile, index, job->user));
    tile_work_free(&work);
}

bool pass_over_tasks(const stp_run *run, size_t count, stp_task *task, void *user) {
    task_pass job = {(step *)run, task, user, count, 0};
    workshop *shop = job.owner->shop;
    workshop_stage(shop, job.owner->algorithm->name);
    pool_run(shop->context->workers, count, run_task, &job);
    return !shop->failed;
}
