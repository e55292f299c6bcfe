#include "data/scan.h"

#include "base/context.h"

typedef struct {
    stp_source *source;
    const scan_request *request;

    pthread_mutex_t lock;
    pthread_cond_t turn_changed;
    size_t next_part;
    size_t turn; // in order: the first part that has not been handed over
    uint64_t points_done;
    bool failed;
    stp_error error;
} scan;

typedef struct {
    scan *shared;
    size_t first_part;
    int worker;
} scan_task;

// Called with the lock held.
static void wait_for_turn(scan *shared, size_t part) {
    while (shared->request->in_order && shared->turn != part && !shared->failed)
        pthread_cond_wait(&shared->turn_changed, &shared->lock);
}

static bool receive_run(void *user, const point_run *run, stp_error *error) {
    scan_task *task = user;
    scan *shared = task->shared;
    pthread_mutex_lock(&shared->lock);
    wait_for_turn(shared, task->first_part);
    shared->points_done += run->count;
    bool going = !shared->failed &&
                 progress_report(shared->request->progress,
                                 (double)shared->points_done / (double)shared->source->points, error);
    pthread_mutex_unlock(&shared->lock);
    return going && shared->request->receive(shared->request->user, run, task->worker, error);
}

static void scan_parts(void *job, size_t index, int worker) {
    (void)index;
    scan *shared = job;
    stp_source *source = shared->source;
    arena scratch = {0};
    pthread_mutex_lock(&shared->lock);
    while (!shared->failed && shared->next_part < source->part_count) {
        scan_task task = {shared, shared->next_part, worker};
        size_t parts[PARTS_AT_A_TIME];
        size_t count =
            parts_to_take(source->part_count - shared->next_part, pool_size(source->context->workers));
        for (size_t i = 0; i < count; i++)
            parts[i] = shared->next_part++;
        pthread_mutex_unlock(&shared->lock);

        stp_error error = {0};
        read_request request = {shared->request->columns, &scratch, receive_run, &task};
        bool done = source_read(source, parts, count, &request, &error);

        pthread_mutex_lock(&shared->lock);
        if (!done && !shared->failed) {
            shared->failed = true;
            shared->error = error;
        }
        wait_for_turn(shared, task.first_part);
        shared->turn += count;
        pthread_cond_broadcast(&shared->turn_changed);
    }
    pthread_mutex_unlock(&shared->lock);
    arena_free(&scratch);
}

bool source_scan(stp_source *source, const scan_request *request, stp_error *error) {
    scan shared = {.source = source,
                   .request = request,
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .turn_changed = PTHREAD_COND_INITIALIZER};
    pool *workers = source->context->workers;
    pool_run(workers, MIN((size_t)pool_size(workers), source->part_count), scan_parts, &shared);
    return shared.failed ? error_pass(error, &shared.error) : true;
}

typedef struct {
    const stp_source *source;
    stp_record_receiver *receive;
    void *user;
    uint8_t *records;
} record_reader;

static bool pass_records(void *user, const point_run *run, int worker, stp_error *error) {
    (void)worker;
    record_reader *reader = user;
    schema_join(&reader->source->layout, run->columns, run->count, reader->records);
    return reader->receive(reader->user, reader->records, run->count) ||
           FAIL(error, STP_ERROR_CANCELLED, "cancelled");
}

bool stp_source_read_records(stp_source *source, stp_record_receiver *receive, void *user, stp_error *error) {
    g_autofree uint8_t *records = g_try_malloc_n(MAX_RUN_POINTS, source->layout.record_bytes);
    if (!records)
        return FAIL_MEMORY(error, source->name);
    record_reader reader = {source, receive, user, records};
    return source_scan(source, &(scan_request){.in_order = true, .receive = pass_records, .user = &reader},
                       error);
}
