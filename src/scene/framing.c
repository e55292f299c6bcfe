// Fitting a camera around the data itself, which fills the picture better than its box would.
#include "base/rotation.h"
#include "scene/point_filter.h"
#include "scene/slices.h"
#include "scene/volume_look.h"

#include <string.h>

static const double FILL = 0.92; // of the picture's width or height

// Of half the picture's height, for each unit of depth.
static double usable_slope(const stp_camera *camera) {
    return tan(camera->fov_degrees * M_PI / 360) * FILL;
}

// The extremes of the positions across one of the picture's axes, for a camera that sees `slope` units
// sideways for each unit of depth.
typedef struct {
    double slope;
    double low, high;
} extent;

static const double *position_at(const GArray *positions, size_t index) {
    return &g_array_index(positions, double, 3 * index);
}

static bool fit(const GArray *positions, stp_camera *camera, double aspect) {
    if (positions->len == 0)
        return false;
    double axes[3][3], half_angle = usable_slope(camera);
    stp_camera_axes(camera, axes[0], axes[1], axes[2]);
    double spread = camera->orthographic ? 0 : half_angle;
    extent extents[3] = {
        {spread * aspect, INFINITY, -INFINITY}, {spread, INFINITY, -INFINITY}, {0, INFINITY, -INFINITY}};
    const double *origin = position_at(positions, 0);
    double depth_sum = 0;
    for (size_t i = 0; i < positions->len; i++) {
        double position[3];
        vector_subtract(position, position_at(positions, i), origin);
        double nearness = vector_dot(position, axes[2]);
        for (int a = 0; a < 3; a++) {
            double along = vector_dot(position, axes[a]);
            extents[a].low = MIN(extents[a].low, along - extents[a].slope * nearness);
            extents[a].high = MAX(extents[a].high, along + extents[a].slope * nearness);
        }
        depth_sum += nearness;
    }

    // In perspective these are where the eye must stand along its own back axis, else distances.
    double across = (extents[0].high - extents[0].low) / (2 * half_angle * aspect);
    double needed = fmax(across, (extents[1].high - extents[1].low) / (2 * half_angle));
    double middle = depth_sum / positions->len, depth = extents[2].high - extents[2].low;
    camera->distance = camera->orthographic ? needed : fmax(needed, extents[2].high + 0.1 * depth) - middle;
    if (!(camera->distance > 1e-6)) // a single point
        camera->distance = 10;
    memcpy(camera->target, origin, sizeof camera->target);
    for (int a = 0; a < 3; a++)
        vector_add_scaled(camera->target, camera->target, axes[a],
                          a < 2 ? (extents[a].low + extents[a].high) / 2 : middle);
    return true;
}

// The target goes to the middle, which the turn is around, and the eye backs off for the worst of its steps.
static bool fit_turn(const GArray *positions, stp_camera *camera, double aspect) {
    enum { STEPS = 36 };
    box bounds = box_empty();
    for (size_t i = 0; i < positions->len; i++)
        box_add(&bounds, position_at(positions, i));
    if (!(box_longest_side(&bounds) > 0))
        return fit(positions, camera, aspect);
    box_middle(&bounds, camera->target);
    double slope = usable_slope(camera), distance = 1e-6;
    for (int step = 0; step < STEPS; step++) {
        stp_camera turned = *camera;
        double right[3], up[3], back[3], offset[3];
        stp_camera_orbit(&turned, camera->target, 360.0 * step / STEPS, 0);
        stp_camera_axes(&turned, right, up, back);
        for (size_t i = 0; i < positions->len; i++) {
            vector_subtract(offset, position_at(positions, i), camera->target);
            double needed =
                MAX(fabs(vector_dot(offset, right)) / aspect, fabs(vector_dot(offset, up))) / slope;
            if (!camera->orthographic)
                needed = MAX(needed, 0.1 * box_longest_side(&bounds)) + vector_dot(offset, back);
            distance = MAX(distance, needed);
        }
    }
    camera->distance = distance;
    return true;
}

static void add_placed(GArray *positions, const affine *to_scene, const double position[3]) {
    double placed[3];
    affine_apply(to_scene, position, placed);
    g_array_append_vals(positions, placed, 1);
}

