#include "render/plan.h"

#include "render/cull_kernels.h"

#include <string.h>

void plan_clear(plan *drawn) {
    for (size_t i = 0; i < drawn->blocks->len; i++) {
        planned_block *planned = plan_block(drawn, i);
        block_release(planned->points);
        survey_release(planned->overview);
        cloud_release(planned->layer);
    }
    g_array_set_size(drawn->blocks, 0);
    drawn->batch_count = 0;
}

void plan_clear_surfaces(plan *drawn) {
    for (size_t i = 0; i < drawn->surfaces->len; i++) {
        surface_release(plan_surface(drawn, i)->shape);
        texture_release(plan_surface(drawn, i)->image);
    }
    g_array_set_size(drawn->surfaces, 0);
}

void plan_clear_volumes(plan *drawn) {
    for (size_t i = 0; i < drawn->volumes.count; i++) {
        field_release(drawn->volumes.volumes[i].voxels);
        transfer_release(drawn->volumes.volumes[i].tables);
    }
    drawn->volumes.count = 0;
}

void plan_free(plan *drawn) {
    plan_clear_volumes(drawn);
    plan_clear_surfaces(drawn);
    g_array_unref(drawn->surfaces);
    plan_clear(drawn);
    g_array_unref(drawn->blocks);
    g_free(drawn->batches);
    point_filter_free(&drawn->shown);
}

float mean_point_area(const survey *overview, const affine *to_scene, const block *points, uint32_t first,
                      uint32_t count) {
    enum { PROBES = 6 };
    float sum = 0;
    for (uint32_t probe = 0; probe < PROBES; probe++) {
        double position[3];
        place_point(to_scene, points, first + (2 * probe + 1) * count / (2 * PROBES), position);
        sum += survey_area(overview, position);
    }
    return sum / PROBES;
}

static float batch_area(const planned_block *planned, uint32_t batch) {
    block *points = planned->points;
    if (points->areas_stamp != planned->overview->stamp) {
        points->areas_stamp = planned->overview->stamp;
        for (uint32_t i = 0; i < batch_count(points->count); i++)
            points->batch_areas[i] = -1;
    }
    // Only from points that every prefix with this batch holds, so that all prefixes draw alike.
    uint32_t first = batch * BATCH_POINTS;
    uint32_t end =
        batch == 0 ? level_end(points->total, LEAST_SAMPLE_POINTS) : level_end(points->total, first + 1);
    if (points->batch_areas[batch] < 0)
        points->batch_areas[batch] = mean_point_area(planned->overview, &planned->to_scene, points, first,
                                                     MIN(MIN(end, points->count) - first, BATCH_POINTS));
    return points->batch_areas[batch] * planned->area_scale;
}

static planned_batch plan_batch(const plan *drawn, uint32_t index, uint32_t batch, const footprint *print) {
    const planned_block *planned = plan_block(drawn, index);
    const view *looking = &drawn->looking;
    uint32_t first = batch * BATCH_POINTS, total = planned->points->total;
    planned_batch out = {.block = index, .first = (uint16_t)first, .widest = drawn->narrowest};
    if (!footprint_shows(print, looking, drawn->widest / 2 + 1))
        return out;
    bool adapts = drawn->widest > drawn->narrowest, thins = isfinite(drawn->points_per_pixel);
    float area = adapts || thins ? batch_area(planned, batch) : 0;
    // The bounds of a batch that is cut short depend on how much of its block is in memory.
    bool cut_short = planned->count < MIN(first + BATCH_POINTS, total);
    if (thins && batch > 0 && !cut_short &&
        (float)level_start(total, first + BATCH_POINTS / 2) >=
            (float)total * share_needed(drawn, &planned->detail, area, print->nearest))
        return out;
    if (adapts) {
        area *= planned->outline ? (float)total / 20 : 1; // dots, not a closed surface
        out.width = closing_width(area) * (float)looking->focal;
        // A little more, so that no point of the batch can round to wider than this.
        float widest = closing_width(area) * view_magnification(looking, print->nearest) * 1.001F;
        out.widest = CLAMP(widest > POINT_GROWS_FROM ? widest : 0, drawn->narrowest, drawn->widest);
    }
    float margin = (out.widest - 1) / 2 + 0.25F; // the last is for rounding
    if (!footprint_shows(print, looking, margin))
        return out;
    out.reaches_eye = print->nearest <= 2 * looking->near;
    out.count = (uint16_t)MIN(BATCH_POINTS, planned->count - first);
    out.left = clamp_pixel(print->left - margin, looking->width);
    out.right = clamp_pixel(print->right + margin, looking->width);
    out.top = clamp_pixel(print->top - margin, looking->height);
    out.bottom = clamp_pixel(print->bottom + margin, looking->height);
    return out;
}

static void plan_one_block(void *job, size_t index, int worker) {
    (void)worker;
    plan *drawn = job;
    const planned_block *planned = plan_block(drawn, index);
    footprint prints[MAX_RUN_POINTS / BATCH_POINTS];
    uint32_t batches = batch_count(planned->count);
    SIMD_CHOOSE(cull_kernel_table)
        ->project_boxes(&drawn->looking, &planned->onto, planned->points->batches, batches, prints);
    for (uint32_t batch = 0; batch < batches; batch++)
        drawn->batches[planned->first_batch + batch] =
            plan_batch(drawn, (uint32_t)index, batch, &prints[batch]);
    if (planned->filtered)
        point_filter_mark(&drawn->shown, planned->file, planned->points);
}

bool plan_batches(plan *drawn, pool *workers) {
    size_t count = 0;
    for (size_t i = 0; i < drawn->blocks->len; i++) {
        plan_block(drawn, i)->first_batch = count;
        count += batch_count(plan_block(drawn, i)->count);
    }
    if (count > drawn->batch_capacity) {
        g_free(drawn->batches);
        drawn->batches = g_try_new(planned_batch, count + count / 4);
        drawn->batch_capacity = drawn->batches ? count + count / 4 : 0;
        if (!drawn->batches)
            return false;
    }
    pool_run(workers, drawn->blocks->len, plan_one_block, drawn);

    drawn->batch_count = 0;
    for (size_t i = 0; i < count; i++) {
        planned_batch batch = drawn->batches[i];
        if (batch.count == 0)
            continue;
        drawn->blocks_drawn +=
            drawn->batch_count == 0 || drawn->batches[drawn->batch_count - 1].block != batch.block;
        drawn->points_drawn += batch.count;
        drawn->batches[drawn->batch_count++] = batch;
    }
    return true;
}
