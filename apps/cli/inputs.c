#include "cli/inputs.h"

#include "cli/terminal.h"

// A place for the demo and for each path, which is NULL for one that is no scene file.
static bool read_scene_files(GPtrArray *files, const char *demo, char *const *paths, stp_error *error) {
    g_ptr_array_add(files, demo ? stp_scene_file_demo(demo, error) : NULL);
    bool read = !demo || files->pdata[0];
    for (; read && *paths; paths++) {
        bool is_scene = stp_identify(*paths) == STP_FILE_SCENE;
        g_ptr_array_add(files, is_scene ? stp_scene_file_read(*paths, error) : NULL);
        read = !is_scene || files->pdata[files->len - 1];
    }
    return read;
}

static const stp_scene_file *first_scene_file(const GPtrArray *files) {
    const stp_scene_file *first = NULL;
    for (guint i = 0; !first && i < files->len; i++)
        first = files->pdata[i];
    return first;
}

static stp_style style_with(const settings *chosen, const stp_scene_file *file) {
    return file ? settings_style_over(chosen, stp_scene_file_style(file)) : chosen->style;
}

bool inputs_foresee_style(const settings *chosen, const char *demo, char *const *paths, stp_style *out,
                          stp_error *error) {
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)stp_scene_file_free);
    if (!read_scene_files(files, demo, paths, error))
        return false;
    *out = style_with(chosen, first_scene_file(files));
    return true;
}

bool inputs_open(opened_inputs *out, settings *chosen, const char *demo, char *const *paths, bool drawn,
                 const stp_progress *progress, stp_error *error) {
    *out = (opened_inputs){0};
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)stp_scene_file_free);
    if (!read_scene_files(files, demo, paths, error) ||
        !(out->context = settings_context(chosen, paths, error)))
        return false;
    const stp_scene_file *first = first_scene_file(files);
    stp_style style = style_with(chosen, first);
    out->scene =
        stp_scene_create(out->context, &(stp_scene_options){.only_style = &style, .never_drawn = !drawn});
    g_autofree stp_presentation *ignored = g_new(stp_presentation, 1);
    for (guint i = 0; i < files->len; i++) {
        const stp_scene_file *file = files->pdata[i];
        if (file ? !stp_scene_add_file(out->scene, file, file == first ? &out->shown : ignored, progress,
                                       error)
                 : i > 0 && !settings_open(chosen, out->scene, paths[i - 1], progress, error))
            return false;
    }
    if (first)
        settings_adopt(chosen, &out->shown);
    return settings_style_layers(chosen, out->scene, 0, error);
}

void inputs_close(opened_inputs *inputs) {
    stp_scene_destroy(inputs->scene);
    stp_context_destroy(inputs->context);
}

int inputs_report(const opened_inputs *inputs) {
    static const char *const NOTHING[] = {[STP_LAYER_POINTS] = "0 points",
                                          [STP_LAYER_MESH] = "0 triangles",
                                          [STP_LAYER_LINES] = "nothing to draw"};
    int status = EXIT_SUCCESS;
    stp_layer_info layer;
    for (size_t i = 0; stp_scene_layer(inputs->scene, i, &layer); i++) {
        if (layer.note[0])
            print_message("%s: %s", layer.name, layer.note);
        if (layer.problem.code != STP_OK) {
            int own = print_error(&layer.problem);
            bool left_out = layer.kind == STP_LAYER_MISSING || layer.problem.code == STP_ERROR_FORMAT;
            status = worse_status(status, left_out ? EXIT_DAMAGED : own);
        } else if (layer.points + layer.triangles + layer.lines + layer.labels + layer.frames == 0) {
            print_message("%s: %s", layer.name, NOTHING[layer.kind]);
        }
    }
    return status;
}

int inputs_export_meshes(settings *chosen, const char *demo, char *const *paths, const char *output) {
    progress_bar bar;
    progress_bar_start(&bar, "Reading");
    opened_inputs inputs;
    stp_error error;
    char note[512] = "";
    bool opened = inputs_open(&inputs, chosen, demo, paths, false, &bar.progress, &error);
    bar.label = "Writing";
    bool written = opened && stp_scene_export_meshes(inputs.scene, output, &bar.progress, note, &error);
    progress_bar_clear(&bar);
    int status = opened ? inputs_report(&inputs) : EXIT_SUCCESS;
    if (note[0])
        print_message("%s: %s", output, note);
    inputs_close(&inputs);
    return written ? status : print_error(&error);
}
