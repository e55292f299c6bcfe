#include "data/scan.h"

#include "base/context.h"

typedef struct {
    stp_source *source;
    const scan_request *request;

    pthread_mutex_t lock;
    pthread_cond_t turn_changed;
    size_t next_part;
    size_t turn; // the first part of the task whose turn it is
    uint64_t points_done;
    bool failed;
    stp_error error;
} scan;

struct scan_task {
    scan *shared;
    size_t first_part, end_part;
    int worker;
};

int scan_worker(const scan_task *task) {
    return task->worker;
}

bool scan_take_turn(scan_task *task) {
    scan *shared = task->shared;
    pthread_mutex_lock(&shared->lock);
    while (shared->turn < task->first_part && !shared->failed)
        pthread_cond_wait(&shared->turn_changed, &shared->lock);
    bool going = !shared->failed;
    pthread_mutex_unlock(&shared->lock);
    return going;
}

void scan_pass_turn(scan_task *task) {
    scan *shared = task->shared;
    pthread_mutex_lock(&shared->lock);
    shared->turn = MAX(shared->turn, task->end_part);
    pthread_cond_broadcast(&shared->turn_changed);
    pthread_mutex_unlock(&shared->lock);
}

static bool receive_run(void *user, const point_run *run, stp_error *error) {
    scan_task *task = user;
    scan *shared = task->shared;
    pthread_mutex_lock(&shared->lock);
    // By the part's size and not the run's, which a filter may have thinned.
    shared->points_done += part_run_points(&shared->source->parts[run->part]);
    double done = fmin((double)shared->points_done / (double)shared->source->points, 1);
    bool going = !shared->failed && progress_report(shared->request->progress, done, error);
    pthread_mutex_unlock(&shared->lock);
    return going && shared->request->receive(shared->request->user, run, task, error);
}

static bool run_task(scan_task *task, arena *scratch, stp_error *error) {
    const scan_request *request = task->shared->request;
    for (size_t next = task->first_part; next < task->end_part;) {
        size_t parts[PARTS_AT_A_TIME], count = 0;
        while (count < PARTS_AT_A_TIME && next < task->end_part)
            parts[count++] = next++;
        if (!source_read(task->shared->source, parts, count,
                         &(read_request){request->columns, scratch, receive_run, task}, error))
            return false;
    }
    if (request->finish && !request->finish(request->user, task, error))
        return false;
    if (request->takes_turns && scan_take_turn(task))
        scan_pass_turn(task);
    return true;
}

// Called with the lock held.
static void take_parts(scan *shared, int threads) {
    const stp_source *source = shared->source;
    uint64_t first = source->parts[shared->next_part].first_record;
    uint64_t share = MIN(shared->request->task_points, (source->points - first) / (uint64_t)threads);
    size_t next = shared->next_part + parts_to_take(source->part_count - shared->next_part, threads);
    while (next + PARTS_AT_A_TIME < source->part_count &&
           source->parts[next + PARTS_AT_A_TIME].first_record - first <= share)
        next += PARTS_AT_A_TIME;
    shared->next_part = next;
}

static void scan_parts(void *job, size_t index, int worker) {
    (void)worker;
    scan *shared = job;
    arena scratch = {0};
    pthread_mutex_lock(&shared->lock);
    while (!shared->failed && shared->next_part < shared->source->part_count) {
        scan_task task = {shared, shared->next_part, 0, (int)index};
        take_parts(shared, shared->source->context->reading_threads);
        task.end_part = shared->next_part;
        pthread_mutex_unlock(&shared->lock);
        stp_error error = {0};
        bool done = run_task(&task, &scratch, &error);
        pthread_mutex_lock(&shared->lock);
        if (!done && !shared->failed) {
            shared->failed = true;
            shared->error = error;
            pthread_cond_broadcast(&shared->turn_changed);
        }
    }
    pthread_mutex_unlock(&shared->lock);
    arena_free(&scratch);
}

bool source_scan(stp_source *source, const scan_request *request, stp_error *error) {
    scan shared = {.source = source,
                   .request = request,
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .turn_changed = PTHREAD_COND_INITIALIZER};
    pool_run(request->workers ? request->workers : source->context->workers,
             MIN((size_t)source->context->reading_threads, source->part_count), scan_parts, &shared);
    return shared.failed ? error_pass(error, &shared.error) : true;
}

typedef struct {
    const stp_source *source;
    stp_record_receiver *receive;
    void *user;
    uint8_t *records;
} record_reader;

static bool pass_records(void *user, const point_run *run, scan_task *task, stp_error *error) {
    record_reader *reader = user;
    if (!scan_take_turn(task))
        return false;
    schema_join(&reader->source->layout, run->columns, run->count, reader->records);
    return reader->receive(reader->user, reader->records, run->count) ||
           FAIL(error, STP_ERROR_CANCELLED, "cancelled");
}

bool stp_source_read_records(stp_source *source, stp_record_receiver *receive, void *user, stp_error *error) {
    g_autofree uint8_t *records = g_try_malloc_n(MAX_RUN_POINTS, source->layout.record_bytes);
    if (!records)
        return FAIL_MEMORY(error, source->name);
    record_reader reader = {source, receive, user, records};
    return source_scan(source, &(scan_request){.takes_turns = true, .receive = pass_records, .user = &reader},
                       error);
}
