#include "window/steering.h"

#include <math.h>
#include <string.h>

enum { GLIDE_MS = 400 };
static const double LEAST_MAGNIFICATION = 1e-3, MOST_MAGNIFICATION = 1e7, CLOSE_UP_MAGNIFICATION = 10;
static const double DEMO_ASPECT = 16.0 / 9;

static double aspect_of(const steering *self) {
    return (double)MAX(self->view->width, 1) / MAX(self->view->height, 1);
}

static bool project(const steering *self, const double position[3], double out[3]) {
    view_part part = view_part_3d(self->view);
    return view_part_project(&part, position, out);
}

static void stop_gliding(steering *self) {
    if (self->glide_tick)
        gtk_widget_remove_tick_callback(self->view->widget, self->glide_tick);
    self->glide_tick = 0;
}

// Ends each move by the user's hand.
static void moved(steering *self, framing left) {
    stop_gliding(self);
    if (self->model->summary.has_content)
        self->framing = MAX(self->framing, left);
    viewer_announce(self->model, CHANGED_CAMERA);
}

static bool fit(steering *self, stp_camera *camera) {
    if (!stp_scene_frame(self->model->scene, &self->model->chosen.style, camera, aspect_of(self)))
        return false;
    self->fitted_distance = camera->distance;
    return true;
}

static bool asked_for_a_place(const steering *self) {
    const settings *chosen = &self->model->chosen;
    return chosen->has_camera || (chosen->has_stored_camera && chosen->view == STP_VIEW_COUNT);
}

static bool is_placed(const steering *self) {
    return self->framing == FRAMING_FREE || (self->framing == FRAMING_AS_ASKED && asked_for_a_place(self));
}

static framing framing_after_a_turn(const steering *self) {
    return is_placed(self) ? FRAMING_FREE : FRAMING_TURNED;
}

static bool place_as_asked(steering *self, stp_camera *camera) {
    if (!settings_camera(&self->model->chosen, self->model->scene, aspect_of(self), camera))
        return false;
    self->fitted_distance = camera->distance;
    stp_camera whole = *camera;
    if (asked_for_a_place(self))
        fit(self, &whole);
    // A demo's camera is for a wide picture, and would cut off its ends in a narrow view.
    if (!self->model->shows_demo || self->model->chosen.has_camera || whole.distance <= camera->distance)
        return true;
    // One that stands close to a far larger whole only steps back.
    if (whole.distance < CLOSE_UP_MAGNIFICATION * camera->distance)
        *camera = whole;
    else
        camera->distance *= MAX(DEMO_ASPECT / aspect_of(self), 1);
    return true;
}

// Changes when there is more or less of the data, a mesh is stood on another axis, or panels come or go.
static uint64_t content_stamp(const viewer *model) {
    uint64_t stamp = model->summary.sliced;
    for (guint i = 0; i < model->layers->len; i++) {
        const stp_layer_info *layer = viewer_layer(model, i);
        stp_layer_style style;
        // Points can be framed only a moment after they are read, when their layer stops loading.
        stamp += layer->points_read + layer_element_count(layer) + !(layer->loading || layer->paused);
        if (stp_layer_get_style(model->scene, layer->id, &style))
            stamp += g_str_hash(style.up);
    }
    return stamp;
}

// Hiding a layer leaves the camera alone, so that two surveys can be compared by switching between them.
static void follow_data(void *user) {
    steering *self = user;
    viewer *model = self->model;
    if (model->layers->len == 0) {
        self->framing = FRAMING_AS_ASKED;
        self->has_pivot = false;
        self->framed_aspect = 0;
    }
    uint64_t content = content_stamp(model);
    // A scene whose files are missing keeps its camera, to be saved again.
    bool can_place = model->summary.has_content || model->chosen.has_stored_camera;
    bool same = content == self->framed_content && aspect_of(self) == self->framed_aspect;
    if (self->framing > FRAMING_FITTED || !can_place || (same && !model->summary.loading))
        return;
    stp_camera *followed = self->glide_tick ? &self->glide_to : &model->camera, camera = *followed;
    if (self->framing == FRAMING_AS_ASKED ? place_as_asked(self, &camera) : fit(self, &camera)) {
        *followed = camera;
        self->framed_content = content;
        self->framed_aspect = aspect_of(self);
    }
}

static void forget_framing(void *user) {
    ((steering *)user)->framed_aspect = 0;
}

steering *steering_create(view *shown) {
    steering *self = g_new0(steering, 1);
    self->model = shown->model;
    self->view = shown;
    self->fitted_distance = self->model->camera.distance;
    viewer_listen_first(self->model, CHANGED_SCENE | CHANGED_SIZE, follow_data, self);
    viewer_listen(self->model, CHANGED_FIRST_VIEW, forget_framing, self);
    return self;
}

