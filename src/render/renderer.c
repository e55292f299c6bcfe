// A frame from start to end: settle the style, select blocks, have them loaded, plan, draw, annotate.
#include "render/renderer.h"

#include "render/overlay.h"
#include "render/panels.h"
#include "render/selection.h"
#include "scene/loader.h"

#include <string.h>

static const float COMPLETE_POINTS_PER_PIXEL = 4, FEWEST_POINTS_PER_PIXEL = 0.35F, MOST_PREVIEW_BOOST = 4;
static const float RARE_SHARE = 0.01F;
static const double WIDEST_ADAPTED_POINT = 20, DEFAULT_PREVIEW_MS = 20, MOST_COARSENESS = 576;

stp_renderer *stp_renderer_create(stp_scene *scene, stp_backend kind, stp_error *error) {
    backend *drawer =
        kind == STP_BACKEND_CPU ? NULL : gl_backend_create(scene->context, kind == STP_BACKEND_AUTO, error);
    if (!drawer && kind == STP_BACKEND_GPU)
        return NULL;
    stp_renderer *renderer = g_new0(stp_renderer, 1);
    renderer->scene = scene;
    renderer->drawer = drawer ? drawer : cpu_backend_create(scene->context);
    renderer->may_fall_back = drawer && kind == STP_BACKEND_AUTO;
    renderer->visible = g_array_new(FALSE, FALSE, sizeof(visible_block));
    renderer->drawn.blocks = g_array_new(FALSE, FALSE, sizeof(planned_block));
    renderer->drawn.surfaces = g_array_new(FALSE, FALSE, sizeof(planned_surface));
    renderer->preview_points_per_pixel = 1;
    renderer->preview_coarseness = 9;
    renderer->nothing = g_array_new(FALSE, FALSE, 1);
    return renderer;
}

void stp_renderer_destroy(stp_renderer *renderer) {
    if (!renderer)
        return;
    renderer->drawer->destroy(renderer->drawer);
    tracer_free(&renderer->rays);
    scenery_free(&renderer->targets, renderer->scene);
    cameras_free(&renderer->cameras);
    geometry_free(&renderer->others);
    volumes_free(&renderer->volumes);
    stp_picture_free(&renderer->panel);
    plan_free(&renderer->drawn);
    g_array_unref(renderer->visible);
    g_array_unref(renderer->nothing);
    g_free(renderer);
}

const char *stp_renderer_name(const stp_renderer *renderer) {
    return renderer->drawer->name;
}

static void settle_view(plan *drawn, const stp_scene *scene, const stp_frame *frame, double scale,
                        const box *bounds, const stp_picture *picture) {
    float typical_area = 0;
    uint64_t most_points = 0;
    for (size_t i = 0; i < scene->clouds->len; i++) {
        const cloud *layer = scene_cloud(scene, i);
        if (!layer_shows(layer))
            continue;
        if (layer->points > most_points)
            typical_area = layer->overview->density.typical_area * layer->area_scale;
        most_points = MAX(most_points, layer->points);
    }
    const stp_style *style = &frame->style;
    drawn->looking = view_from_camera(&frame->camera, picture->width, picture->height, bounds);
    bool adapts = !(style->point_size > 0);
    double narrowest = (adapts ? least_point_width(most_points) : style->point_size) * scale;
    drawn->narrowest = (float)CLAMP(narrowest, POINT_LEAST_PIXELS, 64);
    drawn->widest = adapts ? (float)(WIDEST_ADAPTED_POINT * scale) : drawn->narrowest;
    drawn->points_per_pixel = style->all_points ? INFINITY : COMPLETE_POINTS_PER_PIXEL;

    // The light compares points that lie a point's width apart. Any nearer, and it would outline each one.
    double width = closing_width(typical_area) / stp_camera_pixel_size(&frame->camera, picture->height);
    width = CLAMP(width, drawn->narrowest, drawn->widest);
    int radius = (int)CLAMP(lround(0.6 * width), lround(scale), MOST_LIGHT_RADIUS);
    drawn->look = (finish){.fill_holes = adapts,
                           .light_radius = style->edl ? radius : 0,
                           .light_slope = (float)(drawn->looking.focal / radius),
                           .background = style->background};
}

static bool draw_pass(stp_renderer *renderer, size_t first, size_t end, stp_picture *picture,
                      stp_error *error) {
    stp_scene *scene = renderer->scene;
    pthread_mutex_lock(&scene->lock);
    plan_visible(&renderer->drawn, scene, &renderer->colors, renderer->visible, first, end);
    pthread_mutex_unlock(&scene->lock);
    if (!plan_batches(&renderer->drawn, scene->context->workers))
        return FAIL_MEMORY(error, "drawing");
    return renderer->drawer->draw(renderer->drawer, &renderer->drawn, first == 0,
                                  end == renderer->visible->len ? picture : NULL, error);
}

