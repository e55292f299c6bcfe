#include "window/view.h"

#include "window/widgets.h"

#include <string.h>

enum {
    REST_MS = 150,         // without a change for this long, the camera is at rest
    INSTANT_FRAME_MS = 80, // a frame this quick needs no preview before it
    FLUENT_FRAME_MS = 20,  // and one this quick will do for an animation
    MOST_PICK_RADIUS = 32,
    LEAST_SIDE = 120,
};

frame_request view_frame(const view *self, stp_detail detail) {
    const viewer *model = self->model;
    int scale = gtk_widget_get_scale_factor(self->widget);
    return (frame_request){
        .frame = {.camera = model->camera,
                  .style = model->chosen.style,
                  .detail = detail,
                  .scale = model->given.scale > 0 ? model->given.scale : MIN(scale, MOST_PIXEL_SCALE)},
        .width = MIN(self->width * scale, STP_PICTURE_MAX_SIDE),
        .height = MIN(self->height * scale, STP_PICTURE_MAX_SIDE),
        .density = scale,
        .has_geometry =
            model->summary.triangles > 0 || (model->summary.has_content && model->summary.points == 0),
        .time = g_get_monotonic_time(),
        .movement = self->moving ? self->movement : 0,
    };
}

const drawn_frame *view_shown(const view *self) {
    return render_thread_front(self->renderer);
}

static void request_frame(view *self, stp_detail detail) {
    if (self->width == 0)
        return;
    frame_request request = view_frame(self, detail);
    render_thread_draw(self->renderer, &request);
    self->full_frame_asked = detail == STP_DETAIL_PREVIEW ? 0 : request.time;
    if (detail == STP_DETAIL_PREVIEW)
        alarm_set(self->rest, REST_MS);
}

static void on_rest(void *user) {
    view *self = user;
    self->moving = false;
    request_frame(self, STP_DETAIL_LOADED);
}

static void move(view *self, stp_detail detail) {
    if (!self->moving)
        self->movement++;
    self->moving = true;
    request_frame(self, detail);
    alarm_set(self->rest, REST_MS);
}

static void on_camera_changed(void *user) {
    move(user, STP_DETAIL_PREVIEW);
}

// The last frame's time says little about a volume's next, since a small change of style can multiply it.
static bool is_quick(const view *self, double limit_ms) {
    const stp_scene_summary *summary = &self->model->summary;
    return self->full_frame_ms < limit_ms && !viewer_uses_rays(self->model) &&
           (!summary->has_volumes || summary->sliced);
}

// An animation may go on for minutes, so it keeps its smooth edges where that is cheap.
static void on_motion(void *user) {
    view *self = user;
    move(self, is_quick(self, FLUENT_FRAME_MS) ? STP_DETAIL_LOADED : STP_DETAIL_PREVIEW);
}

static void redraw_at_once(void *user) {
    view *self = user;
    bool slow = self->moving || !is_quick(self, INSTANT_FRAME_MS);
    request_frame(self, slow ? STP_DETAIL_PREVIEW : STP_DETAIL_LOADED);
}

static void on_scene_changed(void *user) {
    view *self = user;
    const viewer *model = self->model;
    bool new_volume = model->summary.has_volumes && model->newest != self->newest_shown;
    if (!self->moving)
        request_frame(self, new_volume ? STP_DETAIL_PREVIEW : STP_DETAIL_LOADED);
}

static void on_size_allocate(GtkWidget *widget, const GdkRectangle *area, view *self) {
    (void)widget;
    if (area->width == self->width && area->height == self->height)
        return;
    self->width = area->width;
    self->height = area->height;
    viewer_announce(self->model, CHANGED_SIZE);
}

static bool lacks_samples(const drawn_frame *shown) {
    return shown->result.samples < shown->result.samples_wanted;
}

static void on_drawn(void *user) {
    view *self = user;
    const drawn_frame *shown = view_shown(self);
    if (shown->request.frame.detail != STP_DETAIL_PREVIEW)
        self->full_frame_ms = shown->result.milliseconds;
    bool is_latest = self->full_frame_asked && shown->request.time >= self->full_frame_asked;
    if (is_latest)
        self->full_frame_asked = 0;
    if (is_latest && lacks_samples(shown))
        request_frame(self, STP_DETAIL_LOADED);
    self->newest_shown = self->model->newest;
    self->front_is_new = true;
    self->model->frame = shown->result;
    gtk_widget_queue_draw(self->widget);
    viewer_announce(self->model, CHANGED_FRAME);
}

static bool has_color_field(const viewer *model) {
    stp_style trial = stp_style_default();
    stp_error error;
    return stp_style_set(&trial, "color", model->chosen.style.color, &error) &&
           stp_scene_check_style(model->scene, &trial, &error);
}

static void on_failed(void *user, const stp_error *error) {
    view *self = user;
    viewer *model = self->model;
    self->full_frame_asked = 0;
    // The layers have changed under the filter, which the viewer then sets aside.
    if (error->column > 0) {
        viewer_refresh(model);
        return;
    }
    if (viewer_uses_rays(model) && has_color_field(model)) {
        viewer_give_up_tracing(model, error);
        return;
    }
    viewer_notify(model, NOTICE_ERROR, "%s", error->message);
    // The field that gave the colour is not there, or has gone with its layer.
    if (error->code == STP_ERROR_ARGUMENT && strcmp(model->chosen.style.color, "auto") != 0)
        viewer_set_style(model, "color", "auto");
}