static gboolean on_glide_tick(GtkWidget *widget, GdkFrameClock *clock, void *user) {
    (void)widget;
    steering *self = user;
    double fraction = (double)(gdk_frame_clock_get_frame_time(clock) - self->glide_started) / 1000 / GLIDE_MS;
    bool arrived = fraction >= 1;
    double eased = (1 - cos(G_PI * CLAMP(fraction, 0, 1))) / 2;
    self->model->camera = stp_camera_blend(&self->glide_from, &self->glide_to, eased);
    if (arrived)
        self->glide_tick = 0;
    viewer_announce(self->model, CHANGED_CAMERA);
    return !arrived;
}

static void glide(steering *self, const stp_camera *to, framing after) {
    stop_gliding(self);
    self->framing = after;
    self->has_pivot = self->has_pivot && after == FRAMING_FREE;
    self->glide_from = self->model->camera;
    self->glide_to = *to;
    self->glide_started = g_get_monotonic_time();
    self->glide_tick = gtk_widget_add_tick_callback(self->view->widget, on_glide_tick, self, NULL);
}

static stp_camera destination(const steering *self) {
    return self->glide_tick ? self->glide_to : self->model->camera;
}

void steering_fit(steering *self) {
    stp_camera camera = destination(self);
    if (fit(self, &camera))
        glide(self, &camera, FRAMING_FITTED);
}

void steering_fit_layer(steering *self, stp_layer_id id) {
    stp_camera camera = destination(self);
    if (!stp_layer_frame(self->model->scene, id, &camera, aspect_of(self)))
        return;
    // The limits of zooming count from here, since a layer may be tiny beside the whole.
    self->fitted_distance = camera.distance;
    steering_go_to(self, &camera);
}

void steering_home(steering *self) {
    stp_camera camera;
    if (place_as_asked(self, &camera))
        glide(self, &camera, FRAMING_AS_ASKED);
}

void steering_show_side(steering *self, stp_view side) {
    stp_camera camera = destination(self);
    stp_scene_set_view(self->model->scene, &camera, side);
    if (!is_placed(self) && fit(self, &camera)) {
        glide(self, &camera, FRAMING_FITTED);
        return;
    }
    if (steering_uses_pivot(self))
        memcpy(camera.target, self->pivot, sizeof camera.target);
    glide(self, &camera, FRAMING_FREE);
}

void steering_go_to(steering *self, const stp_camera *camera) {
    self->has_pivot = false;
    glide(self, camera, FRAMING_FREE);
    steering_set_orthographic(self, camera->orthographic);
}

void steering_set_trackball(steering *self, bool trackball) {
    stp_camera camera = destination(self);
    double azimuth = 0, elevation = 0, roll = 0;
    stp_camera_angles(&camera, &azimuth, &elevation, &roll);
    stp_camera_set_angles(&camera, azimuth, elevation);
    self->model->trackball = trackball;
    if (!trackball && fabs(roll) > 1e-6)
        glide(self, &camera, framing_after_a_turn(self));
    viewer_announce(self->model, CHANGED_STYLE);
}

void steering_stay(steering *self) {
    if (self->model->summary.has_content)
        self->framing = framing_after_a_turn(self);
}

void steering_let_go(steering *self) {
    stop_gliding(self);
    self->framing = FRAMING_FREE;
    self->has_pivot = false;
}

void steering_set_orthographic(steering *self, bool orthographic) {
    self->model->chosen.stored_camera.orthographic = orthographic;
    self->model->chosen.orthographic = self->model->camera.orthographic = orthographic;
    self->glide_from.orthographic = self->glide_to.orthographic = orthographic;
    self->framed_aspect = 0;
    follow_data(self);
    viewer_announce(self->model, CHANGED_STYLE);
}

// Slides the target along the line of sight, which leaves the picture as it is. The scale bar, the pace
// of walking and the centre of orbiting then belong to what the user looks at.
static void focus_at_depth(steering *self, double depth) {
    stp_camera *camera = &self->model->camera;
    double right[3], up[3], back[3];
    stp_camera_axes(camera, right, up, back);
    for (int i = 0; i < 3; i++)
        camera->target[i] += back[i] * (camera->distance - depth);
    if (!camera->orthographic)
        camera->distance = depth;
}

static void focus_on(steering *self, const double position[3]) {
    double seen[3];
    // Slices take their middle and their scale from the target, and would jump.
    if (!self->model->summary.sliced && project(self, position, seen))
        focus_at_depth(self, seen[2]);
}

