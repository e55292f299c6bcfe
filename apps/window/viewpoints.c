#include "window/viewpoints.h"

#include "window/history.h"

#include <string.h>

enum { ROOM_FOR_A_NUMBER = 5 };

typedef struct {
    size_t index;
    bool listed;
    stp_viewpoint viewpoint; // while it is not
} viewpoint_presence;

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

static bool insert(viewer *model, size_t index, const stp_viewpoint *added) {
    if (model->viewpoints->len == STP_MOST_VIEWPOINTS) {
        viewer_notify(model, NOTICE_WARNING, "A scene holds at most %d viewpoints", STP_MOST_VIEWPOINTS);
        return false;
    }
    stp_viewpoint copy = *added;
    if (is_taken(model, copy.name))
        number_name(model, copy.name, added->name, 2);
    g_array_insert_val(model->viewpoints, index, copy);
    return true;
}

bool viewpoints_append(viewer *model, const stp_viewpoint *added) {
    return insert(model, model->viewpoints->len, added);
}

static void exchange_presence(viewer *model, void *replaced) {
    viewpoint_presence *other = replaced;
    if (other->listed) {
        other->viewpoint = *viewpoint_at(model, other->index);
        g_array_remove_index(model->viewpoints, other->index);
    }
    other->index = MIN(other->index, model->viewpoints->len);
    other->listed = !other->listed && insert(model, other->index, &other->viewpoint);
    changed(model);
}

static void add_or_remove(viewer *model, viewpoint_presence *wanted, const char *name) {
    static const change_kind PRESENCE = {exchange_presence, NULL};
    bool was_listed = wanted->listed;
    exchange_presence(model, wanted);
    if (wanted->listed != was_listed)
        history_record(model, (history_step){&PRESENCE, name, .replaced = g_memdup2(wanted, sizeof *wanted)});
}

void viewpoints_add_present(viewer *model) {
    viewpoint_presence added = {.index = model->viewpoints->len, .viewpoint.camera = model->camera};
    number_name(model, added.viewpoint.name, "View", model->viewpoints->len + 1);
    add_or_remove(model, &added, "adding a viewpoint");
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
    add_or_remove(model, &(viewpoint_presence){.index = index, .listed = true}, "removing a viewpoint");
}
