#include "render/trace/point_cell.h"

#include <string.h>

enum { POINTS_PER_SAMPLE = 256, CELL_SAMPLES = 96, MOST_CUT_DEPTH = 48 };

// The first side follows it in the array. A cell has no second.
typedef struct {
    int axis;
    float limit;
    uint32_t second, cell;
} cut;

typedef struct {
    point_tree *tree;
    cell_surroundings around;
    size_t block_count;
    GArray *cuts, *cells;
    arena *scratches;
    const stp_progress *progress;
    atomic_bool cancelled;
} tree_job;

static cut *cut_at(const tree_job *job, size_t index) {
    return &g_array_index(job->cuts, cut, index);
}

static point_cell *cell_at(const tree_job *job, size_t index) {
    return &g_array_index(job->cells, point_cell, index);
}

static void place_block(placed_block *out, planned_block *planned, const double origin[3]) {
    view plain = {.rows = {{1}, {0, 1}, {0, 0, 1}}};
    memcpy(plain.target, origin, sizeof plain.target);
    integer_box bounds = planned->points->batches[0];
    for (uint32_t batch = 1; batch < batch_count(planned->count); batch++)
        integer_box_join(&bounds, &planned->points->batches[batch]);
    const affine to_scene = affine_join(&planned->pose, &planned->to_scene);
    *out = (placed_block){planned, view_projection(&plain, &to_scene, &bounds),
                          (uint32_t)CLAMP(lroundf(log2f(planned->thinning) * THINNING_STEPS), 0, 255), 0};
}

// It holds the floats that the cells will work out, however they are rounded.
static box placed_bounds(const projection *onto, const integer_box *bounds) {
    box out;
    for (int row = 0; row < 3; row++) {
        double low = onto->rows[row][3], high = low, size = fabs(low);
        for (int axis = 0; axis < 3; axis++) {
            const double a = ((double)bounds->min[axis] - onto->base[axis]) * onto->rows[row][axis],
                         b = ((double)bounds->max[axis] - onto->base[axis]) * onto->rows[row][axis];
            low += MIN(a, b);
            high += MAX(a, b);
            size += MAX(fabs(a), fabs(b));
        }
        out.min[row] = low - size * 1e-6;
        out.max[row] = high + size * 1e-6;
    }
    return out;
}

static GArray *take_samples(const tree_job *job) {
    GArray *samples = g_array_new(FALSE, FALSE, sizeof(double[3]));
    for (const placed_block *placed = job->around.blocks; placed < job->around.blocks + job->block_count;
         placed++) {
        const block *points = placed->planned->points;
        for (uint32_t i = 0; i < placed->planned->count; i += POINTS_PER_SAMPLE) {
            integer_box one;
            for (int axis = 0; axis < 3; axis++)
                one.min[axis] = one.max[axis] = block_axis(points, axis)[i];
            g_array_append_vals(samples, placed_bounds(&placed->onto, &one).min, 1);
        }
    }
    return samples;
}

static void cut_space(tree_job *job, double (*samples)[3], size_t count, point_cell space, int depth) {
    box bounds = box_empty();
    for (size_t i = 0; i < count; i++)
        box_add(&bounds, samples[i]);
    const int axis = box_longest_axis(&bounds);
    const cut made = {axis, (float)((bounds.min[axis] + bounds.max[axis]) / 2), 0, job->cells->len};
    const size_t index = job->cuts->len;
    g_array_append_val(job->cuts, made);
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        double sample[3];
        memcpy(sample, samples[i], sizeof sample);
        memmove(samples[i], samples[below], sizeof sample);
        memcpy(samples[below], sample, sizeof sample);
        below += sample[axis] < made.limit;
    }
    if (count <= CELL_SAMPLES || below == 0 || below == count || depth == MOST_CUT_DEPTH) {
        space.batches = g_array_new(FALSE, FALSE, sizeof(batch_place));
        g_array_append_val(job->cells, space);
        return;
    }
    point_cell upper = space;
    space.max[axis] = upper.min[axis] = made.limit;
    cut_space(job, samples, below, space, depth + 1);
    cut_at(job, index)->second = job->cuts->len;
    cut_space(job, samples + below, count - below, upper, depth + 1);
}