void steering_set_pivot(steering *self, const double position[3]) {
    memcpy(self->pivot, position, sizeof self->pivot);
    self->has_pivot = true;
    focus_on(self, position);
    moved(self, FRAMING_FREE);
}

bool steering_uses_pivot(const steering *self) {
    double seen[3];
    view_part part = view_part_3d(self->view);
    return self->has_pivot && view_part_project(&part, self->pivot, seen) && seen[0] >= part.left &&
           seen[1] >= part.top && seen[0] <= part.left + part.width && seen[1] <= part.top + part.height;
}

static void centre_of_turning(const steering *self, double centre[3]) {
    memcpy(centre, steering_uses_pivot(self) ? self->pivot : self->model->camera.target, sizeof self->pivot);
}

void steering_orbit(steering *self, double right_degrees, double down_degrees) {
    double centre[3];
    centre_of_turning(self, centre);
    stp_camera_orbit(&self->model->camera, centre, -right_degrees, down_degrees);
    moved(self, framing_after_a_turn(self));
}

void steering_tumble(steering *self, const double from[2], const double to[2]) {
    double centre[3];
    centre_of_turning(self, centre);
    view_part part = view_part_3d(self->view);
    stp_camera_tumble(&self->model->camera, centre, part.width, part.height,
                      (double[2]){from[0] - part.left, from[1] - part.top},
                      (double[2]){to[0] - part.left, to[1] - part.top});
    moved(self, framing_after_a_turn(self));
}

void steering_turn(steering *self, double degrees) {
    // The first view comes first, and that is known only when the data is.
    if (self->glide_tick || (self->framing <= FRAMING_FITTED && viewer_is_busy(self->model)))
        return;
    double centre[3];
    centre_of_turning(self, centre);
    stp_camera_orbit(&self->model->camera, centre, degrees, 0);
    steering_stay(self);
}

void steering_look(steering *self, double right_degrees, double down_degrees) {
    double eye[3];
    stp_camera_eye(&self->model->camera, eye);
    stp_camera_orbit(&self->model->camera, eye, -right_degrees, down_degrees);
    moved(self, FRAMING_FREE);
}

static double depth_of(const steering *self, const double place[3]) {
    double seen[3];
    return project(self, place, seen) ? seen[2] : self->model->camera.distance;
}

double steering_unit_at(const steering *self, const double place[3]) {
    const stp_camera *camera = &self->model->camera;
    return stp_camera_pixel_size(camera, view_part_3d(self->view).height) *
           (camera->orthographic ? 1 : depth_of(self, place) / camera->distance);
}

static void place_at_depth_of(const steering *self, double x, double y, const double like[3],
                              double place[3]) {
    view_part part = view_part_3d(self->view);
    view_part_place(&part, x, y, depth_of(self, like), place);
}

void steering_place_under(const steering *self, double x, double y, const stp_pick *pick, double place[3]) {
    place_at_depth_of(self, x, y, pick ? pick->position : self->model->camera.target, place);
}

void steering_drag(steering *self, const double place[3], double x, double y) {
    double under[3];
    place_at_depth_of(self, x, y, place, under);
    steering_shift(self, place, under);
}

void steering_shift(steering *self, const double from[3], const double to[3]) {
    for (int i = 0; i < 3; i++)
        self->model->camera.target[i] += from[i] - to[i];
    moved(self, FRAMING_FREE);
}

double steering_magnification(const steering *self) {
    return self->fitted_distance / self->model->camera.distance;
}

static double limit_factor(const steering *self, double factor) {
    double now = steering_magnification(self);
    return CLAMP(factor, MIN(LEAST_MAGNIFICATION / now, 1), MAX(MOST_MAGNIFICATION / now, 1));
}

void steering_zoom(steering *self, const double anchor[3], double factor) {
    focus_on(self, anchor);
    stp_camera_zoom(&self->model->camera, anchor, limit_factor(self, factor));
    moved(self, FRAMING_FREE);
}

void steering_walk(steering *self, double right, double forward, double rise) {
    stp_camera *camera = &self->model->camera;
    // Without perspective, going forward would show no change.
    stp_camera_move(camera, right * camera->distance, 0,
                    camera->orthographic ? 0 : forward * camera->distance);
    camera->target[2] += rise * camera->distance;
    if (camera->orthographic)
        camera->distance /= limit_factor(self, exp(4 * forward));
    moved(self, FRAMING_FREE);
}

void steering_change_pace(steering *self, double factor) {
    focus_at_depth(self, self->model->camera.distance / limit_factor(self, 1 / factor));
    moved(self, FRAMING_FREE);
}
