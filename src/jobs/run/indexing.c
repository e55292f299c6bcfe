#include "jobs/run/indexing.h"

#include "data/scan.h"
#include "jobs/region.h"

enum { POINTS_PER_SAMPLE = 256, CELL_SAMPLES = 128 };

typedef struct {
    cell_piece piece;
    uint32_t cell;
    box bounds;
} dealt_piece;

typedef struct {
    const dataset *data;
    indexed_file *file;
    metric_axis axes[3];
    region crop;
    arena *scratches; // one for each worker
    pthread_mutex_t lock;
    GArray *samples;
    GArray **dealt; // of dealt_piece, for each run
    atomic_size_t runs_done;
} indexing;

static void row_position(const indexing *job, const uint8_t *row, double out[3]) {
    int32_t stored[3];
    memcpy(stored, row, sizeof stored);
    for (int axis = 0; axis < 3; axis++)
        out[axis] = metres_of(&job->axes[axis], stored[axis]);
}

// The places of the points that the step sees. `values` has room for three numbers a point.
static size_t choose_points(const indexing *job, const point_run *run, double *values, uint8_t *passes,
                            uint16_t *places) {
    const schema *layout = &job->file->source->layout;
    filter_apply(&job->data->where, layout, run->columns, run->count, passes);
    for (size_t axis = 0; job->data->crop && axis < 3; axis++)
        field_values(&layout->fields[axis], run->columns, 0, run->count, values + axis * run->count);
    if (job->data->crop)
        region_apply(&job->crop, values, values + run->count, values + 2 * (size_t)run->count, run->count,
                     passes);
    size_t count = 0;
    for (uint32_t i = 0; i < run->count; i++) {
        places[count] = (uint16_t)i;
        count += passes[i];
    }
    return count;
}

static void fill_rows(const indexing *job, const point_run *run, const uint16_t *places, size_t count,
                      double *values, uint8_t *rows) {
    const dataset *data = job->data;
    const size_t bytes = data->row_bytes;
    const int32_t *x = run->columns[0], *y = run->columns[1], *z = run->columns[2];
    for (size_t i = 0; i < count; i++) {
        memcpy(rows + i * bytes, x + places[i], sizeof *x);
        memcpy(rows + i * bytes + sizeof *x, y + places[i], sizeof *y);
        memcpy(rows + i * bytes + 2 * sizeof *x, z + places[i], sizeof *z);
        memcpy(rows + i * bytes + ROW_PLACE, places + i, sizeof *places);
    }
    for (const row_field *each = data->fields; each < data->fields + data->field_count; each++) {
        const field *found = schema_find(&job->file->source->layout, each->name);
        if (found)
            field_values(found, run->columns, 0, run->count, values);
        for (size_t i = 0; i < count; i++)
            store_row_value(rows + i * bytes, each, found ? values[places[i]] : NAN);
    }
}

static bool take_run(void *user, const point_run *run, scan_task *task, stp_error *error) {
    indexing *job = user;
    arena *scratch = &job->scratches[scan_worker(task)];
    const size_t bytes = job->data->row_bytes;
    arena_reset(scratch);
    double *values = arena_take(scratch, 3 * sizeof *values * run->count);
    uint8_t *passes = arena_take(scratch, run->count), *rows = arena_take(scratch, bytes * run->count);
    uint16_t *places = arena_take(scratch, sizeof *places * run->count);
    if (!values || !passes || !rows || !places)
        return FAIL_MEMORY(error, job->file->source->name);
    const size_t count = choose_points(job, run, values, passes, places);
    fill_rows(job, run, places, count, values, rows);
    pthread_mutex_lock(&job->lock);
    for (size_t i = 0; i < count; i += POINTS_PER_SAMPLE) {
        row_position(job, rows + i * bytes, values);
        g_array_append_vals(job->samples, values, 1);
    }
    pthread_mutex_unlock(&job->lock);
    indexed_run *out = &job->file->runs[job->file->first_runs[run->part] + run->index];
    *out = (indexed_run){run->first_record, (uint32_t)count, {0}};
    spill_store *spills = &job->data->shop->spills;
    return spill_create(spills, count * bytes, &out->rows, error) &&
           spill_write(spills, &out->rows, 0, rows, count * bytes, error);
}

static bool read_rows(indexing *job) {
    const dataset *data = job->data;
    stp_source *source = job->file->source;
    column_set columns = {{7}};
    filter_add_columns(&data->where, &source->layout, &columns);
    for (size_t i = 0; i < data->field_count; i++)
        if (schema_find(&source->layout, data->fields[i].name))
            column_set_add(&columns, schema_find(&source->layout, data->fields[i].name)->column);
    stp_error error;
    region given = {0};
    const crs *system = source_crs(data->shop->first);
    const box bounds = source_likely_bounds(data->shop->first);
    progress_stage stage;
    const bool read =
        (!data->crop || (region_parse(&given, data->crop, system, &bounds, &error) &&
                         region_in_system(&job->crop, &given, system, source->name, &error))) &&
        source_scan(source,
                    &(scan_request){&columns, .receive = take_run, .user = job,
                                    .progress = progress_stage_begin(&stage, &data->shop->progress, 0, 0.9)},
                    &error);
    region_free(&given);
    return read || workshop_fail(data->shop, &error);
}