static void deal_batch(const tree_job *job, size_t index, const box *bounds, batch_place place) {
    const cut *here = cut_at(job, index);
    if (!here->second) {
        g_array_append_val(cell_at(job, here->cell)->batches, place);
        job->around.blocks[place.block].batches_left++;
        return;
    }
    if (bounds->min[here->axis] < here->limit)
        deal_batch(job, index + 1, bounds, place);
    if (bounds->max[here->axis] >= here->limit)
        deal_batch(job, here->second, bounds, place);
}

static void make_cells(tree_job *job) {
    g_autoptr(GArray) samples = take_samples(job);
    cut_space(job, (double(*)[3])(void *)samples->data, samples->len,
              (point_cell){.min = {-INFINITY, -INFINITY, -INFINITY}, .max = {INFINITY, INFINITY, INFINITY}},
              0);
    for (uint32_t i = 0; i < job->block_count; i++) {
        const placed_block *placed = &job->around.blocks[i];
        for (uint32_t batch = 0; batch < batch_count(placed->planned->count); batch++) {
            const box bounds = placed_bounds(&placed->onto, &placed->planned->points->batches[batch]);
            deal_batch(job, 0, &bounds, (batch_place){i, batch});
        }
    }
}

static void build_cell(void *argument, size_t index, int worker) {
    tree_job *job = argument;
    if (worker == 0 && !progress_report(job->progress, (double)index / job->cells->len, NULL))
        job->cancelled = true;
    if (!job->cancelled && !job->tree->stores[worker].failed)
        SIMD_CHOOSE(cell_kernel_table)
            ->build(cell_at(job, index), &job->around, &job->scratches[worker], &job->tree->stores[worker]);
}

static bough join_cells(const tree_job *job, size_t index) {
    const cut *here = cut_at(job, index);
    if (!here->second)
        return cell_at(job, here->cell)->built;
    bough first = join_cells(job, index + 1), second = join_cells(job, here->second);
    bough_join(&first, &second, job->tree->stores);
    return first;
}

static void begin_job(tree_job *job, planned_block *blocks, const tree_options *options) {
    const planned_block *first = blocks;
    const box bounds = affine_apply_box(&first->pose, &first->overview->bounds);
    affine from_tree = affine_identity(), to_rest = affine_invert(&first->pose);
    for (int axis = 0; axis < 3; axis++)
        from_tree.rows[axis][3] = job->tree->origin[axis] =
            CLAMP(options->target[axis], bounds.min[axis], bounds.max[axis]);
    job->around =
        (cell_surroundings){g_new(placed_block, job->block_count), options,           first->overview,
                            affine_join(&to_rest, &from_tree),     first->area_scale, 0};
    job->tree->usual_radius = job->around.usual_radius =
        radius_for(&job->around, first->overview->density.typical_area);
    for (size_t i = 0; i < job->block_count; i++)
        place_block(&job->around.blocks[i], &blocks[i], job->tree->origin);
}

bool point_tree_build(point_tree *tree, planned_block *blocks, size_t count, const tree_options *options,
                      pool *workers, const stp_progress *progress, stp_error *error) {
    const int threads = pool_size(workers);
    *tree = (point_tree){
        .layer = blocks->layer->id, .stores = g_new0(tree_store, threads), .store_count = threads};
    tree_job job = {.tree = tree,
                    .block_count = count,
                    .cuts = g_array_new(FALSE, FALSE, sizeof(cut)),
                    .cells = g_array_new(FALSE, FALSE, sizeof(point_cell)),
                    .scratches = g_new0(arena, threads),
                    .progress = progress};
    begin_job(&job, blocks, options);
    make_cells(&job);
    pool_run(workers, job.cells->len, build_cell, &job);
    const bough whole = join_cells(&job, 0);
    tree->root = bough_seal(&whole, tree->stores);

    bool failed = false;
    for (int i = 0; i < threads; i++) {
        failed |= tree->stores[i].failed;
        arena_free(&job.scratches[i]);
    }
    for (size_t i = 0; i < job.cells->len; i++) {
        tree->points += cell_at(&job, i)->points;
        g_array_unref(cell_at(&job, i)->batches);
    }
    g_array_unref(job.cuts);
    g_array_unref(job.cells);
    g_free(job.scratches);
    g_free(job.around.blocks);
    if (job.cancelled)
        return FAIL(error, STP_ERROR_CANCELLED, "cancelled");
    return !failed || FAIL_MEMORY(error, blocks->layer->name);
}

void point_tree_free(point_tree *tree) {
    for (int i = 0; i < tree->store_count; i++)
        tree_store_free(&tree->stores[i]);
    g_free(tree->stores);
    *tree = (point_tree){0};
}
