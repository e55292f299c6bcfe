#include "data/octree.h"

#include "base/context.h"

enum { CELLS = 1 << OCTREE_DEPTH, SMALLEST_BUCKET = 200000, LARGEST_BUCKET = 1000000 };

static double finest_cell(const octree *tree, int axis, int32_t stored) {
    return stored * tree->factor[axis] + tree->offset[axis];
}

static uint64_t key_of(const void *user, const int32_t position[3]) {
    uint64_t key = 0;
    for (int axis = 0; axis < 3; axis++) {
        double cell = finest_cell(user, axis, position[axis]);
        key |= spread_bits((uint64_t)(int32_t)CLAMP(cell, 0, CELLS - 1)) << axis;
    }
    return key;
}

int32_t cell_index(octree_cell cell, int axis) {
    int32_t index = 0;
    for (int level = 1; level <= cell.depth; level++)
        index = 2 * index + (int32_t)(cell.first_key >> (3 * (OCTREE_DEPTH - level) + axis) & 1);
    return index;
}

size_t items_in_first_cell(const keyed *items, size_t count, int depth) {
    uint64_t last = cell_keys(cell_holding(items[0].key, depth)).last;
    size_t low = 1;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (items[middle].key <= last)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static void set_cube(octree *tree, const schema *layout, const box *bounds, double stretch) {
    double margin = 0;
    tree->side = 0;
    for (int axis = 0; axis < 3; axis++) {
        tree->side = fmax(tree->side, (bounds->max[axis] - bounds->min[axis]) * (axis < 2 ? stretch : 1));
        margin = fmax(margin, fabs(layout->fields[axis].scale) * (axis < 2 ? stretch : 1));
    }
    tree->side += 2 * margin;
    for (int axis = 0; axis < 3; axis++) {
        double cells_per_unit = CELLS / tree->side * (axis < 2 ? stretch : 1);
        tree->corner[axis] = bounds->min[axis] - margin / (axis < 2 ? stretch : 1);
        tree->factor[axis] = layout->fields[axis].scale * cells_per_unit;
        tree->offset[axis] = (layout->fields[axis].offset - tree->corner[axis]) * cells_per_unit;
    }
}

// Whether the cube holds every point, and is not so large that few of its cells are of use.
static bool cube_suits(const octree *tree) {
    double widest = 0, step = 0;
    for (int axis = 0; axis < 3 && tree->sort.points > 0; axis++) {
        double a = finest_cell(tree, axis, tree->sort.bounds.min[axis]),
               b = finest_cell(tree, axis, tree->sort.bounds.max[axis]);
        if (fmin(a, b) < 0 || fmax(a, b) >= CELLS)
            return false;
        widest = fmax(widest, fabs(b - a));
        step = fmax(step, fabs(tree->factor[axis]));
    }
    return tree->sort.points == 0 || widest + 2 * step > CELLS / 8.0;
}

static void add_buckets(octree *tree, octree_cell cell, uint64_t most_points) {
    if (cell.depth == OCTREE_DEPTH || point_sort_estimate(&tree->sort, cell_keys(cell)) <= most_points) {
        g_array_append_val(tree->buckets, cell);
        return;
    }
    for (uint64_t child = 0; child < 8; child++)
        add_buckets(
            tree,
            (octree_cell){cell.depth + 1, cell.first_key | child << 3 * (OCTREE_DEPTH - cell.depth - 1)},
            most_points);
}

bool octree_sort(octree *tree, stp_source *source, double stretch, const sort_request *request,
                 stp_error *error) {
    *tree = (octree){.buckets = g_array_new(FALSE, FALSE, sizeof(octree_cell))};
    sort_request keyed_request = *request;
    keyed_request.key_of = key_of;
    keyed_request.user = tree;
    box bounds = source_likely_bounds(source);
    set_cube(tree, &source->layout, &bounds, stretch);
    if (!point_sort_run(&tree->sort, source, &keyed_request, error))
        return false;
    // The header's bounds are a hint. Where they were wrong, the true ones are known now.
    if (!cube_suits(tree)) {
        bounds = scaled_bounds(&source->layout, &tree->sort.bounds);
        set_cube(tree, &source->layout, &bounds, stretch);
        point_sort_free(&tree->sort);
        if (!point_sort_run(&tree->sort, source, &keyed_request, error))
            return false;
    }
    uint64_t threads = (uint64_t)source->context->reading_threads;
    uint64_t affordable = request->memory_bytes / threads / (4 * tree->sort.row_bytes + 64),
             share = tree->sort.points / threads;
    add_buckets(tree, (octree_cell){0}, CLAMP(MIN(affordable, share), SMALLEST_BUCKET, LARGEST_BUCKET));
    return true;
}

void octree_free(octree *tree) {
    point_sort_free(&tree->sort);
    g_clear_pointer(&tree->buckets, g_array_unref);
}

typedef struct {
    const octree *tree;
    bucket_visitor *visit;
    void *user;
    const stp_progress *progress;
    pthread_mutex_t lock;
    size_t next, lookahead;
    uint64_t points_done;
    stp_error error;
} visiting;

static void visit_buckets(void *argument, size_t index, int worker) {
    (void)index, (void)worker;
    visiting *job = argument;
    const octree *tree = job->tree;
    arena scratch = {0};
    pthread_mutex_lock(&job->lock);
    while (job->error.code == STP_OK && job->next < tree->buckets->len) {
        size_t bucket = job->next++;
        pthread_mutex_unlock(&job->lock);
        size_t upcoming = bucket + job->lookahead;
        if (upcoming < tree->buckets->len)
            point_sort_expect(&tree->sort, cell_keys(g_array_index(tree->buckets, octree_cell, upcoming)));
        arena_reset(&scratch);
        sorted_points points = {0};
        stp_error error = {0}, visit_error;
        // The visitor hears of every bucket that was started, since others may be waiting for it.
        bool loaded =
            point_sort_load(&tree->sort, cell_keys(g_array_index(tree->buckets, octree_cell, bucket)),
                            &scratch, &points, &error);
        if (!loaded)
            points.count = 0;
        if (!job->visit(job->user, bucket, &points, &scratch, &visit_error) && loaded)
            error = visit_error;
        pthread_mutex_lock(&job->lock);
        job->points_done += points.count;
        if (job->error.code == STP_OK && error.code != STP_OK)
            job->error = error;
        else if (job->error.code == STP_OK)
            progress_report(job->progress, (double)job->points_done / (double)MAX(tree->sort.points, 1),
                            &job->error);
    }
    pthread_mutex_unlock(&job->lock);
    arena_free(&scratch);
}

bool octree_visit(const octree *tree, const stp_context *context, bucket_visitor *visit, void *user,
                  const stp_progress *progress, stp_error *error) {
    visiting job = {.tree = tree,
                    .visit = visit,
                    .user = user,
                    .progress = progress,
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .lookahead = 8 * (size_t)context->reading_threads};
    pool *workers = tree->sort.request.workers ? tree->sort.request.workers : context->workers;
    pool_run(workers, MIN((size_t)context->reading_threads, tree->buckets->len), visit_buckets, &job);
    return job.error.code == STP_OK || error_pass(error, &job.error);
}
