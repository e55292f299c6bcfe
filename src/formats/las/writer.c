// LAS and LAZ in the order of the source. Threads read and encode at the same time, and take turns only
// to cut the stream of points into whole chunks and to write.
#include "formats/las/writer.h"

#include "base/context.h"
#include "data/scan.h"

// Points on their way to becoming one group of chunks.
typedef struct {
    arena memory;
    void **columns;
    size_t count;
    uint64_t number; // its place in the file
} batch;

typedef struct {
    batch *own; // what the thread has read since its last turn
    arena scratch;
} writer_thread;

typedef struct {
    const stp_source *source;
    las_container container;
    size_t capacity; // of a batch
    writer_thread *threads;
    batch *pending; // the start of the next full batch; it belongs to whoever has the turn
    uint64_t next_number;

    pthread_mutex_t lock; // for what follows, and the container
    pthread_cond_t written;
    GSList *idle;
    uint64_t batches_written;
    bool failed;
} writing;

static void free_batch(void *points) {
    if (points)
        arena_free(&((batch *)points)->memory);
    g_free(points);
}

static batch *take_batch(writing *job) {
    pthread_mutex_lock(&job->lock);
    batch *points = job->idle ? job->idle->data : NULL;
    job->idle = g_slist_remove(job->idle, points);
    pthread_mutex_unlock(&job->lock);
    if (!points) {
        points = g_new0(batch, 1);
        points->columns = take_columns(&job->source->layout, NULL, job->capacity, &points->memory);
    }
    points->count = 0;
    if (!points->columns)
        g_clear_pointer(&points, free_batch);
    return points;
}

// As many of the points from `first` on as fit. Returns how many those are.
static size_t append_points(const writing *job, batch *to, void *const *columns, size_t first, size_t end) {
    const schema *layout = &job->source->layout;
    size_t count = MIN(end - first, job->capacity - to->count);
    for (size_t i = 0; i < layout->column_count; i++) {
        size_t size = layout->columns[i].size;
        memmove((uint8_t *)to->columns[i] + to->count * size, (const uint8_t *)columns[i] + first * size,
                count * size);
    }
    to->count += count;
    return count;
}

static bool encode_batch(const writing *job, const batch *points, arena *scratch, laz_group *group) {
    const schema *layout = &job->source->layout;
    *group = (laz_group){.layout = &job->container.compression};
    for (size_t first = 0; first < points->count; first += LAZ_DEFAULT_CHUNK_POINTS) {
        void *shifted[MAX_RECORD_BYTES];
        shift_columns(layout, points->columns, first, shifted);
        laz_chunk *chunk = &group->chunks[group->count++];
        *chunk = (laz_chunk){.columns = laz_byte_columns(layout, shifted, scratch),
                             .count = (uint32_t)MIN(LAZ_DEFAULT_CHUNK_POINTS, points->count - first)};
        if (!chunk->columns)
            return false;
    }
    return laz_encode(group, scratch);
}

// Takes the batch. Even on failure it lets the later ones know that it is done.
static bool write_batch(writing *job, batch *points, arena *scratch, stp_error *error) {
    const schema *layout = &job->source->layout;
    bool plain = job->container.request->kind == WRITE_LAS;
    arena_reset(scratch);
    laz_group group;
    uint8_t *records = plain ? arena_take(scratch, points->count * layout->record_bytes) : NULL;
    if (records)
        schema_join(layout, points->columns, points->count, records);
    bool done = (plain ? records != NULL : encode_batch(job, points, scratch, &group)) ||
                FAIL_MEMORY(error, job->source->name);
    las_totals totals = {0};
    las_totals_count(&totals, layout, points->columns, points->count);

    pthread_mutex_lock(&job->lock);
    while (job->batches_written != points->number)
        pthread_cond_wait(&job->written, &job->lock);
    bool pointless = job->failed;
    pthread_mutex_unlock(&job->lock);
    if (done && !pointless)
        done = plain ? output_append(&job->container.output, records, points->count * layout->record_bytes,
                                     error)
                     : las_container_add_chunks(&job->container, &group, error);
    pthread_mutex_lock(&job->lock);
    las_totals_add(&job->container.totals, &totals);
    job->failed |= !done;
    job->batches_written++;
    job->idle = g_slist_prepend(job->idle, points);
    pthread_cond_broadcast(&job->written);
    pthread_mutex_unlock(&job->lock);
    return done;
}

