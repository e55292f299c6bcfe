#include "render/geometry.h"

#include "render/guides.h"

#include <string.h>

enum { MOST_CREASED_TRIANGLES = 2000000 }; // more are too small to show as facets
static const float USUAL_LINE_WIDTH = 2.5F, USUAL_EDGE_WIDTH = 1.25F;

static shading choose_shading(const layer_entry *layer) {
    const char *name = layer->style.shading;
    const stp_mesh *mesh = layer->solid->mesh;
    if (strcmp(name, "auto") != 0)
        return name[0] == 'f' ? SHADING_FLAT : name[0] == 's' ? SHADING_SMOOTH : SHADING_UNLIT;
    return mesh->normals.values                             ? SHADING_OWN
           : mesh->triangle_count <= MOST_CREASED_TRIANGLES ? SHADING_CREASED
                                                            : SHADING_FLAT;
}

static void collect_mesh(plan *drawn, const layer_entry *layer, double scale) {
    const stp_layer_style *style = &layer->style;
    double width = style->line_width > 0 ? style->line_width : USUAL_EDGE_WIDTH;
    planned_surface planned = {.shape = surface_keep(layer->solid),
                               .image = texture_keep(layer->image),
                               .layer = layer->id,
                               .to_scene = affine_join(&layer->to_scene, &layer->solid->from_integers),
                               .lit = choose_shading(layer),
                               .color = style->solid_color,
                               .opacity = (float)style->opacity,
                               .edges = style->edges && !style->wireframe,
                               .wireframe = style->wireframe,
                               .edge_reach = (float)(width * scale / 2),
                               .made_of = material_of(style),
                               .is_ball = layer->shape && layer->shape->kind == STP_SHAPE_SPHERE &&
                                          !style->edges &&
                                          (layer->shape->color_count <= 1 || style->solid_color)};
    g_array_append_val(drawn->surfaces, planned);
}

static void clear_stroke(void *stroke) {
    drawing_release(((stroked_drawing *)stroke)->lines);
}

void geometry_collect(geometry *state, plan *drawn, const stp_scene *scene, const stp_frame *frame,
                      double scale, box *bounds) {
    if (!state->strokes) {
        state->strokes = g_array_new(FALSE, FALSE, sizeof(stroked_drawing));
        g_array_set_clear_func(state->strokes, clear_stroke);
    }
    g_array_set_size(state->strokes, 0);
    plan_clear_surfaces(drawn);
    for (size_t i = 0; i < scene->layers->len; i++) {
        const layer_entry *layer = scene_layer(scene, i);
        const stp_layer_style *style = &layer->style;
        if (!layer->visible || style->opacity < 1 / 255.0)
            continue;
        if (layer->solid && layer->solid->patch_count > 0)
            collect_mesh(drawn, layer, scale);
        if (layer->placed)
            g_array_append_vals(state->strokes,
                                &(stroked_drawing){.lines = drawing_keep(layer->placed),
                                                   .to_scene = layer->to_scene,
                                                   .color = style->solid_color,
                                                   .width = style->line_width > 0     ? style->line_width
                                                            : layer_shows_rays(layer) ? USUAL_RAY_WIDTH
                                                                                      : USUAL_LINE_WIDTH,
                                                   .opacity = style->opacity,
                                                   .is_overlay = layer_is_overlay(layer),
                                                   .on_ground = strcmp(style->drape, "ground") == 0},
                                1);
    }
    // A layer far away would cost an orthographic view the precision of its depths.
    box all = scene_bounds_around(scene, frame->camera.target), core = scene_core_bounds(scene);
    box_join(bounds, &all);
    if (!box_is_empty(&all))
        guides_add(state->strokes, &frame->style, &core, bounds);
}

static void aim(planned_surface *planned, const view *looking) {
    planned->onto = view_projection(looking, &planned->to_scene, &planned->shape->bounds);
    affine to_eye = {0};
    for (int row = 0; row < 3; row++)
        for (int axis = 0; axis < 3; axis++)
            to_eye.rows[row][axis] = looking->rows[row][axis] / (row < 2 ? looking->focal : 1);
    to_eye = affine_join(&to_eye, &planned->to_scene);
    double turn[3][3];
    affine_cofactors(&to_eye, turn);
    double largest = fmax(fmax(vector_length(turn[0]), vector_length(turn[1])), vector_length(turn[2]));
    for (int row = 0; row < 3; row++)
        for (int axis = 0; axis < 3; axis++)
            planned->turn[row][axis] = (float)(turn[row][axis] / largest);
}

// Takes the mesh, which may be NULL.
static bool add_screen_mesh(plan *drawn, stp_mesh *mesh, pool *workers) {
    planned_surface planned = {
        .shape = mesh ? surface_build(mesh, true, workers) : NULL, .lit = SHADING_UNLIT, .opacity = 1};
    if (planned.shape)
        g_array_append_val(drawn->surfaces, planned);
    stp_mesh_close(mesh);
    return planned.shape || !mesh;
}

bool geometry_plan(geometry *state, plan *drawn, stp_scene *scene, const stp_frame *frame, double scale,
                   stp_error *error) {
    drawn->samples = frame->style.antialias && frame->detail != STP_DETAIL_PREVIEW ? MOST_SAMPLES : 1;
    for (size_t i = 0; i < drawn->surfaces->len; i++) {
        planned_surface *planned = plan_surface(drawn, i);
        aim(planned, &drawn->looking);
        if ((planned->lit == SHADING_CREASED || planned->lit == SHADING_SMOOTH) &&
            !(planned->vertex_normals = surface_smooth(planned->shape, planned->lit == SHADING_CREASED)))
            return FAIL_MEMORY(error, planned->shape->mesh->name);
    }
    if (!drape_strokes(&state->drapes, state->strokes, scene, drawn, frame, error))
        return false;
    pool *workers = scene->context->workers;
    return (add_screen_mesh(drawn, strokes_mesh(state->strokes, &drawn->looking, scale), workers) &&
            add_screen_mesh(drawn, labels_mesh(state->strokes, &drawn->looking, scale), workers)) ||
           FAIL_MEMORY(error, "drawing");
}

void geometry_free(geometry *state) {
    g_clear_pointer(&state->strokes, g_array_unref);
    drape_cache_free(&state->drapes);
}
