#include "render/shown_cameras.h"

#include "base/fingerprint.h"
#include "scene/camera_shape.h"

enum { DETAIL_CELLS = 500 };
static const uint32_t NEAR_COLOR = 0xFFFFFFFF, FAR_COLOR = 0xFF3D7BFF, HIT_COLOR = 0xFFFFD60A;
static const double HIT_WIDTHS = 2;

static void clear_rays(void *stroke) {
    drawing_release(((stroked_drawing *)stroke)->lines);
}

void cameras_collect(camera_set *set, const stp_scene *scene) {
    if (!set->cameras) {
        *set = (camera_set){g_array_new(FALSE, FALSE, sizeof(shown_camera)),
                            g_array_new(FALSE, FALSE, sizeof(stroked_drawing)), 0};
        g_array_set_clear_func(set->rays, clear_rays);
    }
    g_array_set_size(set->cameras, 0);
    for (size_t i = 0; i < scene->layers->len; i++) {
        const layer_entry *layer = scene_layer(scene, i);
        if (layer->visible && layer_shows_rays(layer) && layer->style.opacity >= 1 / 255.0)
            g_array_append_vals(
                set->cameras,
                &(shown_camera){camera_shape_grids(layer->shape), layer->to_scene,
                                layer->style.line_width > 0 ? layer->style.line_width : USUAL_RAY_WIDTH,
                                layer->style.opacity},
                1);
    }
}

static void add_ray(const shown_camera *shown, const world *objects, int x, int y, drawing *lines,
                    drawing *hits) {
    double own[3], direction[3], end[3];
    ray path = {.far = INFINITY};
    stp_grids_ray(&shown->grids, x + 0.5, y + 0.5, NULL, own, direction);
    affine_apply(&shown->to_scene, own, path.origin);
    vector_add_scaled(own, own, direction, shown->grids.distance);
    affine_apply(&shown->to_scene, own, end);
    vector_subtract(direction, end, path.origin);
    path.direction = to_unit(direction);
    spot at = {0};
    if (objects)
        world_hit(objects, &path, NULL, 1, &at);
    if (at.what) {
        memcpy(end, at.position, sizeof end);
        drawing_add(hits, &(drawing_vertex){{end[0], end[1], end[2]}, HIT_COLOR, .starts = true});
    }
    drawing_add_segment(lines, path.origin, end, NEAR_COLOR);
    drawing_at(lines, lines->vertices->len - 1)->color = FAR_COLOR;
}

// The points are thinned as for a picture from the camera, since its own cells may be very few.
static stp_ray_grids grids_in_scene(const shown_camera *shown) {
    stp_ray_grids grids = shown->grids;
    double end[3];
    affine_apply(&shown->to_scene, (double[3]){0}, grids.start);
    affine_apply(&shown->to_scene, (double[3]){0, 0, -grids.distance}, end);
    vector_subtract(end, end, grids.start);
    vector_add_scaled(grids.forward, (double[3]){0}, end, 1 / vector_length(end));
    for (int side = 0; side < 2; side++) {
        grids.start_size[side] *= vector_length(end) / grids.distance;
        grids.end_size[side] *= vector_length(end) / grids.distance;
        grids.cells[side] = DETAIL_CELLS;
    }
    grids.distance = vector_length(end);
    return grids;
}

static bool cast_rays(camera_set *set, const shown_camera *shown, scenery *targets, scenery_request request,
                      bool *final, stp_error *error) {
    const stp_ray_grids grids = grids_in_scene(shown);
    scenery_state state;
    request.seen_by = &grids;
    request.waits = true; // the frame's own wishes would replace these
    if (!scenery_update(targets, &request, &state, error))
        return false;
    *final &= state.usable && (state.final || !targets->thinned);
    const stroked_drawing strokes[2] = {
        {drawing_create(), affine_identity(), .width = shown->width, .opacity = shown->opacity},
        {drawing_create(), affine_identity(), .width = shown->width * HIT_WIDTHS, .opacity = shown->opacity}};
    for (int y = 0; y < shown->grids.cells[1]; y++)
        for (int x = 0; x < shown->grids.cells[0]; x++)
            add_ray(shown, state.usable ? &targets->objects : NULL, x, y, strokes[0].lines, strokes[1].lines);
    g_array_append_vals(set->rays, strokes, 2);
    return true;
}

bool cameras_add_rays(camera_set *set, scenery *targets, const scenery_request *request, GArray *strokes,
                      bool *final, stp_error *error) {
    *final = true;
    if (set->cameras->len == 0)
        return true;
    uint64_t stamp = scenery_fingerprint(request);
    fingerprint_add(&stamp, set->cameras->data, set->cameras->len * sizeof(shown_camera));
    if (stamp != set->stamp) {
        set->stamp = 0;
        g_array_set_size(set->rays, 0);
        for (size_t i = 0; i < set->cameras->len; i++)
            if (!cast_rays(set, &g_array_index(set->cameras, shown_camera, i), targets, *request, final,
                           error))
                return false;
        set->stamp = *final ? stamp : 0;
    }
    for (size_t i = 0; i < set->rays->len; i++)
        drawing_keep(g_array_index(set->rays, stroked_drawing, i).lines);
    g_array_append_vals(strokes, set->rays->data, set->rays->len);
    return true;
}

void cameras_free(camera_set *set) {
    g_clear_pointer(&set->cameras, g_array_unref);
    g_clear_pointer(&set->rays, g_array_unref);
}