static GArray *no_positions(void) {
    return g_array_new(FALSE, FALSE, 3 * sizeof(double));
}

static void add_survey(GArray *positions, const survey *overview, const affine *pose) {
    for (size_t point = 0; overview && point < overview->outline_count; point++) {
        const float *offset = overview->outline[point];
        double position[3];
        vector_add_scaled(position, overview->origin, (double[3]){offset[0], offset[1], offset[2]}, 1);
        add_placed(positions, pose, position);
    }
}

// `surveys` has one for each cloud that shows.
static GArray *cloud_outlines(const stp_scene *scene, const GPtrArray *surveys) {
    GArray *positions = no_positions();
    const box core = scene_core_bounds(scene);
    for (size_t i = 0, next = 0; i < scene->clouds->len; i++) {
        const cloud *layer = scene_cloud(scene, i);
        const survey *overview = layer_shows(layer) ? surveys->pdata[next++] : NULL;
        if (!layer_strays(scene_find_layer(scene, layer->id), &core))
            add_survey(positions, overview, &layer->pose);
    }
    return positions;
}

static void add_lines(GArray *positions, const layer_entry *layer, const box *rest) {
    enum { MOST_VERTICES = 20000 };
    const drawing *lines = layer->placed;
    double reach = overlay_reach(rest);
    for (size_t i = 0; i < lines->vertices->len; i += lines->vertices->len / MOST_VERTICES + 1) {
        double position[3];
        affine_apply(&layer->to_scene, drawing_at(lines, i)->position, position);
        bool near = true;
        for (int axis = 0; layer_is_overlay(layer) && !box_is_empty(rest) && axis < 3; axis++) {
            if (axis == 2 && drawing_at(lines, i)->flat)
                position[axis] = rest->min[axis];
            near &= position[axis] >= rest->min[axis] - reach && position[axis] <= rest->max[axis] + reach;
        }
        g_array_append_vals(positions, position, near);
    }
}

static void add_unless_cloud(GArray *positions, const stp_scene *scene, const layer_entry *layer,
                             const box *rest) {
    g_autoptr(GArray) outline = layer->voxels    ? volume_outline(scene, layer)
                                : layer->outline ? g_array_ref(layer->outline)
                                                 : NULL;
    for (size_t point = 0; outline && point < outline->len; point++)
        add_placed(positions, &layer->to_scene, position_at(outline, point));
    if (layer->placed)
        add_lines(positions, layer, rest);
}

static void add_other_layers(GArray *positions, const stp_scene *scene) {
    const box core = scene_core_bounds(scene), others = scene_bounds(scene, false);
    for (size_t i = 0; i < scene->layers->len; i++)
        if (scene_layer(scene, i)->visible && !layer_strays(scene_layer(scene, i), &core))
            add_unless_cloud(positions, scene, scene_layer(scene, i),
                             box_is_empty(&others) ? &others : &core);
}

static void add_axes(GArray *positions, const stp_scene *scene) {
    box core = scene_core_bounds(scene);
    double origin[3], length = scene_axes(&core, origin);
    for (int end = 0; end < 4; end++)
        g_array_append_vals(positions,
                            ((double[3]){origin[0] + (end == 0) * length, origin[1] + (end == 1) * length,
                                         origin[2] + (end == 2) * length}),
                            1);
}

// A filter changes the frame only if it leaves much less, so that pictures of a scan's parts mostly match.
static GArray *positions_to_frame(stp_scene *scene, const stp_style *style, double aspect) {
    point_filter shown = {0};
    pthread_mutex_lock(&scene->lock);
    g_autoptr(GPtrArray) surveys = scene_surveys(scene);
    GArray *chosen = cloud_outlines(scene, surveys);
    bool filtered = style && point_filter_update(&shown, scene, style, NULL) && shown.passing;
    for (size_t i = 0; filtered && i < shown.passing->len; i++)
        filtered = survey_outline(shown.passing->pdata[i]);
    g_autoptr(GArray) passing = filtered ? cloud_outlines(scene, shown.passing) : NULL;
    stp_camera whole = stp_camera_default(), part = whole;
    if (passing && fit(chosen, &whole, aspect) && fit(passing, &part, aspect) &&
        part.distance < 0.6 * whole.distance) {
        g_array_unref(chosen);
        chosen = g_steal_pointer(&passing);
    }
    add_other_layers(chosen, scene);
    if (style && style->axes && chosen->len > 0)
        add_axes(chosen, scene);
    pthread_mutex_unlock(&scene->lock);
    point_filter_free(&shown);
    return chosen;
}

