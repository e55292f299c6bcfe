#include "window/saving.h"

#include "common/output_name.h"
#include "window/painter.h"
#include "window/task.h"

#include <string.h>

typedef struct {
    viewer *model;
    stp_backend backend;
    frame_request request;
    char *path;
    stp_picture picture; // this or the next is filled beforehand if the view has it
    stp_float_picture values;
    bool saved;
    stp_error error;
} saving;

char *name_to_save_as(const char *chosen, const char *extension, stp_error *error) {
    g_autofree char *lower = g_ascii_strdown(chosen, -1);
    if (g_str_has_suffix(lower, extension))
        return g_strdup(chosen);
    g_autofree char *path = g_strconcat(chosen, extension, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&path);
    *error = (stp_error){.code = STP_ERROR_ARGUMENT};
    g_snprintf(error->message, sizeof error->message,
               "%s: not saved, because it exists; give its full name to replace it", path);
    return NULL;
}

void announce_saved(viewer *model, const char *path) {
    g_autofree char *name = g_filename_display_basename(path);
    g_autofree char *news = g_strconcat("Saved ", name, NULL);
    viewer_set_news(model, news);
}

// A tracer that is cancelled gives what it has, which is not what was asked for.
static bool draw(saving *self, const stp_progress *progress) {
    painter own = {.scene = self->model->scene, .backend = self->backend};
    self->request.frame.progress = progress;
    bool drawn = painter_draw(&own, &self->request, &self->picture, NULL, &self->error);
    if (drawn && !progress->report(progress->user, 1)) {
        self->error.code = STP_ERROR_CANCELLED;
        drawn = false;
    }
    drawn = drawn && (!stp_names_float_picture(self->path) ||
                      stp_renderer_read_values(own.renderer, &self->values, &self->error));
    painter_clear(&own);
    return drawn;
}

// The scene knows nothing of the sky.
static bool may_write(saving *self) {
    if (!is_same_file(self->path, self->request.frame.style.tracing.sky_image))
        return stp_scene_check_output(self->model->scene, self->path, &self->error);
    self->error.code = STP_ERROR_ARGUMENT;
    g_snprintf(self->error.message, sizeof self->error.message,
               "%s: it is the sky image, and will not be replaced", self->path);
    return false;
}

static void draw_and_write(void *data, const stp_progress *progress) {
    saving *self = data;
    if (!may_write(self) || !(self->picture.pixels || self->values.values || draw(self, progress)))
        return;
    self->saved = self->values.values ? stp_float_picture_save(&self->values, self->path, &self->error)
                                      : stp_picture_save(&self->picture, self->path, &self->error);
}

static void finish(void *data) {
    saving *self = data;
    if (self->saved)
        announce_saved(self->model, self->path);
    else if (self->error.code != STP_ERROR_CANCELLED)
        viewer_notify(self->model, NOTICE_ERROR, "%s", self->error.message);
}

static void free_saving(void *data) {
    saving *self = data;
    stp_picture_free(&self->picture);
    stp_float_picture_free(&self->values);
    g_free(self->path);
    g_free(self);
}

static void start(saving *self) {
    static const task_steps STEPS = {draw_and_write, finish, free_saving, false};
    task_start(self->model, "Saving the picture", &STEPS, self);
}

static void start_with_values(void *user, stp_float_picture *values) {
    saving *self = user;
    if (values) {
        self->values = *values;
        *values = (stp_float_picture){0};
    }
    start(self);
}

// If there is no memory for it, drawing says so.
static void copy_picture(saving *self, const stp_picture *shown) {
    if (stp_picture_create(&self->picture, shown->width, shown->height, &self->error))
        memcpy(self->picture.pixels, shown->pixels,
               (size_t)shown->width * (size_t)shown->height * sizeof *shown->pixels);
}

static char *name_picture(viewer *model, const char *chosen) {
    stp_error error;
    bool floats = stp_names_float_picture(chosen);
    if (floats && !viewer_uses_rays(model)) {
        viewer_notify(model, NOTICE_ERROR, "%s: a picture of floats needs path tracing or a first hit",
                      chosen);
        return NULL;
    }
    char *path =
        floats || stp_names_picture(chosen) ? g_strdup(chosen) : name_to_save_as(chosen, ".png", &error);
    if (!path)
        viewer_notify(model, NOTICE_ERROR, "%s", error.message);
    return path;
}

void save_picture(view *shown, const char *chosen, int width, int height) {
    viewer *model = shown->model;
    viewer_set_news(model, NULL);
    char *path = name_picture(model, chosen);
    if (!path)
        return;
    saving *self = g_new(saving, 1);
    *self = (saving){model, model->chosen.backend, view_frame(shown, STP_DETAIL_COMPLETE), .path = path};
    if (width > 0) {
        stp_frame *frame = &self->request.frame;
        frame->scale = CLAMP(frame->scale * height / self->request.height, 1, MOST_PIXEL_SCALE);
        self->request.width = width;
        self->request.height = height;
    }
    bool is_on_screen = width == 0 && view_shows_samples(shown);
    if (is_on_screen && stp_names_float_picture(path)) {
        render_thread_read_values(shown->renderer, start_with_values, self);
        return;
    }
    if (is_on_screen)
        copy_picture(self, &view_shown(shown)->picture);
    start(self);
}
