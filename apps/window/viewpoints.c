#include "window/viewpoints.h"

#include <string.h>

enum { ROOM_FOR_A_NUMBER = 5 };

stp_viewpoint *viewpoint_at(const viewer *model, size_t index) {
    return &g_array_index(model->viewpoints, stp_viewpoint, index);
}

static bool is_taken(const viewer *model, const char *name) {
    for (guint i = 0; i < model->viewpoints->len; i++) {
        if (strcmp(viewpoint_at(model, i)->name, name) == 0)
            return true;
    }
    return false;
}

// As a scene file keeps it: on one line, and cut between characters.
static void copy_name(char *out, const char *name, size_t size) {
    const char *end = NULL;
    g_strlcpy(out, name, size);
    g_utf8_validate(out, -1, &end);
    out[end - out] = '\0';
    for (char *at = out; *at; at++)
        *at = g_ascii_iscntrl(*at) ? ' ' : *at;
    g_strstrip(out);
}

static void number_name(const viewer *model, char out[STP_NAME_SIZE], const char *stem, unsigned number) {
    char shortened[STP_NAME_SIZE - ROOM_FOR_A_NUMBER];
    copy_name(shortened, stem, sizeof shortened);
    do
        g_snprintf(out, STP_NAME_SIZE, "%s %u", shortened, number++);
    while (is_taken(model, out));
}

static void changed(viewer *model) {
    model->viewpoints_unsaved = model->scene_path || model->viewpoints->len > 0;
    viewer_announce(model, CHANGED_DOCUMENT);
}

bool viewpoints_append(viewer *model, const stp_viewpoint *added) {
    if (model->viewpoints->len == STP_MOST_VIEWPOINTS) {
        viewer_notify(model, NOTICE_WARNING, "A scene holds at most %d viewpoints", STP_MOST_VIEWPOINTS);
        return false;
    }
    stp_viewpoint copy = *added;
    if (is_taken(model, copy.name))
        number_name(model, copy.name, added->name, 2);
    g_array_append_val(model->viewpoints, copy);
    return true;
}

void viewpoints_add_present(viewer *model) {
    stp_viewpoint added = {.camera = model->camera};
    number_name(model, added.name, "View", model->viewpoints->len + 1);
    if (viewpoints_append(model, &added))
        changed(model);
}

void viewpoints_rename(viewer *model, size_t index, const char *name) {
    char kept[STP_NAME_SIZE], *own = viewpoint_at(model, index)->name;
    copy_name(kept, name, sizeof kept);
    if (!kept[0] || strcmp(kept, own) == 0)
        return;
    if (is_taken(model, kept)) {
        viewer_notify(model, NOTICE_WARNING, "Another viewpoint is called \"%s\"", kept);
        return;
    }
    memcpy(own, kept, sizeof kept);
    changed(model);
}

void viewpoints_remove(viewer *model, size_t index) {
    g_array_remove_index(model->viewpoints, index);
    changed(model);
}
