#include "render/volumes.h"

#include "base/rotation.h"
#include "render/cull_kernels.h"
#include "render/lettering.h"
#include "scene/volume_look.h"

#include <string.h>

enum { MOST_STEPS_ACROSS = 16384, HALF_MARKED = 127 };

static shown_volume *shown_at(const volume_set *set, size_t index) {
    return &g_array_index(set->shown, shown_volume, index);
}

static void clear_shown(void *argument) {
    shown_volume *shown = argument;
    stp_volume_close(shown->volume);
    field_release(shown->voxels);
    transfer_release(shown->tables);
}

// A label map is drawn from whether a voxel is marked, and a second scan's slices glow over the first's.
static void adapt_look(stp_volume_look *look, const stp_layer_style *style, bool sliced, bool overlaid) {
    const double low = look->window[0], span = look->window[1] - low;
    if (look->labels) {
        look->threshold = HALF_MARKED;
        look->window[0] = 0;
        look->window[1] = 255;
    }
    look->mode = sliced ? STP_VOLUME_SLICES : look->mode;
    if (!sliced || !overlaid || look->is_signed || !(span > 0))
        return;
    if (style->opacity_curve.count == 0)
        look->opacity = (stp_curve){2, {{low, 0, 0}, {low + span, 1, 0}}};
    if (style->color_curve.count == 0 && !style->solid_color)
        look->colors = (stp_curve){
            3, {{low, 0, 0xFFC01000}, {low + span / 2, 0, 0xFFFF9000}, {low + span, 0, 0xFFFFFF80}}};
}

static void collect_layer(volume_set *set, GArray *before, const stp_scene *scene, const layer_entry *layer) {
    shown_volume shown = {.layer = layer->id,
                          .volume = volume_keep(layer->even),
                          .style = layer->style,
                          .to_scene = layer->to_scene};
    for (size_t i = 0; before && i < before->len; i++) {
        shown_volume *old = &g_array_index(before, shown_volume, i);
        if (old->layer != layer->id)
            continue;
        shown.voxels = g_steal_pointer(&old->voxels);
        shown.tables = g_steal_pointer(&old->tables);
        shown.tables_look = old->tables_look;
    }
    volume_look(scene, layer, &shown.look);
    // Label maps go last, and so over the slices of the scans.
    size_t place = set->shown->len;
    while (!shown.look.labels && place > 0 && shown_at(set, place - 1)->look.labels)
        place--;
    adapt_look(&shown.look, &shown.style, set->sliced, place > 0);
    g_array_insert_val(set->shown, place, shown);
}

bool volumes_collect(volume_set *set, const stp_scene *scene, const stp_style *style, stp_error *error) {
    g_autoptr(GArray) before = set->shown;
    set->shown = g_array_new(FALSE, FALSE, sizeof(shown_volume));
    g_array_set_clear_func(set->shown, clear_shown);
    set->sliced = scene_slices(scene, style, &set->slices) != NULL;
    for (size_t i = 0; i < scene->layers->len; i++) {
        const layer_entry *layer = scene_layer(scene, i);
        if (!layer->visible || !layer->even)
            continue;
        if (set->shown->len == MOST_VOLUMES)
            return FAIL(error, STP_ERROR_FORMAT, "%s: no more than %d volumes can show at once", layer->name,
                        MOST_VOLUMES);
        collect_layer(set, before, scene, layer);
    }
    // As a scan's curve does, its surface lets a label map inside it be seen.
    for (size_t i = 0; i < set->shown->len && shown_at(set, set->shown->len - 1)->look.labels; i++) {
        shown_volume *shown = shown_at(set, i);
        if (!shown->look.labels && shown->look.mode == STP_VOLUME_SURFACE && shown->style.opacity == 1)
            shown->style.opacity = 0.35;
    }
    return true;
}

static bool same_curve(const stp_curve *a, const stp_curve *b) {
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++)
        same = a->points[i].value == b->points[i].value && a->points[i].opacity == b->points[i].opacity &&
               a->points[i].color == b->points[i].color;
    return same;
}

