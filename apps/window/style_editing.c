#include "window/style_editing.h"

#include "window/history.h"

#include <string.h>

// Only what a step has changed is exchanged, since the filter and the crosshair have no history.
typedef struct {
    bool changed[MOST_STYLE_OPTIONS];
    stp_style style;
} style_change;

static void exchange(viewer *model, void *replaced) {
    style_change *other = replaced;
    char present[STP_FILTER_SIZE], wanted[STP_FILTER_SIZE];
    for (size_t i = 0; stp_style_options()[i].name; i++) {
        const stp_option *option = &stp_style_options()[i];
        if (!other->changed[i])
            continue;
        stp_option_text(option, &model->chosen.style, present);
        stp_option_set(option, &model->chosen.style, stp_option_text(option, &other->style, wanted), NULL);
        stp_option_set(option, &other->style, present, NULL);
    }
    viewer_announce(model, CHANGED_STYLE);
}

void edit_style(viewer *model, const stp_style *style) {
    static const change_kind STYLE = {exchange, NULL};
    style_change other = {.style = *style};
    char present[STP_FILTER_SIZE], wanted[STP_FILTER_SIZE];
    stp_layer_id subject = 0;
    for (size_t i = 0; stp_style_options()[i].name; i++) {
        const stp_option *option = &stp_style_options()[i];
        other.changed[i] = strcmp(stp_option_text(option, &model->chosen.style, present),
                                  stp_option_text(option, style, wanted)) != 0;
        if (other.changed[i] && !subject)
            subject = (stp_layer_id)i + 1;
    }
    exchange(model, &other);
    if (subject)
        history_record(model, (history_step){&STYLE, "a change of style", subject,
                                             .replaced = g_memdup2(&other, sizeof other)});
}

static void edit_over(viewer *model, stp_style style, const char *name, const char *value) {
    stp_error error;
    if (stp_style_set(&style, name, value, &error))
        edit_style(model, &style);
    else
        viewer_notify(model, NOTICE_ERROR, "%s", error.message);
}

void edit_option(viewer *model, const char *name, const char *value) {
    edit_over(model, model->chosen.style, name, value);
}

void edit_option_number(viewer *model, const char *name, double value) {
    char text[STP_NUMBER_TEXT_SIZE];
    edit_option(model, name, stp_format_number(text, value));
}

void edit_color(viewer *model, const char *color) {
    stp_style style = model->chosen.style;
    if (strcmp(color, model->color) != 0)
        stp_style_set(&style, "range", "auto", NULL);
    edit_over(model, style, "color", color);
}