// A picture that needs more than fits in memory is drawn in several passes.
static bool draw_complete(stp_renderer *renderer, const stp_frame *frame, stp_picture *picture,
                          stp_error *error) {
    stp_scene *scene = renderer->scene;
    size_t first = 0;
    do {
        plan_clear(&renderer->drawn);
        pthread_mutex_lock(&scene->lock);
        size_t end = wish_for_pass(scene, renderer->visible, first);
        pthread_mutex_unlock(&scene->lock);
        if (!loader_finish(scene, frame->progress, error) || !draw_pass(renderer, first, end, picture, error))
            return false;
        first = end;
    } while (first < renderer->visible->len);
    return true;
}

static void adapt_preview(stp_renderer *renderer, const stp_frame *frame, double milliseconds) {
    double spare = (frame->preview_ms > 0 ? frame->preview_ms : DEFAULT_PREVIEW_MS) / milliseconds;
    // Detail that changed with every frame would shimmer.
    if (spare >= 0.9 && spare <= 1.25)
        return;
    renderer->preview_points_per_pixel =
        CLAMP(renderer->preview_points_per_pixel * (float)CLAMP(spare, 0.5, 1.15), FEWEST_POINTS_PER_PIXEL,
              COMPLETE_POINTS_PER_PIXEL);
    if (renderer->drawn.volumes.count > 0)
        renderer->preview_coarseness =
            CLAMP(renderer->preview_coarseness / CLAMP(spare, 0.25, 1.15), 1, MOST_COARSENESS);
}

static scenery_request request_for(stp_renderer *renderer, const stp_frame *frame,
                                   const stp_picture *picture) {
    const bool rays = stp_style_uses_rays(&frame->style);
    return (scenery_request){
        renderer->scene,
        frame,
        &renderer->drawn,
        &renderer->colors,
        renderer->visible,
        .other_bytes = rays ? tracer_bytes(&frame->style, picture->width, picture->height) : 0,
        .only_rays = rays,
        .waits = frame->detail == STP_DETAIL_COMPLETE};
}

// All but the choice of points, which comes after whatever draping has had loaded.
static bool settle_frame(stp_renderer *renderer, const stp_frame *frame, const stp_picture *picture,
                         bool *final, stp_error *error) {
    stp_scene *scene = renderer->scene;
    plan *drawn = &renderer->drawn;
    box bounds = box_empty();
    double line_scale = overlay_scale(frame, picture);
    renderer->camera = frame->camera;
    pthread_mutex_lock(&scene->lock);
    bool settled = point_filter_update(&drawn->shown, scene, &frame->style, error) &&
                   color_scheme_update(&renderer->colors, scene, &frame->style, &drawn->shown, error);
    if (settled) {
        geometry_collect(&renderer->others, drawn, scene, frame, line_scale, &bounds);
        cameras_collect(&renderer->cameras, scene);
        settle_view(drawn, scene, frame, frame->scale > 0 ? line_scale : 1, &bounds, picture);
        drawn->filter_boost = 1 / drawn->shown.share;
        drawn->searches = frame->detail == STP_DETAIL_COMPLETE && drawn->shown.share < RARE_SHARE;
    }
    pthread_mutex_unlock(&scene->lock);
    if (!settled)
        return false;
    volumes_plan(
        &renderer->volumes, drawn, &frame->camera,
        frame->detail == STP_DETAIL_PREVIEW && !renderer->volumes.sliced ? renderer->preview_coarseness : 1,
        ALL_SLICES);
    const scenery_request request = request_for(renderer, frame, picture);
    return cameras_add_rays(&renderer->cameras, &renderer->targets, &request, renderer->others.strokes, final,
                            error) &&
           geometry_plan(&renderer->others, drawn, scene, frame, line_scale, error);
}