static bool same_tables(const stp_volume_look *a, const stp_volume_look *b) {
    return a->mode == b->mode && a->opacity_length == b->opacity_length && a->threshold == b->threshold &&
           same_curve(&a->opacity, &b->opacity) && same_curve(&a->colors, &b->colors) &&
           (a->mode != STP_VOLUME_MIP || (a->window[0] == b->window[0] && a->window[1] == b->window[1]));
}

bool volumes_prepare(volume_set *set, pool *workers, stp_error *error) {
    for (size_t i = 0; i < set->shown->len; i++) {
        shown_volume *shown = shown_at(set, i);
        int frame = volume_frame(shown->volume, shown->style.time);
        if (shown->voxels && (shown->voxels->frame != frame || shown->voxels->labels != shown->look.labels))
            g_clear_pointer(&shown->voxels, field_release);
        if (!shown->voxels || !same_tables(&shown->look, &shown->tables_look))
            g_clear_pointer(&shown->tables, transfer_release);
        shown->tables_look = shown->look;
        if ((!shown->voxels &&
             !(shown->voxels = field_create(shown->volume, frame, shown->look.labels, workers))) ||
            (!shown->tables && !(shown->tables = transfer_create(shown->voxels, &shown->look))))
            return FAIL_MEMORY(error, shown->volume->name);
    }
    return true;
}

// Rays are linear in the pixel's position, so three of the camera's give them all.
static ray_frame rays_in(const affine *from_scene, const stp_camera *camera, const view *looking) {
    double origins[3][3], directions[3][3];
    for (int i = 0; i < 3; i++) {
        stp_camera_ray(camera, looking->width, looking->height, i == 1, i == 2, origins[i], directions[i]);
        vector_add_scaled(origins[i], origins[i], directions[i], camera->distance - looking->rows[2][3]);
        if (i > 0) {
            vector_subtract(origins[i], origins[i], origins[0]);
            vector_subtract(directions[i], directions[i], directions[0]);
        }
    }
    ray_frame rays = {0};
    for (int i = 0; i < 3; i++) {
        for (int axis = 0; axis < 3; axis++) {
            rays.origins[i][axis] = (float)(vector_dot(from_scene->rows[axis], origins[i]) +
                                            (i == 0 ? from_scene->rows[axis][3] : 0));
            rays.directions[i][axis] = (float)vector_dot(from_scene->rows[axis], directions[i]);
        }
    }
    return rays;
}

// `plane` is in the space that `from_field` leads to.
static void add_plane(volume_rule *rule, const affine *from_field, const double plane[4]) {
    double own[4], normal[3];
    for (int column = 0; column < 4; column++)
        own[column] = plane[0] * from_field->rows[0][column] + plane[1] * from_field->rows[1][column] +
                      plane[2] * from_field->rows[2][column] + (column == 3 ? plane[3] : 0);
    double length = vector_length(own);
    if (!(length > 0))
        return;
    for (int row = 0; row < 3; row++)
        normal[row] =
            vector_dot((double[3]){rule->turn[row][0], rule->turn[row][1], rule->turn[row][2]}, own);
    vector_add_scaled(normal, (double[3]){0}, normal, 1 / vector_length(normal));
    rule->cut_brightness[rule->plane_count] = (float)fmin(
        LAMP_AMBIENT + fmax(vector_dot(normal, (double[3]){LAMP_X, LAMP_Y, LAMP_Z}), 0) * LAMP_KEY +
            fmax(-normal[2], 0) * LAMP_HEAD,
        1);
    for (int column = 0; column < 4; column++)
        rule->planes[rule->plane_count][column] = (float)CLAMP(own[column] / length, -1e30, 1e30);
    rule->plane_count++;
}

