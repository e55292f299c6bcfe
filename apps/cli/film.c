#include "cli/film.h"

#include "cli/terminal.h"
#include "common/output_name.h"

#include <math.h>
#include <string.h>

enum { MOST_FRAMES = 100000, USUAL_RATE = 30 };

void film_add_options(GOptionContext *parser, film *self) {
    const GOptionEntry entries[] = {
        {"viewpoint", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->viewpoints,
         "Look from this viewpoint of the scene file; give several for the stops of --path", "NAME"},
        {"turntable", 0, 0, G_OPTION_ARG_INT, &self->turntable,
         "N frames around the target; without -o they are drawn and dropped", "N"},
        {"path", 0, 0, G_OPTION_ARG_NONE, &self->follows_path,
         "Frames of a flight through the scene file's viewpoints", NULL},
        {"seconds", 0, 0, G_OPTION_ARG_FILENAME, &self->seconds_text,
         "How long --path takes (default: 3 for each leg); alone, frames of whatever spins", "S"},
        {"fps", 0, 0, G_OPTION_ARG_FILENAME, &self->rate_text, "Frames a second (default: 30)", "N"},
        G_OPTION_ENTRY_NULL,
    };
    g_option_context_add_main_entries(parser, entries, NULL);
}

void film_free(film *self) {
    stp_video_destroy(self->video);
    g_clear_pointer(&self->route, g_array_unref);
    g_strfreev(self->viewpoints);
    g_free(self->seconds_text);
    g_free(self->rate_text);
}

static const char *find_conflict(const film *self, const char *output) {
    if (self->turntable != 0 && (self->follows_path || self->seconds_text))
        return "--turntable sets the number of frames and the camera's way, so it goes without --path and "
               "--seconds";
    if (!self->follows_path && self->viewpoints && self->viewpoints[1])
        return "several viewpoints need --path";
    return output && stp_names_video(output) && !film_is_wanted(self)
               ? "a video needs --turntable, --path or --seconds"
               : NULL;
}

bool film_check(film *self, const char *output) {
    double seconds = 0;
    if (!parse_positive("--seconds", self->seconds_text, &seconds) ||
        !parse_positive("--fps", self->rate_text, &self->rate))
        return false;
    self->rate = self->rate > 0 ? self->rate : USUAL_RATE;
    if (self->turntable < 0 || self->turntable > MOST_FRAMES || seconds * self->rate > MOST_FRAMES ||
        self->rate > 240) {
        print_usage_error("--turntable and --seconds take up to %d frames, and --fps up to 240", MOST_FRAMES);
        return false;
    }
    self->frames = seconds > 0 ? (int)fmax(round(seconds * self->rate), 1) : self->turntable;
    const char *conflict = find_conflict(self, output);
    if (conflict)
        print_usage_error("%s", conflict);
    return !conflict;
}

static bool add_stop(film *self, const stp_presentation *shown, const char *name, stp_error *error) {
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < shown->viewpoint_count; i++) {
        if (strcmp(shown->viewpoints[i].name, name) == 0) {
            g_array_append_val(self->route, shown->viewpoints[i].camera);
            return true;
        }
        g_string_append_printf(known, "%s%s", i > 0 ? ", " : "; there is: ", shown->viewpoints[i].name);
    }
    return refuse_usage(error, "there is no viewpoint \"%s\"%s", name, known->str);
}

bool film_plan(film *self, const settings *chosen, const stp_presentation *shown, const stp_camera *camera,
               stp_error *error) {
    self->route = g_array_new(FALSE, FALSE, sizeof(stp_camera));
    self->auto_rotate = shown->auto_rotate && !self->follows_path;
    if ((self->viewpoints || self->follows_path) && (chosen->has_camera || chosen->view != STP_VIEW_COUNT))
        return refuse_usage(
            error, "--viewpoint and --path place the camera, so they go without --camera and --view");
    for (char **name = self->viewpoints; name && *name; name++)
        if (!add_stop(self, shown, *name, error))
            return false;
    for (size_t i = 0; self->follows_path && !self->viewpoints && i < shown->viewpoint_count; i++)
        g_array_append_val(self->route, shown->viewpoints[i].camera);
    if (self->follows_path && self->route->len < 2)
        return refuse_usage(error, "--path needs a scene file with at least two viewpoints");
    for (guint i = 0; i < self->route->len; i++)
        settings_adjust_camera(chosen, &g_array_index(self->route, stp_camera, i));
    if (self->route->len == 0)
        g_array_append_vals(self->route, camera, 1);
    if (self->follows_path && self->frames == 0)
        self->frames =
            (int)fmin(ceil(SECONDS_PER_VIEWPOINT * (self->route->len - 1) * self->rate) + 1, MOST_FRAMES);
    return true;
}

stp_camera film_camera(const film *self, int frame) {
    stp_camera camera = stp_camera_along((const stp_camera *)(void *)self->route->data, self->route->len,
                                         (double)frame / MAX(self->frames - 1, 1));
    double degrees = self->turntable     ? 360.0 * frame / self->turntable
                     : self->auto_rotate ? AUTO_ROTATE_DEGREES_PER_SECOND * frame / self->rate
                                         : 0;
    if (degrees != 0)
        stp_camera_orbit(&camera, (double[3]){camera.target[0], camera.target[1], camera.target[2]}, degrees,
                         0);
    return camera;
}

char *film_frame_name(const film *self, const char *output, int frame) {
    return self->frames > 0 && !stp_names_video(output) ? numbered_name(output, frame, self->frames)
                                                        : g_strdup(output);
}

static bool save_values(stp_renderer *renderer, const char *path, stp_error *error) {
    stp_float_picture values = {0};
    bool saved =
        stp_renderer_read_values(renderer, &values, error) && stp_float_picture_save(&values, path, error);
    stp_float_picture_free(&values);
    return saved;
}

bool film_prepare(film *self, const char *path, const stp_picture *picture, stp_error *error) {
    if (!stp_names_video(path))
        return stp_check_writable(path, error);
    return self->video ||
           (self->video = stp_video_create(path, picture->width, picture->height, self->rate, error));
}

bool film_save(film *self, const char *path, stp_renderer *renderer, const stp_picture *picture,
               stp_error *error) {
    if (stp_names_video(path))
        return stp_video_add(self->video, picture, error);
    return stp_names_float_picture(path) ? save_values(renderer, path, error)
                                         : stp_picture_save(picture, path, error);
}

bool film_finish(film *self, stp_error *error) {
    return !self->video || stp_video_finish(self->video, error);
}

static bool frame_exists(const film *self, const char *output, int frame) {
    g_autofree char *path = numbered_name(output, frame, self->frames);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

void film_report_leftovers(const film *self, const char *output) {
    if (!output || self->frames == 0 || stp_names_video(output) || !frame_exists(self, output, self->frames))
        return;
    int last = self->frames;
    while (frame_exists(self, output, last + 1))
        last++;
    g_autofree char *from = numbered_name(output, self->frames, self->frames),
                    *to = numbered_name(output, last, self->frames);
    if (last == self->frames)
        print_message("%s is left over from an earlier run, and is not one of these frames", from);
    else
        print_message("%s to %s are left over from an earlier run, and are not among these frames", from, to);
}
