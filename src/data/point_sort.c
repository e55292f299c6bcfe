#include "data/point_sort.h"

#include "base/bulk.h"
#include "base/endian.h"
#include "base/scratch.h"
#include "data/column_kernels.h"

#include <fcntl.h>

enum {
    FENCE_SPACING = 256,
    ROWS_WRITTEN_AT_ONCE = 16384,
    LONGEST_RUN = 4 << 20,
    MOST_EXACT_FENCES = 1 << 22
};

// A run that one thread is filling.
typedef struct {
    uint8_t *memory; // for all that follows
    size_t bytes;
    keyed *items, *spare;
    uint8_t *records, *staging;
    uint32_t *numbers;
    uint64_t first_record;
    size_t count;
    integer_box bounds;
} open_run;

typedef struct {
    point_sort *sort;
    const char *name;
    size_t capacity;
    open_run *by_worker;
    pthread_mutex_t lock;
    output_file file;
    size_t fence_count;
} sorting;

// Whole multiples of 16 bytes copy faster than exact sizes. Both ends have the room.
static inline void copy_loosely(uint8_t *to, const uint8_t *from, size_t bytes) {
    for (size_t at = 0; at < bytes; at += 16)
        memcpy(to + at, from + at, 16);
}

enum { LOOSE_MARGIN = 16, PREFETCH_DISTANCE = 16 };

static bool allocate_run(const sorting *job, open_run *run) {
    size_t capacity = job->capacity, record_bytes = job->sort->layout->record_bytes;
    run->bytes = capacity * (2 * sizeof(keyed) + sizeof(uint32_t) + record_bytes) +
                 ROWS_WRITTEN_AT_ONCE * job->sort->row_bytes + LOOSE_MARGIN;
    run->memory = bulk_allocate(run->bytes);
    if (!run->memory)
        return false;
    run->items = (keyed *)run->memory;
    run->spare = run->items + capacity;
    run->numbers = (uint32_t *)(run->spare + capacity);
    run->records = (uint8_t *)(run->numbers + capacity);
    run->staging = run->records + capacity * record_bytes;
    return true;
}

static sort_fence *make_fences(const open_run *run, bool few_keys, uint32_t *count) {
    g_autoptr(GArray) fences = g_array_new(FALSE, FALSE, sizeof(sort_fence));
    for (uint32_t row = 0; row < run->count; row++) {
        bool due =
            few_keys ? row == 0 || run->items[row].key != run->items[row - 1].key : row % FENCE_SPACING == 0;
        if (due || row + 1 == run->count)
            g_array_append_vals(fences, &(sort_fence){run->items[row].key, row}, 1);
    }
    *count = fences->len;
    return g_memdup2(fences->data, fences->len * sizeof(sort_fence));
}

static bool write_run(sorting *job, open_run *run, stp_error *error) {
    point_sort *sort = job->sort;
    if (run->count == 0)
        return true;
    sort_keyed(run->items, run->spare, run->count);
    sort_run written = {.first_record = run->first_record, .rows = (uint32_t)run->count};
    written.fences = make_fences(run, sort->request.few_keys, &written.fence_count);
    pthread_mutex_lock(&job->lock);
    written.position = sort->points * sort->row_bytes;
    if (sort->points == 0)
        sort->bounds = run->bounds;
    integer_box_join(&sort->bounds, &run->bounds);
    sort->points += run->count;
    g_array_append_val(sort->runs, written);
    job->fence_count += written.fence_count;
    bool too_many = sort->request.few_keys && job->fence_count > MOST_EXACT_FENCES;
    pthread_mutex_unlock(&job->lock);
    if (too_many)
        return FAIL(error, STP_ERROR_ARGUMENT, "%s: the points fall into too many pieces", job->name);

    size_t record_bytes = sort->layout->record_bytes;
    for (size_t first = 0; first < run->count; first += ROWS_WRITTEN_AT_ONCE) {
        size_t count = MIN(ROWS_WRITTEN_AT_ONCE, run->count - first);
        for (size_t i = 0; i < count; i++) {
            size_t index = run->items[first + i].index,
                   ahead = run->items[MIN(first + i + PREFETCH_DISTANCE, run->count - 1)].index;
            __builtin_prefetch(run->records + ahead * record_bytes);
            __builtin_prefetch(run->numbers + ahead);
            copy_loosely(run->staging + i * sort->row_bytes, run->records + index * record_bytes,
                         record_bytes);
            store_u32(run->staging + i * sort->row_bytes + record_bytes, run->numbers[index]);
        }
        if (!output_overwrite(&job->file, written.position + first * sort->row_bytes, run->staging,
                              count * sort->row_bytes, error))
            return false;
    }
    if (sort->outgrows_cache)
        scratch_write_behind(&job->file, written.position, run->count * sort->row_bytes);
    run->count = 0;
    return true;
}