static void add_box(volume_rule *rule, const affine *from_field, const box *bounds) {
    for (int axis = 0; axis < 3; axis++) {
        add_plane(rule, from_field,
                  (double[4]){axis == 0, axis == 1, axis == 2, -fmax(bounds->min[axis], bounds->max[axis])});
        add_plane(rule, from_field,
                  (double[4]){-(axis == 0), -(axis == 1), -(axis == 2),
                              fmin(bounds->min[axis], bounds->max[axis])});
    }
}

// The part of the field that shows.
static box shown_part(const shown_volume *shown) {
    box part;
    for (int axis = 0; axis < 3; axis++) {
        part.min[axis] = fmax(shown->tables->first[axis] << shown->voxels->brick_shift, 0.5);
        part.max[axis] = fmin(shown->tables->end[axis] << shown->voxels->brick_shift,
                              shown->voxels->grid->dims[axis] + 0.5);
    }
    return part;
}

static void set_planes(volume_rule *rule, const shown_volume *shown, const affine *to_own_world) {
    const double *clip = shown->style.clip_box, *plane = shown->style.clip_plane;
    const affine same = affine_identity();
    box part = shown_part(shown);
    add_box(rule, &same, &part);
    if (shown->look.mode == STP_VOLUME_SLICES)
        return;
    if (!isnan(clip[0]))
        add_box(rule, to_own_world, &(box){{clip[0], clip[1], clip[2]}, {clip[3], clip[4], clip[5]}});
    if (!isnan(plane[0]))
        add_plane(rule, to_own_world, (double[4]){plane[0], plane[1], plane[2], -plane[3]});
}

static void set_look(volume_rule *rule, const shown_volume *shown, uint32_t background, bool overlaid) {
    const stp_volume_look *look = &shown->look;
    const stp_layer_style *style = &shown->style;
    double low = field_share(shown->voxels, look->window[0]),
           span = field_share(shown->voxels, look->window[1]) - low;
    rule->mode = (int32_t)look->mode;
    rule->threshold = (float)CLAMP(field_share(shown->voxels, look->threshold), -1e6, 1e6);
    rule->window[0] = (float)CLAMP(1 / span, -1e12, 1e12);
    rule->window[1] = (float)CLAMP(-low * rule->window[0], -1e18, 1e18);
    rule->opacity = (float)style->opacity;
    rule->ink = style->solid_color                                   ? style->solid_color
                : background == 0 || color_is_light(background, 140) ? 0xFF000000
                                                                     : UINT32_MAX;
    rule->lit = strcmp(style->shading, "unlit") != 0 && look->mode != STP_VOLUME_XRAY;
    rule->overlaid = overlaid;
    rule->tinted = overlaid || style->color_curve.count > 0 || style->solid_color;
}

static void widen_footprint(volume_plan *out, const view *looking, const affine *to_scene, const box *part) {
    integer_box bounds;
    for (int axis = 0; axis < 3; axis++) {
        bounds.min[axis] = (int32_t)floor(part->min[axis]);
        bounds.max[axis] = (int32_t)ceil(part->max[axis]);
    }
    const projection onto = view_projection(looking, to_scene, &bounds);
    footprint print;
    SIMD_CHOOSE(cull_kernel_table)->project_boxes(looking, &onto, &bounds, 1, &print);
    out->left = MIN(out->left, clamp_pixel(print.left - 1, looking->width));
    out->top = MIN(out->top, clamp_pixel(print.top - 1, looking->height));
    out->right = MAX(out->right, clamp_pixel(print.right + 1, looking->width));
    out->bottom = MAX(out->bottom, clamp_pixel(print.bottom + 1, looking->height));
}

