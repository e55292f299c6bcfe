#include "window/volume_editing.h"

#include "window/numbers.h"

#include <math.h>
#include <string.h>

static void set_mode(stp_layer_style *style, stp_volume_mode mode) {
    const stp_option *option = stp_option_find(stp_layer_options(), "volume-mode");
    stp_option_set(option, style, option->choices[1 + mode], NULL);
}

stp_layer_style volume_style_to_edit(const viewer *model) {
    stp_layer_style style = model->layer_style;
    stp_volume_look own;
    if (strcmp(style.volume_mode, "auto") == 0 && stp_layer_volume_look(model->scene, model->selected, &own))
        set_mode(&style, own.mode);
    return style;
}

// The panels stay for as long as any volume asks for them.
static bool keeps_panels(const viewer *model, const stp_layer_info *layer) {
    stp_volume_look look;
    return layer->visible && stp_layer_volume_look(model->scene, layer->id, &look) &&
           look.mode == STP_VOLUME_SLICES;
}

void edit_volume_mode(viewer *model, stp_volume_mode mode) {
    for (guint i = 0; i < model->layers->len; i++) {
        const stp_layer_info *layer = viewer_layer(model, i);
        bool affected =
            layer->id == model->selected || (mode != STP_VOLUME_SLICES && keeps_panels(model, layer));
        stp_layer_style style;
        if (!affected || !stp_layer_get_style(model->scene, layer->id, &style))
            continue;
        set_mode(&style, mode);
        edit_layer_style(model, layer->id, &style);
    }
}

void edit_preset(viewer *model, const char *preset) {
    stp_layer_style style = volume_style_to_edit(model);
    g_strlcpy(style.preset, preset, sizeof style.preset);
    style.threshold = style.window[0] = style.window[1] = NAN;
    style.opacity_curve.count = style.color_curve.count = 0;
    edit_layer_style(model, model->selected, &style);
}

static void shift_curve(stp_curve *curve, double by) {
    for (size_t i = 0; i < curve->count; i++)
        curve->points[i].value += by;
}

void edit_threshold(viewer *model, double threshold) {
    stp_layer_style style = volume_style_to_edit(model);
    shift_curve(&style.opacity_curve, threshold - model->look.threshold);
    shift_curve(&style.color_curve, threshold - model->look.threshold);
    style.threshold = threshold;
    edit_layer_style(model, model->selected, &style);
}

void edit_window(viewer *model, stp_layer_id id, double level, double width) {
    stp_layer_style style;
    if (!stp_layer_get_style(model->scene, id, &style))
        return;
    double step = step_for_span(fabs(width));
    width = round_to(width, step);
    style.window[0] = round_to(level, step) - width / 2;
    style.window[1] = round_to(level, step) + width / 2;
    if (style.window[0] != style.window[1])
        edit_layer_style(model, id, &style);
}
