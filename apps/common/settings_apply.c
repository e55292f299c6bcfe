// What the options do to a scene, and how they combine with a scene file.
#include "common/settings.h"

static void adjust_lens(const settings *chosen, stp_camera *camera) {
    camera->orthographic |= chosen->orthographic;
    if (chosen->fov_degrees > 0)
        camera->fov_degrees = chosen->fov_degrees;
}

void settings_adjust_camera(const settings *chosen, stp_camera *camera) {
    adjust_lens(chosen, camera);
    stp_camera_roll(camera, chosen->roll_degrees);
}

bool settings_place_camera(const settings *chosen) {
    return chosen->has_camera || (chosen->has_stored_camera && chosen->view == STP_VIEW_COUNT);
}

bool settings_camera(const settings *chosen, stp_scene *scene, double aspect, stp_camera *camera) {
    *camera =
        chosen->has_stored_camera || chosen->has_stored_lens ? chosen->stored_camera : stp_camera_default();
    adjust_lens(chosen, camera);
    bool placed = settings_place_camera(chosen);
    if (chosen->has_camera) {
        double eye[3], target[3];
        stp_scene_from_world(scene, chosen->eye, eye);
        stp_scene_from_world(scene, chosen->target, target);
        placed = stp_camera_look_at(camera, eye, target);
    } else if (chosen->view != STP_VIEW_COUNT) {
        stp_scene_set_view(scene, camera, chosen->view);
    } else if (!placed && !stp_scene_home(scene, &chosen->style, camera, aspect)) {
        return false;
    }
    stp_camera_roll(camera, chosen->roll_degrees);
    return placed || (chosen->view == STP_VIEW_COUNT && chosen->roll_degrees == 0) ||
           stp_scene_frame(scene, &chosen->style, camera, aspect);
}

stp_style settings_style_over(const settings *chosen, const stp_style *stored) {
    stp_style style = *stored;
    for (size_t i = 0; stp_style_options()[i].name; i++)
        if (chosen->style_values[i])
            stp_option_set(&stp_style_options()[i], &style, chosen->style_values[i], NULL);
    return style;
}

void settings_adopt(settings *chosen, const stp_presentation *stored) {
    chosen->style = settings_style_over(chosen, &stored->style);
    chosen->has_stored_camera = stored->has_camera;
    chosen->has_stored_lens = !stored->has_camera;
    chosen->stored_camera = stored->camera;
    if (chosen->width > 0) // the stored scale suits only the stored size
        return;
    chosen->width = stored->width;
    chosen->height = stored->height;
    chosen->scale = chosen->scale > 0 ? chosen->scale : stored->scale;
}

bool settings_style_layers(const settings *chosen, stp_scene *scene, stp_layer_id after, stp_error *error) {
    stp_layer_info layer;
    for (size_t index = 0; stp_scene_layer(scene, index, &layer); index++) {
        stp_layer_style style;
        bool changed = false;
        if (layer.id <= after || !stp_layer_get_style(scene, layer.id, &style))
            continue;
        for (size_t i = 0; stp_layer_options()[i].name; i++)
            if (chosen->layer_values[i] && stp_layer_options()[i].kinds >> layer.kind & 1)
                changed |= stp_option_set(&stp_layer_options()[i], &style, chosen->layer_values[i], NULL);
        if (changed && !stp_layer_set_style(scene, layer.id, &style, error))
            return false;
    }
    return true;
}

stp_layer_id settings_open(const settings *chosen, stp_scene *scene, const char *path,
                           const stp_progress *progress, stp_error *error) {
    return settings_identify(chosen, path) == STP_FILE_VOLUME
               ? stp_scene_open_volume(scene, path, &chosen->volume, progress, error)
               : stp_scene_open(scene, path, progress, error);
}
