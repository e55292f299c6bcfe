#include "window/saving.h"

#include "window/painter.h"
#include "window/task.h"

#include <string.h>

typedef struct {
    viewer *model;
    stp_backend backend;
    frame_request request;
    char *chosen_path, *path; // as in the dialog, and with the extension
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

// A renderer of its own leaves the view free to move meanwhile.
static void draw_and_write(void *data, const stp_progress *progress) {
    saving *self = data;
    self->path = name_to_save_as(self->chosen_path, ".png", &self->error);
    if (!self->path || !stp_scene_check_output(self->model->scene, self->path, &self->error))
        return;
    painter own = {.scene = self->model->scene, .backend = self->backend};
    stp_picture picture = {0};
    self->request.frame.progress = progress;
    self->saved = painter_draw(&own, &self->request, &picture, NULL, &self->error) &&
                  stp_picture_save(&picture, self->path, &self->error);
    stp_picture_free(&picture);
    painter_clear(&own);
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
    g_free(self->chosen_path);
    g_free(self->path);
    g_free(self);
}

void save_picture(viewer *model, const view *shown, const char *path) {
    static const task_steps STEPS = {draw_and_write, finish, free_saving};
    saving *self = g_new0(saving, 1);
    self->model = model;
    self->backend = model->chosen.backend;
    self->request = view_frame(shown, STP_DETAIL_COMPLETE);
    self->chosen_path = g_strdup(path);
    viewer_set_news(model, NULL);
    task_start(model, "Saving the picture", &STEPS, self);
}
