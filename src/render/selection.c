#include "render/selection.h"

#include "render/cull_kernels.h"
#include "scene/budget.h"
#include "scene/loader.h"

// The ids of a pass's points have to fit in 32 bits.
static const uint64_t MOST_PASS_POINTS = UINT64_C(1) << 31;
static const float INTEREST_OUT_OF_VIEW = 1.0F / 16;

static visible_block *visible_at(const GArray *visible, size_t index) {
    return &g_array_index(visible, visible_block, index);
}

void selection_clear(GArray *visible) {
    for (size_t i = 0; i < visible->len; i++)
        cloud_release(visible_at(visible, i)->layer);
    g_array_set_size(visible, 0);
}

static detail_rule rule_for(const visible_block *seen) {
    return (detail_rule){seen->slot->detail[0], seen->slot->detail[1],
                         (float)cloud_overview_share(seen->layer)};
}

// A block that is read on demand is judged by its box, whether or not it has been read.
static float slot_area(const survey *overview, const cloud_slot *slot) {
    if (slot->sample)
        return mean_point_area(overview, &slot->to_scene, slot->sample, 0, slot->sample->count);
    box bounds = place_box(&slot->to_scene, &slot->bounds);
    double middle[3];
    for (int axis = 0; axis < 3; axis++)
        middle[axis] = (bounds.min[axis] + bounds.max[axis]) / 2;
    return survey_area(overview, middle);
}

static float block_share(const plan *drawn, const visible_block *seen) {
    cloud_slot *slot = seen->slot;
    if (!isfinite(drawn->points_per_pixel))
        return INFINITY;
    const survey *overview = seen->layer->overview;
    if (slot->area_stamp != overview->stamp) {
        slot->area_stamp = overview->stamp;
        slot->area = slot_area(overview, slot);
    }
    detail_rule rule = rule_for(seen);
    return share_needed(drawn, &rule, slot->area * seen->area_scale * seen->interest, seen->nearest);
}

static uint32_t points_needed(const plan *drawn, const visible_block *seen) {
    const uint32_t total = seen->slot->total;
    const float share = block_share(drawn, seen);
    return share <= 0 ? 0 : level_end(total, fmaxf((float)total * share, LEAST_SAMPLE_POINTS));
}

// A whole block may have finer ones under it, which then hold the rest of what is needed.
static float thinning_of(const plan *drawn, const visible_block *seen, uint32_t count) {
    const float *detail = seen->slot->detail, share = count < seen->slot->total
                                                          ? (float)count / (float)seen->slot->total
                                                          : fmaxf(block_share(drawn, seen), 1);
    return 1 / fminf(detail[0] + share * (detail[1] - detail[0]), 1);
}

// What is out of view shows only in shadows and mirrors, where less detail will do. `off_middle` is in
// heights of the picture.
static void judge_surroundings(visible_block *seen, const view *looking, bool in_view, float off_middle) {
    const affine to_scene = affine_join(&seen->pose, &seen->slot->to_scene);
    const box bounds = place_box(&to_scene, &seen->slot->bounds);
    double apart[3];
    for (int axis = 0; axis < 3; axis++) {
        const double eye = looking->target[axis] - looking->rows[2][axis] * looking->rows[2][3];
        apart[axis] = eye - CLAMP(eye, bounds.min[axis], bounds.max[axis]);
    }
    seen->nearest = fmaxf((float)vector_length(apart), looking->near);
    seen->interest =
        in_view ? 1 : INTEREST_OUT_OF_VIEW / (looking->orthographic ? 1 + off_middle * off_middle : 1);
}

static projection slot_projection(const view *looking, const visible_block *seen) {
    affine to_scene = affine_join(&seen->pose, &seen->slot->to_scene);
    return view_projection(looking, &to_scene, &seen->slot->bounds);
}

