#include "cli/tracing.h"

#include "cli/interrupt.h"

#include <math.h>

void tracing_add_options(GOptionContext *parser, tracing *self) {
    settings_add_ray_option(
        parser, (GOptionEntry){"time", 0, 0, G_OPTION_ARG_FILENAME, &self->time_text,
                               "Trace each picture for at most this long: 90, 90s, 5m or 1h", "SECONDS"});
}

void tracing_free(tracing *self) {
    g_free(self->time_text);
}

static bool parse_duration(const char *text, double *seconds) {
    static const struct {
        const char *suffix;
        double seconds;
    } UNITS[] = {{"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
    char *suffix = NULL;
    double count = g_ascii_strtod(text, &suffix);
    for (size_t i = 0; i < G_N_ELEMENTS(UNITS); i++)
        if (g_ascii_strcasecmp(suffix, UNITS[i].suffix) == 0)
            *seconds = count * UNITS[i].seconds;
    return *seconds > 0 && isfinite(*seconds);
}

int tracing_check(tracing *self, const settings *chosen, const char *demo, char *const *paths,
                  const char *output) {
    if (self->time_text && !parse_duration(self->time_text, &self->seconds))
        return print_usage_error("--time takes a time above 0, such as 90, 90s, 5m or 1h, not \"%s\"",
                                 self->time_text);
    if (!output || !stp_names_float_picture(output) || stp_style_uses_rays(&chosen->style))
        return EXIT_SUCCESS;
    stp_style style;
    stp_error error;
    if (!inputs_foresee_style(chosen, demo, paths, &style, &error))
        return print_error(&error);
    return stp_style_uses_rays(&style)
               ? EXIT_SUCCESS
               : print_usage_error("%s: a picture of floats needs --trace, --shade or --grids", output);
}

void tracing_report_idle_options(const tracing *self, const settings *chosen) {
    g_autoptr(GString) flags = g_string_new(chosen->ray_flags);
    if (self->time_text)
        g_string_append(flags, flags->len ? ", --time" : "--time");
    if (flags->len)
        print_message("%s %s nothing without --trace", flags->str, strchr(flags->str, ',') ? "do" : "does");
}

// What a later frame builds before it traces is left out, or the bar would go back with every frame.
static bool report(void *user, double fraction) {
    tracing *self = user;
    self->built |= fraction < self->last_fraction;
    self->last_fraction = fraction;
    progress_bar_show(self->bar, self->built || self->frame > 0
                                     ? (self->frame + (self->built ? fraction : 0)) / self->frames
                                     : fraction);
    return !interrupt_came();
}

const stp_progress *tracing_begin_frame(tracing *self, progress_bar *bar, int frame, int frames) {
    self->progress = (stp_progress){report, self};
    self->bar = bar;
    self->frame = frame;
    self->frames = MAX(frames, 1);
    self->last_fraction = 0;
    self->built = false;
    bar->label = "Tracing";
    return &self->progress;
}
