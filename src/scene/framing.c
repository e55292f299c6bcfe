// Fitting a camera around the points themselves, which fills the picture better than their box would.
#include "scene/point_filter.h"

#include <string.h>

static const double FILL = 0.92; // of the picture's width or height

// The extremes of the points across one of the picture's axes, for a camera that sees `slope` units
// sideways for each unit of depth.
typedef struct {
    double slope;
    double low, high;
} extent;

static bool fit(const GPtrArray *surveys, stp_camera *camera, double aspect) {
    double axes[3][3], half_angle = tan(camera->fov_degrees * M_PI / 360) * FILL;
    stp_camera_axes(camera, axes[0], axes[1], axes[2]);
    double spread = camera->orthographic ? 0 : half_angle;
    extent extents[3] = {
        {spread * aspect, INFINITY, -INFINITY}, {spread, INFINITY, -INFINITY}, {0, INFINITY, -INFINITY}};
    const double *origin = NULL;
    double depth_sum = 0, count = 0;
    for (size_t i = 0; i < surveys->len; i++) {
        const survey *overview = surveys->pdata[i];
        origin = origin || overview->outline_count == 0 ? origin : overview->origin;
        for (size_t point = 0; point < overview->outline_count; point++) {
            double position[3];
            for (int a = 0; a < 3; a++)
                position[a] = overview->outline[point][a] + (overview->origin[a] - origin[a]);
            double nearness = vector_dot(position, axes[2]);
            for (int a = 0; a < 3; a++) {
                double along = vector_dot(position, axes[a]);
                extents[a].low = MIN(extents[a].low, along - extents[a].slope * nearness);
                extents[a].high = MAX(extents[a].high, along + extents[a].slope * nearness);
            }
            depth_sum += nearness;
            count++;
        }
    }
    if (!origin || count == 0)
        return false;

    // In perspective these are where the eye must stand along its own back axis, else distances.
    double across = (extents[0].high - extents[0].low) / (2 * half_angle * aspect);
    double needed = fmax(across, (extents[1].high - extents[1].low) / (2 * half_angle));
    double middle = depth_sum / count, depth = extents[2].high - extents[2].low;
    camera->distance = camera->orthographic ? needed : fmax(needed, extents[2].high + 0.1 * depth) - middle;
    if (!(camera->distance > 1e-6)) // a single point
        camera->distance = 10;
    memcpy(camera->target, origin, sizeof camera->target);
    for (int a = 0; a < 3; a++)
        vector_add_scaled(camera->target, camera->target, axes[a],
                          a < 2 ? (extents[a].low + extents[a].high) / 2 : middle);
    return true;
}

// A filter changes the frame only if it leaves much less, so that pictures of a scan's parts mostly match.
static GPtrArray *surveys_to_frame(stp_scene *scene, const stp_style *style, double aspect) {
    point_filter shown = {0};
    pthread_mutex_lock(&scene->lock);
    GPtrArray *chosen = scene_surveys(scene);
    bool filtered = style && point_filter_update(&shown, scene, style, NULL) && shown.passing;
    for (size_t i = 0; filtered && i < shown.passing->len; i++)
        filtered = survey_outline(shown.passing->pdata[i]);
    pthread_mutex_unlock(&scene->lock);
    stp_camera whole = stp_camera_default(), part = whole;
    if (filtered && fit(chosen, &whole, aspect) && fit(shown.passing, &part, aspect) &&
        part.distance < 0.6 * whole.distance) {
        g_ptr_array_unref(chosen);
        chosen = g_steal_pointer(&shown.passing);
    }
    point_filter_free(&shown);
    return chosen;
}

bool stp_scene_frame(stp_scene *scene, const stp_style *style, stp_camera *camera, double aspect) {
    g_autoptr(GPtrArray) surveys = surveys_to_frame(scene, style, aspect);
    return fit(surveys, camera, aspect);
}

bool stp_scene_home(stp_scene *scene, const stp_style *style, stp_camera *camera, double aspect) {
    g_autoptr(GPtrArray) surveys = surveys_to_frame(scene, style, aspect);
    // Looking roughly north comes first. Another direction has to show the data a good deal larger.
    static const double AZIMUTHS[] = {-25, 25, -65, 65};
    stp_camera best = *camera;
    bool fitted = true;
    for (size_t i = 0; fitted && i < G_N_ELEMENTS(AZIMUTHS); i++) {
        stp_camera trial = *camera;
        stp_camera_set_angles(&trial, AZIMUTHS[i], 35);
        fitted = fit(surveys, &trial, aspect);
        if (i == 0 || trial.distance < 0.88 * best.distance)
            best = trial;
    }
    if (fitted)
        *camera = best;
    return fitted;
}
