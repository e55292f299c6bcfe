#include "cli/tracing.h"

#include "cli/interrupt.h"
#include "common/output_name.h"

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
    if (output && has_extension(output, ".hdr") &&
        (strcmp(chosen->style.shade, "depth") == 0 || strcmp(chosen->style.shade, "normal") == 0))
        return print_usage_error("%s: .hdr cannot hold depths or normals; .tif, .exr and .pfm can", output);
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

void tracing_report_frame(const stp_style *style, const stp_frame_result *result,
                          const stp_scene_summary *summary) {
    char drawn[STP_COUNT_TEXT_SIZE], all[STP_COUNT_TEXT_SIZE];
    if (result->thinned &&
        (style->all_points || style->tracing.radius > 0 || strcmp(style->shade, "depth") == 0))
        print_message("the rays meet %s of %s points, as larger spheres; %s",
                      stp_format_count(drawn, result->points_drawn), stp_format_count(all, summary->points),
                      style->all_points || style->tracing.radius > 0
                          ? "more need more --memory"
                          : "--all-points takes as many as fit in --memory");
    if (result->sun_has_set)
        print_message("the sun is below the horizon at %s, and gives no light", style->tracing.sun);
}

// A fitted camera stands where the picture's size puts it, and the file has no room to say where.
void tracing_report_depths(stp_scene *scene, const stp_style *style, const stp_camera *camera,
                           const stp_picture *picture) {
    double eye[3], target[3];
    stp_camera_eye(camera, eye);
    stp_scene_to_world(scene, eye, eye);
    stp_scene_to_world(scene, camera->target, target);
    g_autofree char *pixel =
        g_strdup_printf(", where a pixel is %.9g wide", stp_camera_pixel_size(camera, picture->height));
    print_message("depths count from %.12g,%.12g,%.12g towards %.12g,%.12g,%.12g%s", eye[0], eye[1], eye[2],
                  target[0], target[1], target[2], isnan(style->grids[0]) ? pixel : "");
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
