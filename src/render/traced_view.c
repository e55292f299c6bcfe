// A view that is drawn with rays. What has no body, such as lines, labels and projections of volumes, is
// drawn over it in the usual way.
#include "render/renderer.h"

#include "base/bulk.h"
#include "render/cpu/surface_tile.h"
#include "render/selection.h"

// From the camera's depths to the view's.
static double depth_shift(const stp_renderer *renderer) {
    return renderer->drawn.looking.rows[2][3] - renderer->camera.distance;
}

static void fill_depths(const stp_renderer *renderer, float *depths) {
    const view *looking = &renderer->drawn.looking;
    const sensor *exposed = renderer->rays.shown;
    const float shift = (float)depth_shift(renderer);
    for (int y = 0; y < looking->height; y++) {
        const float *row = sensor_row(exposed, SENSOR_NEAREST, y * exposed->height / looking->height);
        for (int x = 0; x < looking->width; x++)
            *depths++ = row[x * exposed->width / looking->width] + shift;
    }
}

static bool draw_the_rest(stp_renderer *renderer, stp_picture *picture, stp_error *error) {
    const plan *drawn = &renderer->drawn;
    g_autoptr(GArray) surfaces = g_array_new(FALSE, FALSE, sizeof(planned_surface));
    plan rest = {.looking = drawn->looking,
                 .surfaces = surfaces,
                 .samples = drawn->samples,
                 .volumes = drawn->volumes};
    rest.volumes.count = 0;
    for (size_t i = 0; i < drawn->volumes.count; i++)
        if (!volume_is_traced(&drawn->volumes.volumes[i]))
            rest.volumes.volumes[rest.volumes.count++] = drawn->volumes.volumes[i];
    for (size_t i = 0; i < drawn->surfaces->len; i++)
        if (!surface_is_traced(plan_surface(drawn, i)))
            g_array_append_vals(surfaces, plan_surface(drawn, i), 1);
    if (surfaces->len + rest.volumes.count == 0)
        return true;
    pool *workers = renderer->scene->context->workers;
    g_autofree surface_tile **tiles = g_new0(surface_tile *, pool_size(workers));
    arena scratch = {0};
    float *depths = arena_take(&scratch, (size_t)picture->width * (size_t)picture->height * sizeof *depths);
    if (depths)
        fill_depths(renderer, depths);
    const bool done = depths ? draw_surfaces(&rest, workers, &scratch, tiles, depths, picture->pixels, error)
                             : FAIL_MEMORY(error, "drawing");
    for (int i = 0; i < pool_size(workers); i++)
        bulk_free(tiles[i], sizeof(surface_tile));
    arena_free(&scratch);
    return done;
}

// Picking looks at the points that the usual picture would have.
static bool plan_for_picking(stp_renderer *renderer, stp_error *error) {
    stp_scene *scene = renderer->scene;
    pthread_mutex_lock(&scene->lock);
    select_visible(renderer->visible, scene, &renderer->drawn);
    plan_visible(&renderer->drawn, scene, &renderer->colors, renderer->visible, 0, renderer->visible->len);
    pthread_mutex_unlock(&scene->lock);
    selection_clear(renderer->visible);
    return plan_batches(&renderer->drawn, scene->context->workers) || FAIL_MEMORY(error, "drawing");
}

static bool has_projections(const plan *drawn) {
    bool found = false;
    for (size_t i = 0; i < drawn->volumes.count; i++)
        found |= !volume_is_traced(&drawn->volumes.volumes[i]);
    return found;
}

bool draw_traced(stp_renderer *renderer, const stp_frame *frame, stp_picture *picture,
                 stp_frame_result *result, stp_error *error) {
    const scenery *targets = &renderer->targets;
    const tracer_input input = {&targets->objects, targets->stamp, -depth_shift(renderer),
                                has_projections(&renderer->drawn)};
    if (input.has_projections && shows_numbers(&frame->style))
        return FAIL(error, STP_ERROR_ARGUMENT,
                    "a volume has no depth or normals as a maximum, an X-ray or slices; it needs the mode "
                    "surface or composite");
    if (!plan_for_picking(renderer, error) || !progress_report(frame->progress, 1, error))
        return false;
    // It may take hours, and touches no block, so other renderers can draw meanwhile.
    pthread_mutex_unlock(&renderer->scene->drawing);
    const bool traced = tracer_draw(&renderer->rays, renderer->scene, frame, &input, picture, result, error);
    pthread_mutex_lock(&renderer->scene->drawing);
    if (!traced)
        return false;
    renderer->drawn.points_drawn = 0;
    for (size_t i = 0; i < targets->trees->len; i++)
        renderer->drawn.points_drawn += g_array_index(targets->trees, point_tree, i).points;
    return has_own_grids(&frame->style) || shows_numbers(&frame->style) ||
           draw_the_rest(renderer, picture, error);
}

bool stp_renderer_read_values(stp_renderer *renderer, stp_float_picture *out, stp_error *error) {
    const tracer *rays = &renderer->rays;
    if (renderer->volumes.sliced)
        return FAIL(error, STP_ERROR_ARGUMENT, "a picture of slices cannot be saved as floats");
    return rays->shown ? develop_values(rays->shown, &rays->how, out, error)
                       : FAIL(error, STP_ERROR_ARGUMENT, "the last picture was not drawn with rays");
}
