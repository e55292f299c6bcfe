#include "window/scene_saver.h"

#include "window/document.h"
#include "window/recent.h"
#include "window/saving.h"
#include "window/widgets.h"

struct scene_saver {
    view *view;
    char *path; // while a save waits
    bool quits;
};

static void save_if_ready(void *user) {
    scene_saver *self = user;
    viewer *model = self->view->model;
    if (!self->path || model->openings > 0)
        return;
    g_autofree char *path = g_steal_pointer(&self->path);
    viewer_set_hint(model, NULL);
    stp_error error;
    if (!document_save(self->view, path, &error)) {
        self->quits = false;
        viewer_notify(model, NOTICE_ERROR, "%s", error.message);
        return;
    }
    recent_add(path);
    announce_saved(model, path);
    if (self->quits)
        g_application_quit(g_application_get_default());
}

static void on_destroy(scene_saver *self) {
    g_clear_pointer(&self->path, g_free);
}

scene_saver *scene_saver_attach(view *shown) {
    scene_saver *self = widget_state(shown->widget, sizeof *self);
    self->view = shown;
    viewer_listen(shown->model, CHANGED_SCENE, save_if_ready, self);
    g_signal_connect_swapped(shown->widget, "destroy", G_CALLBACK(on_destroy), self);
    return self;
}

void scene_saver_save(scene_saver *self, const char *path) {
    g_free(self->path);
    self->path = g_strdup(path);
    if (self->view->model->openings > 0)
        viewer_set_hint(self->view->model, "Saving once the files are open");
    save_if_ready(self);
}

bool scene_saver_is_waiting(const scene_saver *self) {
    return self->path != NULL;
}

void scene_saver_quit_afterwards(scene_saver *self) {
    self->quits = true;
}

void scene_saver_cancel(scene_saver *self) {
    self->quits = false;
    if (!self->path)
        return;
    g_clear_pointer(&self->path, g_free);
    viewer_set_hint(self->view->model, NULL);
    viewer_notify(self->view->model, NOTICE_WARNING, "The scene has not been saved");
}
