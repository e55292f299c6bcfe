#include "scene/sorted_copy.h"

#include "base/endian.h"
#include "base/scratch.h"
#include "base/select.h"
#include "data/octree.h"
#include "scene/cache.h"

enum { FEWEST_POINTS = 4000000, PROBES = 24 };

// Points at random in a square are 0.45 of its diagonal apart, measured as below. Scans stay near 0.
static const double SCATTERED = 0.25;

bool needs_sorted_copy(stp_source *source) {
    if (source->points < FEWEST_POINTS || source->part_count < 2 * (size_t)PROBES || source->has_hierarchy ||
        !source->methods->peek)
        return false;
    size_t parts[2 * PROBES];
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        parts[i] = i / 2 * (source->part_count - 2) / (PROBES - 1) + i % 2;
    size_t record_bytes = source->layout.record_bytes;
    g_autofree uint8_t *records = g_malloc_n(G_N_ELEMENTS(parts), record_bytes);
    if (!source->methods->peek(source, parts, G_N_ELEMENTS(parts), records, NULL))
        return false;
    double steps[PROBES] = {0}, diagonal = 0;
    for (size_t axis = 0; axis < 2; axis++) {
        double values[2 * PROBES];
        for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
            values[i] = load_i32(records + i * record_bytes + 4 * axis) * source->layout.fields[axis].scale;
        for (size_t i = 0; i < PROBES; i++)
            steps[i] = hypot(steps[i], values[2 * i + 1] - values[2 * i]);
        diagonal = hypot(diagonal, quantile(values, G_N_ELEMENTS(values), 0.9) -
                                       quantile(values, G_N_ELEMENTS(values), 0.1));
    }
    return diagonal > 0 && quantile(steps, PROBES, 0.5) > SCATTERED * diagonal;
}

void sorted_copy_layout(schema *out, const schema *original) {
    schema_copy(out, original);
    schema_add(out, "record", TYPE_U64);
    out->field_count--; // it is no field of the file's
}

typedef struct {
    const stp_source *source;
    const octree *tree;
    schema layout;
    store_writer writer;
    GArray **entries; // of store_entry, for each bucket
    pthread_mutex_t lock;
} copying;

// For one bucket.
typedef struct {
    const sorted_points *points;
    GArray *entries;
    point_tally tally;
    uint8_t *records;
    void **columns;
    arena building;
} bucket_work;

static bool store_block(copying *job, bucket_work *work, const keyed *items, size_t count, stp_error *error) {
    point_sort_gather(&job->tree->sort, work->points, items, count, work->records);
    schema_split(&job->source->layout, work->records, count, work->columns);
    uint64_t *numbers = work->columns[job->layout.column_count - 1];
    for (size_t i = 0; i < count; i++)
        numbers[i] = work->points->records[items[i].index];
    point_run run = {.count = (uint32_t)count, .columns = work->columns};
    tally_run(&work->tally, &job->layout, &run);
    integer_box bounds = run_bounds(&run);
    block *built = block_build(&job->layout, &run, NULL, run.count, &work->building);
    store_entry entry;
    bool stored = built ? store_add(&job->writer, built, run.count, &bounds, &work->building, &entry, error)
                        : FAIL_MEMORY(error, job->source->name);
    if (stored)
        g_array_append_val(work->entries, entry);
    block_release(built);
    return stored;
}

static bool store_cell(copying *job, bucket_work *work, const keyed *items, size_t count, int depth,
                       stp_error *error) {
    if (count <= MAX_RUN_POINTS)
        return count == 0 || store_block(job, work, items, count, error);
    for (size_t taken; count > 0; items += taken, count -= taken) {
        taken =
            depth < OCTREE_DEPTH ? items_in_first_cell(items, count, depth + 1) : MIN(count, MAX_RUN_POINTS);
        if (!store_cell(job, work, items, taken, depth + 1, error))
            return false;
    }
    return true;
}

static bool store_bucket(void *user, size_t bucket, sorted_points *points, arena *scratch, stp_error *error) {
    copying *job = user;
    bucket_work work = {.points = points,
                        .entries = job->entries[bucket] = g_array_new(FALSE, FALSE, sizeof(store_entry)),
                        .records = arena_take(scratch, (size_t)MAX_RUN_POINTS * job->layout.record_bytes),
                        .columns = take_columns(&job->layout, NULL, MAX_RUN_POINTS, scratch)};
    if (!work.records || !work.columns)
        return FAIL_MEMORY(error, job->source->name);
    bool stored = store_cell(job, &work, points->items, points->count,
                             g_array_index(job->tree->buckets, octree_cell, bucket).depth, error);
    arena_free(&work.building);
    pthread_mutex_lock(&job->lock);
    tally_add(&job->writer.header.tally, &work.tally);
    pthread_mutex_unlock(&job->lock);
    return stored;
}

static bool write_blocks(copying *job, const stp_progress *progress, stp_error *error) {
    size_t buckets = job->tree->buckets->len;
    g_autofree GArray **entries = job->entries = g_new0(GArray *, buckets);
    bool written = octree_visit(job->tree, job->source->context, store_bucket, job, progress, error);
    g_autoptr(GArray) index = g_array_new(FALSE, FALSE, sizeof(store_entry));
    for (size_t i = 0; i < buckets && entries[i]; i++) {
        g_array_append_vals(index, entries[i]->data, entries[i]->len);
        g_array_unref(entries[i]);
    }
    return written && store_finish(&job->writer, (store_entry *)(void *)index->data, index->len, error);
}

block_store *sorted_copy_make(stp_source *source, pool *workers, uint64_t memory_bytes,
                              const stp_progress *progress, stp_error *error) {
    octree tree = {0};
    copying job = {
        .source = source, .tree = &tree, .writer.header.sorted = true, .lock = PTHREAD_MUTEX_INITIALIZER};
    sorted_copy_layout(&job.layout, &source->layout);
    memset(&job.writer.header.columns, 0xFF, sizeof job.writer.header.columns);
    cache_describe_source(source, &job.writer.header);
    store_begin(&job.writer);
    output_file *file = &job.writer.file;
    uint64_t bytes = source->points * (job.layout.record_bytes + sizeof(uint16_t));
    bool cached = cache_begin(file, source, bytes);
    if (!cached)
        output_close(file);
    progress_stage stage;
    sort_request request = {.memory_bytes = memory_bytes,
                            .workers = workers,
                            .progress = progress_stage_begin(&stage, progress, 0, 0.7)};
    byte_source written = {0};
    // The runs and the copy exist side by side, which is checked for before the work starts.
    output_file room;
    bool made = scratch_open(&room, source->context,
                             (cached && source->context->scratch_folder ? 1 : 2) * bytes, NULL, error);
    output_close(&room);
    made = made && (cached || scratch_open(file, source->context, bytes, NULL, error)) &&
           octree_sort(&tree, source, source_crs(source)->degrees ? 1e5 : 1, &request, error) &&
           write_blocks(&job, progress_stage_begin(&stage, progress, 0.7, 1), error) &&
           byte_source_adopt(&written, file->descriptor, file->name, error);
    octree_free(&tree);
    // Whoever opens a damaged file again has to hear of the damage again.
    if (made && cached && !stp_source_damage(source, NULL))
        cache_commit(file);
    output_close(file);
    schema_free(&job.layout);
    if (!made) {
        byte_source_close(&written);
        return NULL;
    }
    block_store *store = store_open(&written, job.writer.header.key);
    if (!store)
        error_set(error, STP_ERROR_IO, "%s: its sorted copy cannot be read back", source->name);
    return store;
}
