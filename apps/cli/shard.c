#include "cli/shard.h"

#include "cli/terminal.h"

#include <math.h>

enum { MOST_SHARDS = 1000000 };

static bool read_number(const char *text, unsigned *out) {
    guint64 number = 0;
    const bool read = text && g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT, &number, NULL);
    *out = read ? (unsigned)number : *out;
    return read;
}

// The tasks of a job array, and those of an srun within each.
static int ask_slurm(unsigned *shard, unsigned *count) {
    unsigned id = 0, first = 0, last = 0, step = 1, tasks = 1, rank = 0, ranks = 1;
    if (read_number(g_getenv("SLURM_ARRAY_TASK_ID"), &id) &&
        read_number(g_getenv("SLURM_ARRAY_TASK_COUNT"), &tasks)) {
        read_number(g_getenv("SLURM_ARRAY_TASK_MIN"), &first);
        read_number(g_getenv("SLURM_ARRAY_TASK_STEP"), &step);
        last = first + (tasks - 1) * step;
        read_number(g_getenv("SLURM_ARRAY_TASK_MAX"), &last);
        if (step == 0 || id < first || id > last || last != first + (uint64_t)(tasks - 1) * step)
            return print_usage_error("the tasks of this job array are not evenly spaced; give --shard I/N");
        *shard = (id - first) / step;
        *count = tasks;
    }
    if (read_number(g_getenv("SLURM_STEP_NUM_TASKS"), &ranks) &&
        read_number(g_getenv("SLURM_PROCID"), &rank) && rank < ranks) {
        *shard = *shard * ranks + rank;
        *count *= ranks;
    }
    return EXIT_SUCCESS;
}

int shard_choose(const char *text, unsigned *shard, unsigned *count) {
    *shard = 0;
    *count = 1;
    if (!text)
        return ask_slurm(shard, count);
    g_auto(GStrv) parts = g_strsplit(text, "/", 2);
    if (g_strv_length(parts) != 2 || !read_number(parts[0], shard) || !read_number(parts[1], count) ||
        *count == 0 || *count > MOST_SHARDS || *shard > *count)
        return print_usage_error("--shard takes I/N, with I from 0 to N-1 or from 1 to N, not \"%s\"", text);
    *shard %= *count;
    return EXIT_SUCCESS;
}

typedef struct {
    double corner[2];
    size_t index;
} placed_tile;

static int compare_along(const void *first, const void *second, void *axis) {
    const placed_tile *a = first, *b = second;
    const double own = a->corner[*(int *)axis], other = b->corner[*(int *)axis];
    return own != other ? (own > other) - (own < other) : (a->index > b->index) - (a->index < b->index);
}

static void order_by_halves(placed_tile *tiles, size_t count) {
    if (count < 2)
        return;
    double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (size_t i = 0; i < 2 * count; i++) {
        low[i % 2] = fmin(low[i % 2], tiles[i / 2].corner[i % 2]);
        high[i % 2] = fmax(high[i % 2], tiles[i / 2].corner[i % 2]);
    }
    g_qsort_with_data(tiles, (int)count, sizeof *tiles, compare_along,
                      &(int){high[1] - low[1] > high[0] - low[0]});
    order_by_halves(tiles, count / 2);
    order_by_halves(tiles + count / 2, count - count / 2);
}

GArray *shard_tiles(stp_source *const *sources, size_t source_count, unsigned shard, unsigned count) {
    g_autofree placed_tile *tiles = g_new(placed_tile, source_count);
    double total = 0, before = 0;
    for (size_t i = 0; i < source_count; i++) {
        const stp_source_info info = stp_source_describe(sources[i]);
        tiles[i] = (placed_tile){
            {isfinite(info.min[0]) ? info.min[0] : 0, isfinite(info.min[1]) ? info.min[1] : 0}, i};
        total += (double)info.points + 1;
    }
    order_by_halves(tiles, source_count);
    GArray *own = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t i = 0; i < source_count; i++) {
        const double weight = (double)stp_source_describe(sources[tiles[i].index]).points + 1;
        if ((unsigned)((before + weight / 2) / total * count) == shard)
            g_array_append_val(own, tiles[i].index);
        before += weight;
    }
    return own;
}