// Without `wishes`, the loader goes on with what it has been asked for.
static bool draw_rastered(stp_renderer *renderer, const stp_frame *frame, bool wishes, stp_picture *picture,
                          stp_frame_result *result, stp_error *error) {
    stp_scene *scene = renderer->scene;
    plan *drawn = &renderer->drawn;
    pthread_mutex_lock(&scene->lock);
    select_visible(renderer->visible, scene, drawn);
    if (wishes)
        result->completeness =
            frame->detail == STP_DETAIL_COMPLETE ? 1 : wish_for_all(scene, renderer->visible);
    pthread_mutex_unlock(&scene->lock);

    drawn->color_stamp = renderer->colors.stamp;
    result->complete = result->completeness == 1 && (frame->detail != STP_DETAIL_PREVIEW ||
                                                     drawn->surfaces->len + drawn->volumes.count == 0);
    if (frame->detail == STP_DETAIL_PREVIEW && !frame->style.all_points) {
        drawn->points_per_pixel = renderer->preview_points_per_pixel;
        result->complete &=
            drawn->points_per_pixel == COMPLETE_POINTS_PER_PIXEL && drawn->filter_boost <= MOST_PREVIEW_BOOST;
        drawn->filter_boost = fminf(drawn->filter_boost, MOST_PREVIEW_BOOST);
    }
    drawn->progress = frame->detail == STP_DETAIL_LOADED ? frame->progress : NULL;
    bool done = frame->detail == STP_DETAIL_COMPLETE
                    ? draw_complete(renderer, frame, picture, error)
                    : draw_pass(renderer, 0, renderer->visible->len, picture, error);
    drawn->progress = NULL;
    selection_clear(renderer->visible);
    return done;
}

// Until there is something for rays to hit, the picture is the usual one.
static bool draw_content(stp_renderer *renderer, const stp_frame *frame, stp_picture *picture,
                         stp_frame_result *result, stp_error *error) {
    renderer->drawn.points_drawn = renderer->drawn.blocks_drawn = 0;
    if (!stp_style_uses_rays(&frame->style)) {
        tracer_free(&renderer->rays);
        if (renderer->cameras.cameras->len == 0)
            scenery_free(&renderer->targets, renderer->scene);
        return draw_rastered(renderer, frame, true, picture, result, error);
    }
    const stp_ray_grids grids = frame_grids(frame, picture);
    scenery_request request = request_for(renderer, frame, picture);
    request.seen_by = has_own_grids(&frame->style) ? &grids : NULL;
    scenery_state state;
    renderer->rays.shown = NULL;
    if (!scenery_update(&renderer->targets, &request, &state, error))
        return false;
    result->completeness = state.completeness;
    result->thinned = renderer->targets.thinned;
    const bool traces = state.usable && (frame->detail != STP_DETAIL_PREVIEW ||
                                         tracer_keeps_up(&renderer->rays, frame, picture));
    renderer->drawn.look.background = tracer_backdrop(&renderer->rays, frame);
    const bool done =
        traces ? draw_traced(renderer, frame, picture, result, error)
               : draw_rastered(renderer, frame, !state.wished && !state.usable, picture, result, error);
    result->complete &= traces && state.final;
    return done;
}

static void annotate(stp_renderer *renderer, const stp_frame *frame, const overlay *notes,
                     stp_picture *picture) {
    const stp_style *style = &frame->style;
    if (style->bare || has_own_grids(style) || shows_numbers(style))
        return;
    if (renderer->volumes.sliced)
        outline_slices(&renderer->volumes.slices, &frame->camera, notes->scale, picture);
    if (notes->summary.has_content)
        overlay_draw(notes, picture);
    if (notes->summary.anatomical)
        draw_directions(&frame->camera, notes->scale, picture);
}

static bool draw_view(stp_renderer *renderer, const stp_frame *frame, stp_picture *picture,
                      stp_frame_result *result, stp_error *error) {
    stp_scene *scene = renderer->scene;
    plan *drawn = &renderer->drawn;
    overlay notes = {.frame = frame, .colors = &renderer->colors, .scale = overlay_scale(frame, picture)};
    bool final;
    if (!settle_frame(renderer, frame, picture, &final, error)) {
        plan_clear_surfaces(drawn); // picking must not find them half made
        return false;
    }
    stp_scene_summarize(scene, &notes.summary);
    if (!draw_content(renderer, frame, picture, result, error))
        return false;
    result->complete &= final && !notes.summary.loading;
    result->points_drawn = drawn->points_drawn;
    result->chunks_drawn = drawn->blocks_drawn;
    if (frame->detail == STP_DETAIL_COMPLETE) // it may have met more classes
        stp_scene_summarize(scene, &notes.summary);
    result->filtered_out = drawn->shown.where.count > 0 && drawn->blocks_drawn > 0;
    for (unsigned code = 0; drawn->shown.where.count > 0 && code < STP_CLASS_COUNT; code++) {
        if (drawn->shown.passed_classes[code / 64] >> code % 64 & 1)
            result->filtered_out = false;
        else
            notes.summary.class_points[code] = 0; // so that the legend leaves it out
    }
    annotate(renderer, frame, &notes, picture);
    return true;
}