// Adds the thread's points to the stream, and writes the batch that this fills, if any.
static bool hand_over(writing *job, scan_task *task, bool last, stp_error *error) {
    writer_thread *thread = &job->threads[scan_worker(task)];
    if (!thread->own || thread->own->count == 0)
        return true;
    if (!scan_take_turn(task))
        return FAIL(error, STP_ERROR_CANCELLED, "cancelled");
    batch *own = thread->own, *full = NULL;
    if (job->pending) {
        size_t count = own->count, moved = append_points(job, job->pending, own->columns, 0, count);
        own->count = 0;
        append_points(job, own, own->columns, moved, count);
        if (job->pending->count == job->capacity)
            full = g_steal_pointer(&job->pending);
    } else if (own->count == job->capacity) {
        full = g_steal_pointer(&thread->own);
    }
    if (thread->own && own->count > 0)
        job->pending = g_steal_pointer(&thread->own);
    if (full)
        full->number = job->next_number++;
    if (last)
        scan_pass_turn(task);
    return !full || write_batch(job, full, &thread->scratch, error);
}

static bool take_run(void *user, const point_run *run, scan_task *task, stp_error *error) {
    writing *job = user;
    writer_thread *thread = &job->threads[scan_worker(task)];
    for (size_t first = 0; first < run->count;) {
        if (thread->own && thread->own->count == job->capacity && !hand_over(job, task, false, error))
            return false;
        if (!thread->own && !(thread->own = take_batch(job)))
            return FAIL_MEMORY(error, job->source->name);
        first += append_points(job, thread->own, run->columns, first, run->count);
    }
    return true;
}

static bool end_task(void *user, scan_task *task, stp_error *error) {
    return hand_over(user, task, true, error);
}

// The encoder sets room aside for the worst case, which for very wide records allows fewer lanes.
static size_t batch_capacity(const stp_source *source) {
    size_t chunk_bound = (4 * (size_t)source->layout.record_bytes + 320) * LAZ_DEFAULT_CHUNK_POINTS;
    size_t chunks = (source->points + LAZ_DEFAULT_CHUNK_POINTS - 1) / LAZ_DEFAULT_CHUNK_POINTS;
    return (size_t)laz_group_size(MIN(chunks, LAZ_MOST_GROUP_BYTES / 2 / chunk_bound)) *
           LAZ_DEFAULT_CHUNK_POINTS;
}

bool las_write(stp_source *source, const las_request *request, uint64_t *written, stp_error *error) {
    int thread_count = source->context->reading_threads;
    g_autofree writer_thread *threads = g_new0(writer_thread, thread_count);
    writing job = {.source = source,
                   .capacity = batch_capacity(source),
                   .threads = threads,
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .written = PTHREAD_COND_INITIALIZER};
    scan_request scan = {.receive = take_run,
                         .finish = end_task,
                         .takes_turns = true,
                         .user = &job,
                         .progress = request->progress};
    bool done = las_container_open(&job.container, request, &source->layout, NULL, error) &&
                source_scan(source, &scan, error);
    if (done && job.pending) {
        job.pending->number = job.next_number;
        done = write_batch(&job, g_steal_pointer(&job.pending), &threads[0].scratch, error);
    }
    done = done && las_container_finish(&job.container, NULL, error) &&
           output_commit(&job.container.output, error);
    *written = job.container.totals.points;
    las_container_close(&job.container);
    for (int i = 0; i < thread_count; i++) {
        free_batch(threads[i].own);
        arena_free(&threads[i].scratch);
    }
    free_batch(job.pending);
    g_slist_free_full(job.idle, free_batch);
    return done;
}