void select_visible(GArray *visible, const stp_scene *scene, const plan *drawn) {
    const cull_kernels *kernels = SIMD_CHOOSE(cull_kernel_table);
    const view *looking = &drawn->looking;
    selection_clear(visible);
    for (size_t i = 0; i < scene->clouds->len; i++) {
        cloud *layer = scene_cloud(scene, i);
        for (cloud_slot *slot = layer->slots; layer_shows(layer) && slot < layer->slots + layer->slot_count;
             slot++) {
            if (!slot->placed)
                continue;
            visible_block seen = {.layer = layer,
                                  .slot = slot,
                                  .pose = layer->pose,
                                  .area_scale = layer->area_scale,
                                  .interest = 1};
            projection onto = slot_projection(looking, &seen);
            footprint print;
            kernels->project_boxes(looking, &onto, &slot->bounds, 1, &print);
            bool in_view = footprint_shows(&print, looking, drawn->widest / 2 + 1);
            if (!in_view && !drawn->surrounds)
                continue;
            float middle_x = (float)looking->width / 2, middle_y = (float)looking->height / 2;
            float off_middle = fmaxf(fmaxf(print.left - middle_x, middle_x - print.right),
                                     fmaxf(print.top - middle_y, middle_y - print.bottom));
            seen.nearest = print.nearest;
            if (drawn->surrounds)
                judge_surroundings(&seen, looking, in_view, off_middle / (float)looking->height);
            seen.urgency = view_magnification(looking, seen.nearest) / (middle_y + fmaxf(off_middle, 0));
            seen.needed = points_needed(drawn, &seen);
            if (seen.needed == 0)
                continue;
            seen.urgency *=
                1 + 1e3F * (1 - slot->detail[0]) * (float)slot->part->on_demand; // coarse nodes before fine
            cloud_keep(layer);
            g_array_append_val(visible, seen);
        }
    }
}

static void wish_for(stp_scene *scene, const GArray *visible, size_t first, size_t end) {
    loader_clear_wishes(scene);
    for (size_t i = first; i < end; i++) {
        const visible_block *seen = visible_at(visible, i);
        if (!seen->layer->removed)
            loader_wish(scene, seen->layer, seen->slot, seen->needed, seen->urgency);
    }
    loader_publish_wishes(scene);
}

static size_t end_of_pass(const stp_scene *scene, const GArray *visible, size_t first) {
    uint64_t bytes = 0, points = 0;
    for (size_t i = first; i < visible->len; i++) {
        const visible_block *seen = visible_at(visible, i);
        bytes += budget_wish_cost(scene, seen->slot, seen->needed);
        points += seen->needed + BATCH_POINTS;
        if (i > first && (bytes > budget_for_wishes(scene) || points > MOST_PASS_POINTS))
            return i;
    }
    return visible->len;
}

bool selection_fits(const stp_scene *scene, const GArray *visible) {
    return end_of_pass(scene, visible, 0) == visible->len;
}

size_t wish_for_pass(stp_scene *scene, const GArray *visible, size_t first) {
    size_t end = end_of_pass(scene, visible, first);
    wish_for(scene, visible, first, end);
    return end;
}

double wish_for_all(stp_scene *scene, GArray *visible) {
    for (int halvings = 0; halvings < 16 && !selection_fits(scene, visible); halvings++) {
        for (visible_block *seen = visible_at(visible, 0); seen < visible_at(visible, visible->len); seen++)
            seen->needed = level_end(seen->slot->total, MAX(seen->needed / 2, LEAST_SAMPLE_POINTS));
    }
    wish_for(scene, visible, 0, visible->len);
    uint64_t needed = 0, present = 0;
    for (size_t i = 0; i < visible->len; i++) {
        const visible_block *seen = visible_at(visible, i);
        needed += seen->needed;
        present += seen->slot->part->lost ? seen->needed : MIN(seen->needed, slot_count_held(seen->slot));
    }
    return present == needed ? 1 : (double)present / (double)needed;
}

void plan_visible(plan *drawn, const stp_scene *scene, const color_scheme *colors, const GArray *visible,
                  size_t first, size_t end) {
    plan_clear(drawn);
    for (size_t i = first; i < end; i++) {
        const visible_block *seen = visible_at(visible, i);
        const cloud_slot *slot = seen->slot;
        uint32_t thinned = slot->points ? points_needed(drawn, seen) : 0,
                 count = MIN(MIN(seen->needed, slot_count_held(slot)), thinned);
        if (count == 0)
            continue;
        planned_block planned = {.layer = cloud_keep(seen->layer),
                                 .overview = survey_keep(seen->layer->overview),
                                 .points = block_keep(slot->points),
                                 .file = slot->part->file,
                                 .to_scene = slot->to_scene,
                                 .pose = seen->pose,
                                 .area_scale = seen->area_scale,
                                 .detail = rule_for(seen),
                                 .count = count,
                                 .thinning = drawn->surrounds ? thinning_of(drawn, seen, count) : 1,
                                 .outline = slot->outline,
                                 .onto = slot_projection(&drawn->looking, seen),
                                 .filtered = point_filter_applies(&drawn->shown, slot->part->file)};
        const planned_block *before =
            drawn->blocks->len > 0 ? plan_block(drawn, drawn->blocks->len - 1) : NULL;
        bool alike = before && before->file == planned.file && !placement_reprojects(planned.file->input.way);
        planned.paint = alike ? before->paint : painter_for(colors, scene, slot);
        g_array_append_val(drawn->blocks, planned);
    }
}