// A panel shows nothing but its slice.
static void plan_slice(stp_renderer *renderer, plan *drawn, const stp_camera *camera, stp_panel panel) {
    const double reach = camera->distance;
    box near = box_empty();
    for (int axis = 0; axis < 3; axis++) {
        near.min[axis] = camera->target[axis] - reach;
        near.max[axis] = camera->target[axis] + reach;
    }
    *drawn = (plan){.looking = view_from_camera(camera, renderer->panel.width, renderer->panel.height, &near),
                    .look.background = renderer->drawn.look.background,
                    .blocks = renderer->nothing,
                    .surfaces = renderer->nothing,
                    .samples = 1,
                    .inset = true};
    volumes_plan(&renderer->volumes, drawn, camera, 1, 1U << panel_axis(panel));
}

static bool draw_panels(stp_renderer *renderer, const stp_frame *frame, const panel_notes *notes,
                        stp_picture *picture, stp_frame_result *result, stp_error *error) {
    int area[4];
    stp_picture *part = &renderer->panel;
    stp_panel_area(picture->width, picture->height, STP_PANEL_3D, area);
    if (part->width != area[2] || part->height != area[3]) {
        stp_picture_free(part);
        if (!stp_picture_create(part, area[2], area[3], error))
            return false;
    }
    if (!draw_view(renderer, frame, part, result, error))
        return false;
    panel_place(part, STP_PANEL_3D, frame->style.bare, picture);
    for (stp_panel panel = 0; panel < STP_PANEL_3D; panel++) {
        stp_camera camera = panel_camera(&notes->slices, &frame->camera, panel);
        plan flat;
        plan_slice(renderer, &flat, &camera, panel);
        bool drawn = renderer->drawer->draw(renderer->drawer, &flat, true, part, error);
        plan_clear_volumes(&flat);
        if (!drawn)
            return false;
        if (!frame->style.bare)
            panel_annotate(notes, panel, &camera, overlay_scale(frame, part), part);
        panel_place(part, panel, frame->style.bare, picture);
    }
    return true;
}

static bool draw_frame(stp_renderer *renderer, const stp_frame *frame, stp_picture *picture,
                       stp_frame_result *result, stp_error *error) {
    stp_scene *scene = renderer->scene;
    panel_notes notes;
    renderer->width = picture->width;
    renderer->height = picture->height;
    plan_clear_volumes(&renderer->drawn);
    pthread_mutex_lock(&scene->lock);
    bool collected = volumes_collect(&renderer->volumes, scene, &frame->style, error);
    panel_notes_make(&notes, scene, &frame->style);
    pthread_mutex_unlock(&scene->lock);
    if (!collected || !volumes_prepare(&renderer->volumes, scene->context->workers, error))
        return false;
    return renderer->volumes.sliced ? draw_panels(renderer, frame, &notes, picture, result, error)
                                    : draw_view(renderer, frame, picture, result, error);
}

bool stp_renderer_draw(stp_renderer *renderer, const stp_frame *frame, stp_picture *picture,
                       stp_frame_result *result, stp_error *error) {
    const stp_camera *camera = &frame->camera;
    if (!(camera->distance > 0 && camera->distance < 1e18 && camera->fov_degrees > 0 &&
          camera->fov_degrees < 180 && vector_length(camera->target) < 1e18 &&
          isfinite(vector_length(camera->rotation) + camera->rotation[3])))
        return FAIL(error, STP_ERROR_ARGUMENT, "the camera has no valid position, distance or angle of view");
    if (frame->detail == STP_DETAIL_COMPLETE && !stp_scene_load(renderer->scene, frame->progress, error))
        return false;
    stp_frame_result outcome = {0};
    pthread_mutex_lock(&renderer->scene->drawing);
    gint64 start = g_get_monotonic_time();
    stp_error failure;
    uint64_t replacements = renderer->scene->replacements;
    bool done = draw_frame(renderer, frame, picture, &outcome, &failure);
    // A layer that was sorted anew meanwhile has left holes.
    if (done && frame->detail == STP_DETAIL_COMPLETE && replacements != renderer->scene->replacements)
        done = draw_frame(renderer, frame, picture, &outcome, &failure);
    if (!done && failure.code == STP_ERROR_GPU && renderer->may_fall_back) {
        renderer->drawer->destroy(renderer->drawer);
        renderer->drawer = cpu_backend_create(renderer->scene->context);
        done = draw_frame(renderer, frame, picture, &outcome, &failure);
    }
    outcome.milliseconds = (double)(g_get_monotonic_time() - start) / 1e3;
    pthread_mutex_unlock(&renderer->scene->drawing);
    if (done && frame->detail == STP_DETAIL_PREVIEW && !renderer->rays.shown)
        adapt_preview(renderer, frame, outcome.milliseconds);
    if (result)
        *result = outcome;
    return done || error_pass(error, &failure);
}
