#include "render/scenery.h"

#include "base/fingerprint.h"
#include "render/selection.h"
#include "scene/budget.h"
#include "scene/loader.h"

// More points than this are thinned even where they fit, unless the style gives them a radius.
enum { MOST_POINTS_KEPT_WHOLE = 64000000, MOST_POINTS_PER_PIXEL = 16 };

// As shares of a cloud's size. A picture is taken to be a thousand pixels across.
static const double LEAST_RADIUS = 1e-7, MOST_RADIUS = 0.015, RADIUS_PER_PIXEL = 0.0005;

// In distances of the camera, how far its target may move before the trees' floats are too coarse.
static const double FARTHEST_FROM_TARGET = 2000;

// In steps, so that a little zooming builds nothing anew.
static double given_radius(const scenery_request *request) {
    const stp_style *style = &request->frame->style;
    if (style->tracing.radius > 0 || !(style->point_size > 0))
        return style->tracing.radius;
    const double pixel = stp_camera_pixel_size(&request->frame->camera, request->drawn->looking.height);
    return exp2(round(8 * log2(request->drawn->narrowest * pixel / 2)) / 8);
}

// This and the next three are called with the scene's lock held.
static uint64_t content_stamp(const scenery_request *request) {
    const stp_scene *scene = request->scene;
    const double radius = given_radius(request);
    uint64_t print = 0;
    for (size_t i = 0; i < scene->clouds->len; i++) {
        const cloud *layer = scene_cloud(scene, i);
        if (!layer_shows(layer))
            continue;
        const uint64_t stamps[] = {layer->overview->stamp, request->colors->stamp,
                                   request->drawn->shown.stamp};
        FINGERPRINT(&print, stamps);
        FINGERPRINT(&print, layer->pose);
        FINGERPRINT(&print, radius);
    }
    return print;
}

static bool is_loading(const stp_scene *scene) {
    for (size_t i = 0; i < scene->clouds->len; i++)
        if (scene_cloud(scene, i)->visible && !scene_cloud(scene, i)->paused &&
            cloud_is_loading(scene_cloud(scene, i)))
            return true;
    return false;
}

static uint64_t count_points(const GArray *visible, uint64_t *detail) {
    uint64_t points = 0;
    *detail = 0;
    for (size_t i = 0; i < visible->len; i++) {
        const uint32_t needed = g_array_index(visible, visible_block, i).needed;
        points += needed;
        FINGERPRINT(detail, needed);
    }
    return points;
}

// As many as fit in memory beside their trees. Returns what stands for their numbers.
static uint64_t choose_points(scenery *self, const scenery_request *request) {
    stp_scene *scene = request->scene;
    const stp_style *style = &request->frame->style;
    const uint64_t besides = request->other_bytes + world_mesh_bytes(request->drawn),
                   lendable = budget_lendable(scene, self->lent_bytes);
    float *per_pixel = &request->drawn->points_per_pixel;
    for (int round = 0;; round++) {
        *per_pixel = round == 0 ? INFINITY : ldexpf(MOST_POINTS_PER_PIXEL, 1 - round);
        uint64_t detail;
        select_visible(request->visible, scene, request->drawn);
        const uint64_t points = count_points(request->visible, &detail),
                       bytes = points * TREE_BYTES_PER_POINT;
        budget_lend(scene, &self->lent_bytes, bytes + besides);
        const bool worth_it = isfinite(*per_pixel) || points <= MOST_POINTS_KEPT_WHOLE || style->all_points ||
                              style->tracing.radius > 0;
        if ((worth_it && bytes <= lendable - MIN(besides / 2, lendable / 2) &&
             selection_fits(scene, request->visible)) ||
            *per_pixel < 1e-3F)
            return detail;
    }
}

static void clear_tree(void *tree) {
    point_tree_free(tree);
}

static void mark_block(void *argument, size_t index, int worker) {
    (void)worker;
    plan *drawn = argument;
    const planned_block *planned = plan_block(drawn, index);
    if (planned->filtered)
        point_filter_mark(&drawn->shown, planned->file, planned->points);
}

static tree_options options_for(const scenery_request *request, const planned_block *planned) {
    const box bounds = affine_apply_box(&planned->pose, &planned->overview->bounds);
    const double size =
        box_longest_side(&bounds) > 0 ? box_longest_side(&bounds) : request->frame->camera.distance;
    return (tree_options){
        given_radius(request),
        size * fmax(least_point_width(planned->layer->points) * RADIUS_PER_PIXEL, LEAST_RADIUS),
        size * MOST_RADIUS, request->frame->camera.target};
}

static bool build_trees(scenery *self, const scenery_request *request, const stp_progress *progress,
                        stp_error *error) {
    plan *drawn = request->drawn;
    pool *workers = request->scene->context->workers;
    pool_run(workers, drawn->blocks->len, mark_block, drawn);
    g_autoptr(GArray) trees = g_array_new(FALSE, TRUE, sizeof(point_tree));
    g_array_set_clear_func(trees, clear_tree);
    for (size_t first = 0, end = 0, count = drawn->blocks->len; first < count; first = end) {
        while (end < count && plan_block(drawn, end)->layer == plan_block(drawn, first)->layer)
            end++;
        const tree_options options = options_for(request, plan_block(drawn, first));
        progress_stage stage;
        g_array_set_size(trees, trees->len + 1);
        if (!point_tree_build(&g_array_index(trees, point_tree, trees->len - 1), plan_block(drawn, first),
                              end - first, &options, workers,
                              progress_stage_begin(&stage, progress, (double)first / (double)count,
                                                   (double)end / (double)count),
                              error))
            return false;
    }
    self->trees = g_steal_pointer(&trees);
    memcpy(self->target, request->frame->camera.target, sizeof self->target);
    return true;
}

