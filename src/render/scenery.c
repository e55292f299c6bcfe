#include "render/scenery.h"

#include "base/fingerprint.h"
#include "render/selection.h"
#include "scene/budget.h"
#include "scene/loader.h"

// More points than this are thinned even where they fit, unless the style gives them a radius.
enum { MOST_POINTS_KEPT_WHOLE = 64000000, MOST_POINTS_PER_PIXEL = 16, USUAL_PIXELS = 1024 };

// As shares of a cloud's size.
static const double LEAST_RADIUS = 1e-7, MOST_RADIUS = 0.015;

// In distances of the camera, how far its target may move before the trees' floats are too coarse.
static const double FARTHEST_FROM_TARGET = 2000;

// What the radius of points depends on, besides their clouds.
typedef struct {
    double given; // or 0
    double pixel; // as a share of a cloud's size
} sizing;

// In steps, so that a little zooming or resizing builds nothing anew.
static sizing sizing_for(const scenery_request *request) {
    const stp_style *style = &request->frame->style;
    const view *looking = &request->drawn->looking;
    const double width =
        request->drawn->narrowest * stp_camera_pixel_size(&request->frame->camera, looking->height);
    return (sizing){style->tracing.radius > 0 || !(style->point_size > 0)
                        ? style->tracing.radius
                        : exp2(round(8 * log2(width / 2)) / 8),
                    exp2(-floor(log2(MIN(MAX(looking->width, looking->height), USUAL_PIXELS))))};
}

// This and the next three are called with the scene's lock held.
static uint64_t content_stamp(const scenery_request *request, const sizing *sizes) {
    const stp_scene *scene = request->scene;
    uint64_t print = 0;
    for (size_t i = 0; i < scene->clouds->len; i++) {
        const cloud *layer = scene_cloud(scene, i);
        if (!layer_shows(layer))
            continue;
        const uint64_t stamps[] = {layer->overview->stamp, request->colors->stamp,
                                   request->drawn->shown.stamp};
        FINGERPRINT(&print, stamps);
        FINGERPRINT(&print, layer->pose);
        FINGERPRINT(&print, *sizes);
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

static tree_options options_for(const scenery_request *request, const sizing *sizes,
                                const planned_block *planned) {
    const box bounds = affine_apply_box(&planned->pose, &planned->overview->bounds);
    const bool spread = box_longest_side(&bounds) > 0;
    const double size = spread ? box_longest_side(&bounds) : request->frame->camera.distance,
                 shown = spread ? (double)planned->layer->points * request->drawn->shown.share : 1;
    return (tree_options){sizes->given,
                          size * fmax(least_point_width((uint64_t)shown) * sizes->pixel / 2, LEAST_RADIUS),
                          size * MOST_RADIUS, request->frame->camera.target};
}

static bool build_trees(scenery *self, const scenery_request *request, const sizing *sizes,
                        const stp_progress *progress, stp_error *error) {
    plan *drawn = request->drawn;
    pool *workers = request->scene->context->workers;
    pool_run(workers, drawn->blocks->len, mark_block, drawn);
    g_autoptr(GArray) trees = g_array_new(FALSE, TRUE, sizeof(point_tree));
    g_array_set_clear_func(trees, clear_tree);
    for (size_t first = 0, end = 0, count = drawn->blocks->len; first < count; first = end) {
        while (end < count && plan_block(drawn, end)->layer == plan_block(drawn, first)->layer)
            end++;
        const tree_options options = options_for(request, sizes, plan_block(drawn, first));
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
static bool renew_trees(scenery *self, const scenery_request *request, const sizing *sizes,
                        const stp_progress *progress, stp_error *error) {
    stp_scene *scene = request->scene;
    g_clear_pointer(&self->trees, g_array_unref);
    pthread_mutex_lock(&scene->lock);
    plan_visible(request->drawn, scene, request->colors, request->visible, 0, request->visible->len);
    if (request->only_rays && scene->options.only_style && !isfinite(request->drawn->points_per_pixel))
        for (size_t i = 0; i < scene->clouds->len; i++)
            budget_keep_only_samples(scene, scene_cloud(scene, i));
    pthread_mutex_unlock(&scene->lock);
    const bool built = build_trees(self, request, sizes, progress, error);
    plan_clear(request->drawn);
    return built;
}

static bool update_trees(scenery *self, const scenery_request *request, const sizing *sizes,
                         scenery_state *out, stp_error *error) {
    stp_scene *scene = request->scene;
    const stp_frame *frame = request->frame;
    const bool waits = request->waits;
    double moved[3];
    vector_subtract(moved, frame->camera.target, self->target);
    pthread_mutex_lock(&scene->lock);
    const uint64_t content = content_stamp(request, sizes);
    const bool chooses = frame->detail == STP_DETAIL_COMPLETE ||
                         (!is_loading(scene) && (frame->detail != STP_DETAIL_PREVIEW || content == 0)),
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
        !renew_trees(self, request, sizes, progress_stage_begin(&stage, frame->progress, loading, 1), error))
        return false;
    self->content = content;
    self->detail = detail;
    self->thinned = isfinite(request->drawn->points_per_pixel);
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

// A square view that holds the same rays, about as densely.
static view view_like(const stp_ray_grids *grids) {
    double sides[2], target[3];
    for (int side = 0; side < 2; side++)
        sides[side] = CLAMP(fmax(grids->start_size[side], grids->end_size[side]), grids->distance * 1e-9,
                            grids->distance * 1e9);
    const double widest = fmax(sides[0], sides[1]),
                 cell = fmin(sides[0] / grids->cells[0], sides[1] / grids->cells[1]);
    stp_camera camera = {.fov_degrees = atan(widest / 2 / grids->distance) * 360 / M_PI,
                         .orthographic = fmax(grids->start_size[0], grids->start_size[1]) > widest / 2};
    vector_add_scaled(target, grids->start, grids->forward, grids->distance);
    stp_camera_look_at(&camera, grids->start, target);
    const int pixels = (int)fmin(ceil(widest / cell), STP_PICTURE_MAX_SIDE);
    const box none = box_empty();
    return view_from_camera(&camera, pixels, pixels, &none);
}

bool scenery_update(scenery *self, const scenery_request *request, scenery_state *out, stp_error *error) {
    plan *drawn = request->drawn;
    const float per_pixel = drawn->points_per_pixel;
    const view looking = drawn->looking;
    const sizing sizes = sizing_for(request);
    plan_clear(drawn);
    drawn->surrounds = true;
    drawn->looking = request->seen_by ? view_like(request->seen_by) : looking;
    const bool updated = update_trees(self, request, &sizes, out, error);
    drawn->looking = looking;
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
    const sizing sizes = sizing_for(request);
    pthread_mutex_lock(&request->scene->lock);
    const uint64_t content = content_stamp(request, &sizes);
    pthread_mutex_unlock(&request->scene->lock);
    return content ^ world_fingerprint(request->drawn);
}
