#include "window/document.h"

#include "window/history.h"
#include "window/result_saving.h"
#include "window/viewpoints.h"

#include <string.h>

void document_remember_folder(viewer *model, const char *path) {
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_free(model->last_folder);
    model->last_folder = g_path_get_dirname(absolute);
}

char *file_fingerprint(const char *path) {
    g_autofree char *text = NULL;
    size_t length = 0;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &text, &length, NULL))
        return NULL;
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)text, length);
}

bool document_changed_on_disk(const viewer *model) {
    g_autofree char *now = model->scene_path ? file_fingerprint(model->scene_path) : NULL;
    return now && g_strcmp0(now, model->scene_fingerprint) != 0;
}

static void set_path(viewer *model, const char *path, const char *fingerprint) {
    g_free(model->scene_fingerprint);
    model->scene_fingerprint = g_strdup(fingerprint);
    char *copy = g_strdup(path);
    g_free(model->scene_path);
    model->scene_path = copy;
}

void document_take_viewpoints(viewer *model, const stp_presentation *stored) {
    for (size_t i = 0; i < stored->viewpoint_count; i++)
        viewpoints_append(model, &stored->viewpoints[i]);
    viewer_announce(model, CHANGED_DOCUMENT);
}

void document_adopt(viewer *model, const stp_presentation *stored, const char *path,
                    const char *fingerprint) {
    model->chosen = model->given;
    settings_adopt(&model->chosen, stored);
    g_strlcpy(model->filter, model->chosen.style.where, sizeof model->filter);
    model->trackball = stored->trackball;
    model->auto_rotate = stored->auto_rotate;
    model->shows_demo = !path;
    set_path(model, path, fingerprint);
    document_take_viewpoints(model, stored);
    viewer_announce(model, CHANGED_FIRST_VIEW);
    viewer_refresh(model);
    model->saved_style = model->chosen.style;
    viewer_announce(model, CHANGED_STYLE);
}

void document_layers_edited(viewer *model) {
    if (model->layers_unsaved)
        return;
    model->layers_unsaved = true;
    viewer_announce(model, CHANGED_DOCUMENT);
}

void document_layers_listed(viewer *model) {
    if (model->scene_path)
        document_layers_edited(model);
}

void document_start_afresh(viewer *model) {
    history_clear(model);
    viewer_reset_crosshair(model);
    set_path(model, NULL, NULL);
    model->layers_unsaved = model->lost_a_cloud = model->chosen.has_stored_camera = false;
    if (!model->viewpoints_unsaved)
        g_array_set_size(model->viewpoints, 0);
    viewer_announce(model, CHANGED_DOCUMENT);
}

static bool is_restyled(const viewer *model) {
    char now[STP_FILTER_SIZE], saved[STP_FILTER_SIZE];
    for (const stp_option *option = stp_style_options(); option->name; option++) {
        // Looking through the slices is no more work than moving the camera is.
        if (strcmp(option->name, "crosshair") != 0 &&
            strcmp(stp_option_text(option, &model->chosen.style, now),
                   stp_option_text(option, &model->saved_style, saved)) != 0)
            return true;
    }
    return false;
}

bool document_is_unsaved(const viewer *model) {
    return model->layers_unsaved || model->viewpoints_unsaved || (model->scene_path && is_restyled(model));
}

bool document_write(const view *shown, const char *path, stp_error *error) {
    const viewer *model = shown->model;
    frame_request now = view_frame(shown, STP_DETAIL_COMPLETE);
    g_autofree stp_presentation *stored = g_new(stp_presentation, 1);
    *stored = (stp_presentation){.style = now.frame.style,
                                 .has_camera = model->summary.has_content || model->chosen.has_stored_camera,
                                 .camera = now.frame.camera,
                                 .width = now.width,
                                 .height = now.height,
                                 .scale = now.frame.scale,
                                 .trackball = model->trackball,
                                 .auto_rotate = model->auto_rotate,
                                 .viewpoint_count = model->viewpoints->len};
    for (size_t i = 0; i < stored->viewpoint_count; i++)
        stored->viewpoints[i] = *viewpoint_at(model, i);
    // A filter that is set aside may be for a file that is missing, and stays in the scene with it.
    if (viewer_has_layer_of(model, STP_LAYER_MISSING))
        g_strlcpy(stored->style.where, model->filter, sizeof stored->style.where);
    return stp_scene_save(model->scene, stored, path, error);
}

bool document_save(const view *shown, const char *path, stp_error *error) {
    viewer *model = shown->model;
    if (!results_copy_beside(model, path, error) || !document_write(shown, path, error) ||
        !results_refer_beside(model, path, error))
        return false;
    document_remember_folder(model, path);
    g_autofree char *fingerprint = file_fingerprint(path);
    set_path(model, path, fingerprint);
    model->layers_unsaved = model->viewpoints_unsaved = false;
    model->saved_style = model->chosen.style;
    viewer_announce(model, CHANGED_DOCUMENT);
    return true;
}

char *document_name(const viewer *model) {
    if (model->scene_path)
        return g_filename_display_basename(model->scene_path);
    return g_strdup(model->layers->len > 0 ? viewer_layer(model, 0)->name : "scene");
}