static void plan_volume(plan *drawn, const shown_volume *shown, const stp_camera *camera) {
    volume_plan *out = &drawn->volumes;
    const affine from_field = {{{1, 0, 0, -1}, {0, 1, 0, -1}, {0, 0, 1, -1}}},
                 to_own_world = affine_join(&shown->volume->to_world, &from_field),
                 to_scene = affine_join(&shown->to_scene, &to_own_world),
                 from_scene = affine_invert(&to_scene);
    planned_volume *planned = &out->volumes[out->count];
    *planned = (planned_volume){field_keep(shown->voxels), transfer_keep(shown->tables), shown->layer,
                                .rule.rays = rays_in(&from_scene, camera, &drawn->looking)};
    volume_rule *rule = &planned->rule;
    double cofactors[3][3], enlarged = cbrt(fabs(affine_cofactors(&shown->to_scene, cofactors))),
                            finest = volume_finest_spacing(shown->volume) * enlarged;
    for (int row = 0; row < 3; row++)
        for (int axis = 0; axis < 3; axis++)
            rule->turn[row][axis] = (float)(vector_dot(drawn->looking.rows[row], from_scene.rows[axis]) *
                                            finest / (row < 2 ? drawn->looking.focal : 1));
    set_look(rule, shown, drawn->look.background, out->count++ > 0);
    set_planes(rule, shown, &to_own_world);
    rule->extinction_factor = (float)(shown->style.opacity / enlarged);
    rule->turning = (float)finest / (rule->mode == STP_VOLUME_SURFACE ? 1e-3F : VOLUME_GRAZING);
    rule->faint_gradient = rule->mode == STP_VOLUME_SURFACE
                               ? 1e-20F
                               : (float)pow(FAINT_GRADIENT_BINS / shown->tables->to_bins[0], 2);
    box part = shown_part(shown), placed = affine_apply_box(&to_scene, &part);
    widen_footprint(out, &drawn->looking, &to_scene, &part);
    double farthest = drawn->looking.rows[2][3] - vector_dot(drawn->looking.rows[2], drawn->looking.target);
    for (int axis = 0; axis < 3; axis++)
        farthest += fmax(drawn->looking.rows[2][axis] * placed.min[axis],
                         drawn->looking.rows[2][axis] * placed.max[axis]);
    planned->farthest = (float)farthest;
    planned->to_scene = to_scene;
    planned->shown = part;
    planned->finest = finest;
    planned->made_of = material_of(&shown->style);
    planned->step = (float)fmax(finest * shown->style.step, box_longest_side(&placed) / MOST_STEPS_ACROSS);
    out->step = fminf(out->step, planned->step);
}

void volumes_plan(const volume_set *set, plan *drawn, const stp_camera *camera, double coarseness,
                  unsigned slices) {
    static const int SPACINGS[] = {1, 2, 3, 4, 6, 8, 12}; // each divides a tile
    plan_clear_volumes(drawn);
    volume_plan *out = &drawn->volumes;
    *out = (volume_plan){.left = INT_MAX,
                         .top = INT_MAX,
                         .step = INFINITY,
                         .ray_spacing = 1,
                         .slices = set->sliced ? slices : 0};
    for (size_t i = 0; i < set->shown->len; i++)
        if (shown_at(set, i)->tables->end[0] > 0)
            plan_volume(drawn, shown_at(set, i), camera);
    // Fewer rays show less than longer steps do, so those make up only what is left.
    for (size_t i = 0; i < G_N_ELEMENTS(SPACINGS) && pow(SPACINGS[i], 2.3) <= coarseness * 1.3; i++)
        out->ray_spacing = SPACINGS[i];
    out->step *= (float)CLAMP(coarseness / (out->ray_spacing * out->ray_spacing), 1, 4);
    affine to_slices = {0};
    for (int axis = 0; set->sliced && axis < 3; axis++) {
        rotation_apply(to_slices.rows[axis], set->slices.rotation,
                       (double[3]){axis == 0, axis == 1, axis == 2});
        to_slices.rows[axis][3] = -vector_dot(to_slices.rows[axis], set->slices.crosshair);
    }
    out->slice_rays = rays_in(&to_slices, camera, &drawn->looking);
}

void volumes_free(volume_set *set) {
    g_clear_pointer(&set->shown, g_array_unref);
}
