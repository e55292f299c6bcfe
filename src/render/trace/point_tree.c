#include "render/trace/point_cell.h"

#include "data/space_cuts.h"

#include <string.h>

enum { POINTS_PER_SAMPLE = 256, CELL_SAMPLES = 96 };

typedef struct {
    point_tree *tree;
    cell_surroundings around;
    size_t block_count;
    space_cuts space;
    GArray *cells;
    arena *scratches;
    const stp_progress *progress;
    atomic_bool cancelled;
} tree_job;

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

static void make_cells(tree_job *job) {
    g_autoptr(GArray) samples = take_samples(job);
    g_autoptr(GArray) reached = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    job->space = space_cuts_make((double(*)[3])(void *)samples->data, samples->len, CELL_SAMPLES, true);
    for (size_t i = 0; i < job->space.cells->len; i++)
        g_array_append_vals(job->cells,
                            &(point_cell){g_array_index(job->space.cells, box, i),
                                          .batches = g_array_new(FALSE, FALSE, sizeof(batch_place))},
                            1);
    for (uint32_t i = 0; i < job->block_count; i++) {
        placed_block *placed = &job->around.blocks[i];
        for (uint32_t batch = 0; batch < batch_count(placed->planned->count); batch++) {
            const box bounds = placed_bounds(&placed->onto, &placed->planned->points->batches[batch]);
            space_cells_in(&job->space, &bounds, g_array_set_size(reached, 0));
            for (size_t each = 0; each < reached->len; each++)
                g_array_append_vals(cell_at(job, g_array_index(reached, uint32_t, each))->batches,
                                    &(batch_place){i, batch}, 1);
            placed->batches_left += reached->len;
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
    const space_cut *here = space_cut_at(&job->space, index);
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
    space_cuts_free(&job.space);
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