static void on_left_gpu(void *user, const stp_error *cause) {
    viewer_notify(((view *)user)->model, NOTICE_WARNING, "The GPU failed, so the CPU draws from here on: %s",
                  cause->message);
}

// While the window is resized the picture lags behind; it is kept in the middle.
static void paint_picture(const view *self, cairo_t *cr, const drawn_frame *shown) {
    const stp_picture *picture = &shown->picture;
    int scale = shown->request.density;
    int left = (self->width - picture->width / scale) / 2, top = (self->height - picture->height / scale) / 2;
    bool opaque = shown->request.frame.style.background != 0;
    cairo_surface_t *surface = cairo_image_surface_create_for_data(
        (unsigned char *)picture->pixels, opaque ? CAIRO_FORMAT_RGB24 : CAIRO_FORMAT_ARGB32, picture->width,
        picture->height, picture->width * (int)sizeof *picture->pixels);
    cairo_surface_set_device_scale(surface, scale, scale);
    cairo_save(cr);
    cairo_set_source_surface(cr, surface, left, top);
    cairo_paint(cr);
    cairo_restore(cr);
    cairo_surface_finish(surface);
    cairo_surface_destroy(surface);
}

static gboolean on_draw(GtkWidget *widget, cairo_t *cr, view *self) {
    (void)widget;
    const drawn_frame *shown = view_shown(self);
    frame_request wanted = view_frame(self, STP_DETAIL_LOADED);
    if (shown->picture.width < wanted.width || shown->picture.height < wanted.height) {
        set_source_color(cr, wanted.frame.style.background);
        cairo_paint(cr);
    }
    if (shown->picture.pixels)
        paint_picture(self, cr, shown);
    if (self->front_is_new)
        timings_count_frame(self->timings, shown, viewer_is_busy(self->model));
    self->front_is_new = false;
    return GDK_EVENT_PROPAGATE;
}

view *view_create(viewer *model, timings *times) {
    view *self = g_new0(view, 1);
    self->model = model;
    self->timings = times;
    self->renderer = render_thread_start(model->scene, model->chosen.backend,
                                         &(render_callbacks){on_drawn, on_failed, on_left_gpu, self});
    if (!self->renderer) {
        g_free(self);
        return NULL;
    }
    self->rest = alarm_create(on_rest, self);
    self->widget = gtk_drawing_area_new();
    gtk_widget_set_size_request(self->widget, LEAST_SIDE, LEAST_SIDE);
    gtk_widget_set_can_focus(self->widget, TRUE);
    gtk_widget_add_events(self->widget, GDK_POINTER_MOTION_MASK | GDK_BUTTON_PRESS_MASK |
                                            GDK_BUTTON_RELEASE_MASK | GDK_SCROLL_MASK |
                                            GDK_SMOOTH_SCROLL_MASK | GDK_ENTER_NOTIFY_MASK |
                                            GDK_LEAVE_NOTIFY_MASK);
    set_accessible_name(self->widget, "View");
    g_signal_connect(self->widget, "draw", G_CALLBACK(on_draw), self);
    g_signal_connect(self->widget, "size-allocate", G_CALLBACK(on_size_allocate), self);
    g_signal_connect_swapped(self->widget, "notify::scale-factor", G_CALLBACK(redraw_at_once), self);
    viewer_listen(model, CHANGED_CAMERA, on_camera_changed, self);
    viewer_listen(model, CHANGED_MOTION, on_motion, self);
    viewer_listen(model, CHANGED_STYLE | CHANGED_SIZE, redraw_at_once, self);
    viewer_listen(model, CHANGED_SCENE, on_scene_changed, self);
    return self;
}

void view_destroy(view *self) {
    render_thread_stop(self->renderer);
    alarm_destroy(self->rest);
    g_free(self);
}

// Trees are built for rays to hit, which takes seconds for a large cloud.
static bool may_be_building(const view *self) {
    if (viewer_uses_rays(self->model))
        return view_shown(self)->result.samples_wanted == 0;
    for (guint i = 0; i < self->model->layers->len; i++) {
        if (layer_is_camera(viewer_layer(self->model, i)))
            return true;
    }
    return false;
}

bool view_is_sharpening(const view *self) {
    return self->full_frame_asked != 0 &&
           (may_be_building(self) || (self->model->summary.has_volumes && !viewer_uses_rays(self->model)));
}

bool view_shows_samples(const view *self) {
    const drawn_frame *shown = view_shown(self);
    return shown->result.samples > 0 && shown->request.frame.detail != STP_DETAIL_PREVIEW;
}

static pick_request pick_at(const view *self, double x, double y, int radius, bool can_wait) {
    int scale = gtk_widget_get_scale_factor(self->widget);
    return (pick_request){(int)(x * scale), (int)(y * scale), MIN(radius * scale, MOST_PICK_RADIUS),
                          can_wait};
}

void view_pick(view *self, double x, double y, int radius, pick_receiver *receive, void *user) {
    render_thread_pick(self->renderer, pick_at(self, x, y, radius, false), receive, user);
    if (view_is_sharpening(self))
        request_frame(self, STP_DETAIL_PREVIEW);
}

void view_pick_in_passing(view *self, double x, double y, int radius, pick_receiver *receive, void *user) {
    render_thread_pick(self->renderer, pick_at(self, x, y, radius, true), receive, user);
}