// The panels share a target and a scale, which has to suit all three slices.
static bool fit_slices(stp_scene *scene, stp_camera *camera, double aspect) {
    const stp_style style = stp_style_default();
    slice_frame slices;
    pthread_mutex_lock(&scene->lock);
    const layer_entry *layer = scene_slices(scene, &style, &slices);
    pthread_mutex_unlock(&scene->lock);
    g_autoptr(GArray) corners = no_positions();
    g_array_append_vals(corners, slices.corners, layer ? 8 : 0);
    for (stp_panel panel = 0; layer && panel < STP_PANEL_3D; panel++) {
        stp_camera flat = panel_camera(&slices, camera, panel);
        fit(corners, &flat, aspect);
        camera->distance = panel == 0 ? flat.distance : fmax(camera->distance, flat.distance);
        memcpy(camera->target, flat.target, sizeof flat.target);
    }
    return layer != NULL;
}

static bool is_anatomical(stp_scene *scene) {
    stp_scene_summary summary;
    stp_scene_summarize(scene, &summary);
    return summary.anatomical;
}

void stp_scene_set_view(stp_scene *scene, stp_camera *camera, stp_view view) {
    stp_camera_set_view(camera, view);
    if ((view == STP_VIEW_FRONT || view == STP_VIEW_BACK || view == STP_VIEW_ISO) && is_anatomical(scene))
        rotation_multiply(camera->rotation, (double[4]){0, 0, 1, 0}, camera->rotation);
}

bool stp_scene_frame(stp_scene *scene, const stp_style *style, stp_camera *camera, double aspect) {
    if (fit_slices(scene, camera, aspect))
        return true;
    g_autoptr(GArray) positions = positions_to_frame(scene, style, aspect);
    return fit(positions, camera, aspect);
}

bool stp_scene_frame_turn(stp_scene *scene, const stp_style *style, stp_camera *camera, double aspect) {
    if (fit_slices(scene, camera, aspect))
        return true;
    g_autoptr(GArray) positions = positions_to_frame(scene, style, aspect);
    return fit_turn(positions, camera, aspect);
}

bool stp_layer_frame(stp_scene *scene, stp_layer_id id, stp_camera *camera, double aspect) {
    g_autoptr(GArray) positions = no_positions();
    const box nothing_else = box_empty();
    pthread_mutex_lock(&scene->lock);
    const layer_entry *layer = scene_find_layer(scene, id);
    if (layer && layer->points)
        add_survey(positions, layer->points->overview, &layer->points->pose);
    else if (layer)
        add_unless_cloud(positions, scene, layer, &nothing_else);
    pthread_mutex_unlock(&scene->lock);
    return fit(positions, camera, aspect);
}

bool stp_scene_home(stp_scene *scene, const stp_style *style, stp_camera *camera, double aspect) {
    if (is_anatomical(scene)) {
        stp_camera_set_angles(camera, 210, 12);
        return stp_scene_frame(scene, style, camera, aspect);
    }
    g_autoptr(GArray) positions = positions_to_frame(scene, style, aspect);
    // Looking roughly north comes first. Another direction has to show the data a good deal larger.
    static const double AZIMUTHS[] = {-25, 25, -65, 65};
    stp_camera best = *camera;
    bool fitted = true;
    for (size_t i = 0; fitted && i < G_N_ELEMENTS(AZIMUTHS); i++) {
        stp_camera trial = *camera;
        stp_camera_set_angles(&trial, AZIMUTHS[i], 35);
        fitted = fit(positions, &trial, aspect);
        if (i == 0 || trial.distance < 0.88 * best.distance)
            best = trial;
    }
    if (fitted)
        *camera = best;
    return fit_slices(scene, camera, aspect) || fitted;
}