// A scene that is made for one style needs its blocks no more once all their points are in trees, so those
// can take their place.
static bool renew_trees(scenery *self, const scenery_request *request, const stp_progress *progress,
                        stp_error *error) {
    stp_scene *scene = request->scene;
    g_clear_pointer(&self->trees, g_array_unref);
    pthread_mutex_lock(&scene->lock);
    plan_visible(request->drawn, scene, request->colors, request->visible, 0, request->visible->len);
    if (request->only_rays && scene->options.only_style && !isfinite(request->drawn->points_per_pixel))
        for (size_t i = 0; i < scene->clouds->len; i++)
            budget_keep_only_samples(scene, scene_cloud(scene, i));
    pthread_mutex_unlock(&scene->lock);
    const bool built = build_trees(self, request, progress, error);
    plan_clear(request->drawn);
    return built;
}

static bool update_trees(scenery *self, const scenery_request *request, scenery_state *out,
                         stp_error *error) {
    stp_scene *scene = request->scene;
    const stp_frame *frame = request->frame;
    const bool waits = frame->detail == STP_DETAIL_COMPLETE;
    double moved[3];
    vector_subtract(moved, frame->camera.target, self->target);
    pthread_mutex_lock(&scene->lock);
    const uint64_t content = content_stamp(request);
    const bool chooses =
                   waits || (!is_loading(scene) && (frame->detail != STP_DETAIL_PREVIEW || content == 0)),
               near = vector_length(moved) <= FARTHEST_FROM_TARGET * frame->camera.distance;
    const uint64_t detail = chooses ? choose_points(self, request) : 0;
    out->usable = self->trees && content == self->content;
    out->final = chooses && out->usable && detail == self->detail && near;
    out->wished = chooses && !out->final;
    out->completeness = out->wished ? wish_for_all(scene, request->visible) : 1;
    if (waits && out->wished)
        g_clear_pointer(&self->trees, g_array_unref);
    budget_trim(scene);
    pthread_mutex_unlock(&scene->lock);
    if (!out->wished || (!waits && out->completeness < 1))
        return true;
    const double loading = 0.8 * (1 - out->completeness);
    progress_stage stage;
    if ((waits && !loader_finish(scene, progress_stage_begin(&stage, frame->progress, 0, loading), error)) ||
        !renew_trees(self, request, progress_stage_begin(&stage, frame->progress, loading, 1), error))
        return false;
    self->content = content;
    self->detail = detail;
    *out = (scenery_state){true, true, true, 1};
    return true;
}

static bool make_world(scenery *self, const scenery_request *request, stp_error *error) {
    stp_scene *scene = request->scene;
    g_autofree traced_cloud *clouds = g_new0(traced_cloud, self->trees->len);
    self->stamp = world_fingerprint(request->drawn);
    FINGERPRINT(&self->stamp, self->content);
    FINGERPRINT(&self->stamp, self->detail);
    pthread_mutex_lock(&scene->lock);
    for (size_t i = 0; i < self->trees->len; i++) {
        clouds[i].tree = &g_array_index(self->trees, point_tree, i);
        const layer_entry *layer = scene_find_layer(scene, clouds[i].tree->layer);
        clouds[i].look = layer ? material_of(&layer->style) : clouds[i].look;
        FINGERPRINT(&self->stamp, clouds[i].look);
    }
    pthread_mutex_unlock(&scene->lock);
    return world_make(&self->objects, request->drawn, clouds, self->trees->len, scene->context->workers,
                      request->frame->progress, error);
}

bool scenery_update(scenery *self, const scenery_request *request, scenery_state *out, stp_error *error) {
    plan *drawn = request->drawn;
    const float per_pixel = drawn->points_per_pixel;
    plan_clear(drawn);
    drawn->surrounds = true;
    const bool updated = update_trees(self, request, out, error);
    drawn->surrounds = false;
    drawn->points_per_pixel = per_pixel;
    selection_clear(request->visible);
    out->usable &= request->frame->detail != STP_DETAIL_PREVIEW || world_has_meshes(&self->objects, drawn);
    return updated && (!out->usable || make_world(self, request, error));
}

void scenery_free(scenery *self, stp_scene *scene) {
    world_free(&self->objects);
    g_clear_pointer(&self->trees, g_array_unref);
    if (self->lent_bytes > 0) {
        pthread_mutex_lock(&scene->lock);
        budget_lend(scene, &self->lent_bytes, 0);
        pthread_mutex_unlock(&scene->lock);
    }
    *self = (scenery){0};
}

uint64_t scenery_fingerprint(const scenery_request *request) {
    pthread_mutex_lock(&request->scene->lock);
    const uint64_t content = content_stamp(request);
    pthread_mutex_unlock(&request->scene->lock);
    return content ^ world_fingerprint(request->drawn);
}