// Returns the pieces, with the rows that each is to get. `pieces_of` gets each row's.
static GArray *find_pieces(const indexing *job, uint32_t run, const uint8_t *rows, uint16_t *pieces_of) {
    const space_cuts *space = &job->file->space;
    GArray *pieces = g_array_new(FALSE, FALSE, sizeof(dealt_piece));
    g_autofree uint32_t *known = g_new0(uint32_t, space->cells->len);
    dealt_piece *last = NULL;
    box within = box_empty();
    for (size_t i = 0; i < job->file->runs[run].count; i++) {
        double at[3];
        row_position(job, rows + i * job->data->row_bytes, at);
        if (!last || !((at[0] >= within.min[0]) & (at[0] < within.max[0]) & (at[1] >= within.min[1]) &
                       (at[1] < within.max[1]) & (at[2] >= within.min[2]) & (at[2] < within.max[2]))) {
            const uint32_t cell = space_cell_of(space, at);
            if (!known[cell])
                known[cell] =
                    g_array_append_vals(pieces, &(dealt_piece){{run, 0, 0}, cell, box_empty()}, 1)->len;
            last = &g_array_index(pieces, dealt_piece, known[cell] - 1);
            within = g_array_index(space->cells, box, cell);
        }
        pieces_of[i] = (uint16_t)(last - &g_array_index(pieces, dealt_piece, 0));
        last->piece.count++;
        box_add(&last->bounds, at);
    }
    return pieces;
}

static bool deal_run(indexing *job, uint32_t index, arena *scratch, stp_error *error) {
    const indexed_run *run = &job->file->runs[index];
    const size_t bytes = job->data->row_bytes;
    spill_store *spills = &job->data->shop->spills;
    arena_reset(scratch);
    uint8_t *buffer = arena_take(scratch, run->rows.bytes), *sorted = arena_take(scratch, run->rows.bytes);
    uint16_t *pieces_of = arena_take(scratch, run->count * sizeof *pieces_of);
    if (!buffer || !sorted || !pieces_of)
        return FAIL_MEMORY(error, job->file->source->name);
    const uint8_t *rows = spill_read(spills, &run->rows, 0, run->rows.bytes, buffer, error);
    if (!rows)
        return false;
    job->dealt[index] = find_pieces(job, index, rows, pieces_of);
    dealt_piece *pieces = (dealt_piece *)(void *)job->dealt[index]->data;
    for (size_t i = 0, end = 0; i < job->dealt[index]->len; i++)
        pieces[i].piece.first = (uint32_t)(end += pieces[i].piece.count);
    // From the end, and a stretch of one piece's rows at a time.
    for (size_t end = run->count, first; end > 0; end = first) {
        for (first = end - 1; first > 0 && pieces_of[first - 1] == pieces_of[first];)
            first--;
        memcpy(sorted + (pieces[pieces_of[first]].piece.first -= (uint32_t)(end - first)) * bytes,
               rows + first * bytes, (end - first) * bytes);
    }
    return spill_write(spills, &run->rows, 0, sorted, run->rows.bytes, error);
}

static void deal_task(void *argument, size_t index, int worker) {
    indexing *job = argument;
    workshop *shop = job->data->shop;
    stp_error error;
    if (job->file->runs[index].count > 0 &&
        progress_report(&shop->progress, 0.9 + 0.1 * (double)job->runs_done++ / (double)job->file->run_count,
                        NULL) &&
        !deal_run(job, (uint32_t)index, &job->scratches[worker], &error))
        workshop_fail(shop, &error);
}

static void collect_cells(const indexing *job) {
    indexed_file *file = job->file;
    file->cells = g_new(indexed_cell, file_cell_count(file));
    for (size_t i = 0; i < file_cell_count(file); i++)
        file->cells[i] = (indexed_cell){box_empty(), 0, g_array_new(FALSE, FALSE, sizeof(cell_piece))};
    for (size_t run = 0; run < file->run_count; run++) {
        for (size_t i = 0; job->dealt[run] && i < job->dealt[run]->len; i++) {
            const dealt_piece *dealt = &g_array_index(job->dealt[run], dealt_piece, i);
            indexed_cell *cell = &file->cells[dealt->cell];
            box_join(&cell->bounds, &dealt->bounds);
            cell->count += dealt->piece.count;
            g_array_append_val(cell->pieces, dealt->piece);
        }
        g_clear_pointer(&job->dealt[run], g_array_unref);
    }
}

bool index_file(const dataset *data, indexed_file *file) {
    workshop *shop = data->shop;
    const int threads = pool_size(shop->context->workers);
    file->first_runs = number_runs(file->source);
    file->run_count = file->first_runs[file->source->part_count];
    file->runs = g_new0(indexed_run, file->run_count);
    indexing job = {data,
                    file,
                    .scratches = g_new0(arena, threads),
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .samples = g_array_new(FALSE, FALSE, sizeof(double[3])),
                    .dealt = g_new0(GArray *, file->run_count)};
    for (int axis = 0; axis < 3; axis++)
        job.axes[axis] = workshop_axis(shop, &file->source->layout, axis);
    workshop_stage(shop, "Reading");
    if (read_rows(&job)) {
        file->space =
            space_cuts_make((double(*)[3])(void *)job.samples->data, job.samples->len, CELL_SAMPLES, false);
        pool_run(shop->context->workers, file->run_count, deal_task, &job);
        collect_cells(&job);
    }
    for (int i = 0; i < threads; i++)
        arena_free(&job.scratches[i]);
    region_free(&job.crop);
    g_array_unref(job.samples);
    g_free(job.scratches);
    g_free(job.dealt);
    return !shop->failed;
}
