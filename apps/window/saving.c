#include "window/saving.h"

#include "window/painter.h"
#include "window/task.h"

#include <string.h>
#include <sys/stat.h>

typedef struct {
    viewer *model;
    stp_backend backend;
    frame_request request;
    char *chosen_path, *path; // as in the dialog, and with the extension
    GPtrArray *inputs;
    bool saved;
    stp_error error;
} saving;

static bool is_same_file(const struct stat *file, const char *path) {
    struct stat other;
    return stat(path, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

static bool is_input(const saving *self, const char *path) {
    struct stat file;
    if (stat(path, &file) != 0)
        return false;
    bool found = false;
    for (guint i = 0; !found && i < self->inputs->len; i++) {
        char **members = stp_list_files(self->inputs->pdata[i], NULL);
        for (char **member = members; !found && member && *member; member++)
            found = is_same_file(&file, *member);
        if (members)
            stp_free_list(members);
    }
    return found;
}

static bool refuse(saving *self, const char *path, const char *reason) {
    self->error.code = STP_ERROR_ARGUMENT;
    g_snprintf(self->error.message, sizeof self->error.message, "%s: not saved, because %s", path, reason);
    return false;
}

static bool may_write(saving *self) {
    if (is_input(self, self->chosen_path))
        return refuse(self, self->chosen_path, "it is one of the open files");
    // The dialog has asked about replacing the name that was typed, and no other.
    if (strcmp(self->path, self->chosen_path) != 0 && g_file_test(self->path, G_FILE_TEST_EXISTS))
        return refuse(self, self->path, "it exists; give its full name to replace it");
    return true;
}

// A renderer of its own leaves the view free to move meanwhile.
static void draw_and_write(void *data, const stp_progress *progress) {
    saving *self = data;
    if (!may_write(self))
        return;
    painter own = {.scene = self->model->scene, .backend = self->backend};
    stp_picture picture = {0};
    self->request.frame.progress = progress;
    self->saved = painter_draw(&own, &self->request, &picture, NULL, &self->error) &&
                  stp_picture_save_png(&picture, self->path, &self->error);
    stp_picture_free(&picture);
    painter_clear(&own);
}

static void finish(void *data) {
    saving *self = data;
    if (self->saved) {
        g_autofree char *name = g_filename_display_basename(self->path);
        g_autofree char *news = g_strconcat("Saved ", name, NULL);
        viewer_set_news(self->model, news);
    } else if (self->error.code != STP_ERROR_CANCELLED) {
        viewer_notify(self->model, NOTICE_ERROR, "%s", self->error.message);
    }
}

static void free_saving(void *data) {
    saving *self = data;
    g_ptr_array_unref(self->inputs);
    g_free(self->chosen_path);
    g_free(self->path);
    g_free(self);
}

void save_picture(viewer *model, const view *shown, const char *path) {
    static const task_steps STEPS = {draw_and_write, finish, free_saving};
    g_autofree char *lower = g_ascii_strdown(path, -1);
    saving *self = g_new0(saving, 1);
    self->model = model;
    self->backend = model->chosen.backend;
    self->request = view_frame(shown, STP_DETAIL_COMPLETE);
    self->chosen_path = g_strdup(path);
    self->path = g_strconcat(path, g_str_has_suffix(lower, ".png") ? "" : ".png", NULL);
    self->inputs = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < model->inputs->len; i++)
        g_ptr_array_add(self->inputs, g_strdup(model->inputs->pdata[i]));
    viewer_set_news(model, NULL);
    task_start(model, "Saving the picture", &STEPS, self);
}