static bool add_points(void *user, const point_run *points, scan_task *task, stp_error *error) {
    sorting *job = user;
    const point_sort *sort = job->sort;
    open_run *run = &job->by_worker[scan_worker(task)];
    if (!run->memory && !allocate_run(job, run))
        return FAIL_MEMORY(error, job->name);
    if ((run->count + points->count > job->capacity ||
         points->first_record - run->first_record > INT32_MAX) &&
        !write_run(job, run, error))
        return false;
    integer_box bounds = run_bounds(points);
    if (run->count == 0) {
        run->first_record = points->first_record;
        run->bounds = bounds;
    }
    integer_box_join(&run->bounds, &bounds);
    schema_join(sort->layout, points->columns, points->count,
                run->records + run->count * sort->layout->record_bytes);
    const int32_t *x = points->columns[0], *y = points->columns[1], *z = points->columns[2];
    for (size_t i = 0; i < points->count; i++, run->count++) {
        run->items[run->count] = (keyed){
            sort->request.key_of(sort->request.user, (int32_t[3]){x[i], y[i], z[i]}), (uint32_t)run->count};
        run->numbers[run->count] = (uint32_t)(points->first_record - run->first_record + i);
    }
    return true;
}

// A run holds consecutive points, so that the runs can be put in the order of the source.
static bool end_task(void *user, scan_task *task, stp_error *error) {
    sorting *job = user;
    return write_run(job, &job->by_worker[scan_worker(task)], error);
}

static int compare_runs(const void *a, const void *b) {
    uint64_t first = ((const sort_run *)a)->first_record, second = ((const sort_run *)b)->first_record;
    return (first > second) - (first < second);
}

bool point_sort_run(point_sort *sort, stp_source *source, const sort_request *request, stp_error *error) {
    *sort = (point_sort){.request = *request,
                         .layout = &source->layout,
                         .row_bytes = source->layout.record_bytes + sizeof(uint32_t),
                         .runs = g_array_new(FALSE, FALSE, sizeof(sort_run))};
    int threads = source->context->reading_threads;
    uint64_t affordable = request->memory_bytes / (uint64_t)threads / (sort->row_bytes + 2 * sizeof(keyed));
    g_autofree open_run *by_worker = g_new0(open_run, threads);
    sorting job = {sort,
                   source->name,
                   MAX(MIN(MIN(affordable, LONGEST_RUN), source->points), MAX_RUN_POINTS),
                   by_worker,
                   PTHREAD_MUTEX_INITIALIZER,
                   {0},
                   0};
    // How many points pass a filter is not known beforehand. If they do not fit, writing says so.
    uint64_t needed = source->points * sort->row_bytes / (source->filtered ? 16 : 1);
    sort->outgrows_cache = needed > available_memory() / 2;
    scan_request scan = {.workers = request->workers,
                         .task_points = job.capacity,
                         .receive = add_points,
                         .finish = end_task,
                         .user = &job,
                         .progress = request->progress};
    bool sorted = scratch_open(&job.file, source->context, needed, request->last_resort, error) &&
                  source_scan(source, &scan, error) &&
                  byte_source_adopt(&sort->rows, job.file.descriptor, job.file.name, error);
    for (int i = 0; i < threads; i++)
        bulk_free(by_worker[i].memory, by_worker[i].bytes);
    output_close(&job.file);
    g_array_sort(sort->runs, compare_runs);
    return sorted;
}

void point_sort_free(point_sort *sort) {
    for (size_t i = 0; sort->runs && i < sort->runs->len; i++)
        g_free(g_array_index(sort->runs, sort_run, i).fences);
    g_clear_pointer(&sort->runs, g_array_unref);
    byte_source_close(&sort->rows);
}

