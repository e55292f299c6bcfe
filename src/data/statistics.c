#include "base/context.h"
#include "data/column_kernels.h"
#include "data/filter.h"
#include "data/scan.h"

void count_values(const field *described, const void *column, size_t count, uint64_t *counts) {
    // Neighbours are mostly equal, and one counter would make each wait for the one before.
    enum { TABLES = 4 };
    uint32_t tables[TABLES][256] = {0};
    const uint8_t *bytes = column;
    size_t i = 0;
    for (; i + TABLES <= count; i += TABLES)
        for (size_t table = 0; table < TABLES; table++)
            tables[table][bytes[i + table]]++;
    for (; i < count; i++)
        tables[0][bytes[i]]++;
    for (unsigned byte = 0; byte < 256; byte++)
        for (size_t table = 0; table < TABLES; table++)
            counts[byte >> described->shift & field_mask(described)] += tables[table][byte];
}

typedef struct {
    const schema *layout;
    const field *classes, *returns;
    filter where;
    stp_statistics **by_worker;
} gathering;

static stp_statistics *empty_statistics(size_t fields) {
    stp_statistics *statistics = g_malloc0(sizeof *statistics + fields * sizeof *statistics->ranges);
    for (size_t i = 0; i < fields; i++) {
        statistics->ranges[i][0] = INFINITY;
        statistics->ranges[i][1] = -INFINITY;
    }
    return statistics;
}

static bool gather(void *user, const point_run *all, scan_task *task, stp_error *error) {
    (void)error;
    const gathering *job = user;
    point_run passed = *all, *run = &passed;
    if (job->where.count > 0) {
        uint8_t passes[MAX_RUN_POINTS];
        filter_apply(&job->where, job->layout, run->columns, run->count, passes);
        run->count = (uint32_t)schema_select(job->layout, run->columns, run->count, passes);
    }
    if (run->count == 0)
        return true;
    stp_statistics *statistics = job->by_worker[scan_worker(task)];
    const column_kernels *kernels = SIMD_CHOOSE(column_kernel_table);
    statistics->points += run->count;
    for (size_t i = 0; i < job->layout->field_count; i++) {
        const field *described = &job->layout->fields[i];
        kernels->widen_range(described, run->columns[described->column], run->count, statistics->ranges[i]);
    }
    if (job->classes)
        count_values(job->classes, run->columns[job->classes->column], run->count, statistics->class_points);
    if (job->returns)
        count_values(job->returns, run->columns[job->returns->column], run->count, statistics->return_points);
    return true;
}

static void merge(stp_statistics *total, const stp_statistics *part, size_t fields) {
    total->points += part->points;
    for (size_t i = 0; i < STP_CLASS_COUNT; i++)
        total->class_points[i] += part->class_points[i];
    for (size_t i = 0; i < STP_RETURN_COUNT; i++)
        total->return_points[i] += part->return_points[i];
    for (size_t i = 0; i < fields; i++) {
        total->ranges[i][0] = fmin(total->ranges[i][0], part->ranges[i][0]);
        total->ranges[i][1] = fmax(total->ranges[i][1], part->ranges[i][1]);
    }
}

static void scale_range(double range[2], const field *described) {
    bool empty = range[0] > range[1];
    double a = field_scaled(described, range[0]), b = field_scaled(described, range[1]);
    range[0] = empty ? NAN : fmin(a, b);
    range[1] = empty ? NAN : fmax(a, b);
}

stp_statistics *stp_source_statistics(stp_source *source, const char *where, const stp_progress *progress,
                                      stp_error *error) {
    const schema *layout = &source->layout;
    filter expression;
    if (!filter_parse(&expression, where ? where : "", error) ||
        !filter_check(&expression, &layout, 1, error)) {
        filter_free(&expression);
        return NULL;
    }
    int workers = source->context->reading_threads;
    g_autofree stp_statistics **by_worker = g_new(stp_statistics *, workers);
    for (int i = 0; i < workers; i++)
        by_worker[i] = empty_statistics(layout->field_count);
    gathering job = {layout, schema_find(layout, "class"), schema_find(layout, "return_number"), expression,
                     by_worker};
    bool done =
        source_scan(source, &(scan_request){.receive = gather, .user = &job, .progress = progress}, error);

    filter_free(&expression);
    stp_statistics *total = empty_statistics(layout->field_count);
    for (int i = 0; i < workers; i++) {
        merge(total, by_worker[i], layout->field_count);
        g_free(by_worker[i]);
    }
    for (size_t i = 0; i < layout->field_count; i++)
        scale_range(total->ranges[i], &layout->fields[i]);
    if (!done)
        g_clear_pointer(&total, g_free);
    return total;
}

void stp_statistics_free(stp_statistics *statistics) {
    g_free(statistics);
}