// How many of a run's fences have a key below this one, or with `inclusive` at most this one.
static uint32_t fences_before(const sort_run *run, uint64_t key, bool inclusive) {
    uint32_t low = 0;
    for (uint32_t high = run->fence_count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (run->fences[middle].key < key || (inclusive && run->fences[middle].key == key))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint64_t point_sort_estimate(const point_sort *sort, key_range keys) {
    uint64_t fences = 0;
    for (size_t i = 0; i < sort->runs->len; i++) {
        const sort_run *run = &g_array_index(sort->runs, sort_run, i);
        fences += fences_before(run, keys.last, true) - fences_before(run, keys.first, false);
    }
    return fences * FENCE_SPACING;
}

// The rows of a run between the fences on either side of the keys.
static byte_piece rows_around(const point_sort *sort, const sort_run *run, key_range keys) {
    uint32_t before = fences_before(run, keys.first, false), through = fences_before(run, keys.last, true);
    uint32_t first = before == 0 ? 0 : run->fences[before - 1].row + 1,
             end = through == run->fence_count ? run->rows : run->fences[through].row;
    return (byte_piece){run->position + first * sort->row_bytes, (end - first) * sort->row_bytes, NULL};
}

static void advise(const point_sort *sort, key_range keys, int advice) {
    for (size_t i = 0; sort->outgrows_cache && i < sort->runs->len; i++) {
        byte_piece piece = rows_around(sort, &g_array_index(sort->runs, sort_run, i), keys);
        if (piece.size > 0) // which would mean up to the end
            (void)posix_fadvise(sort->rows.descriptor, (off_t)piece.position, (off_t)piece.size, advice);
    }
}

void point_sort_expect(const point_sort *sort, key_range keys) {
    advise(sort, keys, POSIX_FADV_WILLNEED);
}

bool point_sort_load(const point_sort *sort, key_range keys, arena *scratch, sorted_points *out,
                     stp_error *error) {
    const sort_run *runs = (const sort_run *)(void *)sort->runs->data;
    size_t bytes = 0;
    for (size_t i = 0; i < sort->runs->len; i++)
        bytes += rows_around(sort, &runs[i], keys).size;
    size_t most = bytes / sort->row_bytes;
    if (most > UINT32_MAX || bytes > MAX(sort->request.memory_bytes, UINT64_C(64) << 20))
        return FAIL(error, STP_ERROR_MEMORY,
                    "too many points lie in one spot to be sorted within the memory limit");
    *out = (sorted_points){.items = arena_take(scratch, most * sizeof(keyed)),
                           .spare = arena_take(scratch, most * sizeof(keyed)),
                           .rows = arena_take(scratch, bytes + LOOSE_MARGIN),
                           .records = arena_take(scratch, most * sizeof(uint64_t))};
    if (!out->items || !out->spare || !out->rows || !out->records)
        return FAIL_MEMORY(error, "sorting");
    uint32_t row = 0;
    for (const sort_run *run = runs; run < runs + sort->runs->len; run++) {
        byte_piece piece = rows_around(sort, run, keys);
        uint8_t *at = piece.out = out->rows + row * sort->row_bytes;
        if (piece.size > 0 && !byte_source_read_pieces(&sort->rows, &piece, 1, error))
            return false;
        for (const uint8_t *end = at + piece.size; at < end; at += sort->row_bytes, row++) {
            uint64_t key = sort->request.key_of(
                sort->request.user, (int32_t[3]){load_i32(at), load_i32(at + 4), load_i32(at + 8)});
            out->records[row] = run->first_record + load_u32(at + sort->layout->record_bytes);
            out->items[out->count] = (keyed){key, row};
            out->count += key >= keys.first && key <= keys.last;
        }
    }
    advise(sort, keys, POSIX_FADV_DONTNEED);
    sort_keyed(out->items, out->spare, out->count);
    return true;
}

void point_sort_gather(const point_sort *sort, const sorted_points *points, const keyed *items, size_t count,
                       uint8_t *records) {
    size_t record_bytes = sort->layout->record_bytes;
    for (size_t i = 0; i + 1 < count; i++) {
        __builtin_prefetch(points->rows +
                           items[MIN(i + PREFETCH_DISTANCE, count - 1)].index * sort->row_bytes);
        copy_loosely(records + i * record_bytes, points->rows + items[i].index * sort->row_bytes,
                     record_bytes);
    }
    if (count > 0)
        memcpy(records + (count - 1) * record_bytes, points->rows + items[count - 1].index * sort->row_bytes,
               record_bytes);
}
