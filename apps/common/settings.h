// The options that the command line and the window share.
#pragma once

#include "stippel/stippel.h"

#include <glib.h>

enum { EXIT_FAILED = 1, EXIT_USAGE = 2, EXIT_DAMAGED = 3 };

// Of the view, in the window and in a video.
static const double AUTO_ROTATE_DEGREES_PER_SECOND = 20;

enum { SECONDS_PER_VIEWPOINT = 3, MOST_PIXEL_SCALE = 3, MOST_STYLE_OPTIONS = 64 };

typedef struct {
    stp_context_options context;
    const char *crs, *height_unit; // NULL unless given
    stp_volume_options volume;
    stp_style style;
    // The values that were given for each of stp_style_options and stp_layer_options, or NULL. They overrule
    // a scene file's.
    const char *style_values[MOST_STYLE_OPTIONS], *layer_values[MOST_STYLE_OPTIONS];
    const char *ray_flags; // those given that need rays to be on, as "--sun, --samples"; or NULL
    stp_backend backend;
    int width, height; // 0 unless --size or a scene file gives them
    double scale;      // as in stp_frame
    stp_view view;     // STP_VIEW_COUNT unless --view was given
    bool has_camera;
    double eye[3], target[3]; // in world coordinates
    double fov_degrees;       // 0 unless given
    double roll_degrees;
    bool orthographic;
    bool has_stored_camera; // a scene file's
    bool has_stored_lens;   // it has no place for its camera, which is still to be fitted
    stp_camera stored_camera;
} settings;

settings settings_default(void);

// --threads, --memory and --scratch, and what a file may not say: --crs, --z-unit, --raw, --spacing,
// --series.
void settings_add_machine_options(GOptionContext *parser, settings *chosen);

// Size, camera, back end and every option of the style and of a layer's.
void settings_add_view_options(GOptionContext *parser, settings *chosen);

// A program's own option, listed in help with those for rays. Add it after the view's options.
void settings_add_ray_option(GOptionContext *parser, GOptionEntry entry);

// Just these options of a layer's style. `names` ends with NULL.
void settings_add_layer_options(GOptionContext *parser, settings *chosen, const char *const *names);

// Parses the arguments and leaves the program's name and the files in `*arguments`, which must have come
// from g_strdupv. On a mistake, says so on standard error and returns false.
bool settings_parse(GOptionContext *parser, const settings *chosen, char ***arguments);

// As stp_identify, but with --raw a file of any name is a volume, unless it is a scene file.
stp_file_kind settings_identify(const settings *chosen, const char *path);

// As stp_scene_open, with the options for volumes.
stp_layer_id settings_open(const settings *chosen, stp_scene *scene, const char *path,
                           const stp_progress *progress, stp_error *error);

// A context for opening `paths`, which ends with NULL. It is NULL if --crs or --z-unit names nothing known.
stp_context *settings_context(const settings *chosen, char *const *paths, stp_error *error);

// The message, and for a mistake in `filter` two more lines that point at it. Free it with g_free.
char *settings_explain(const stp_error *error, const char *filter);

// The camera that the options ask for. False while the scene has nothing to frame.
bool settings_camera(const settings *chosen, stp_scene *scene, double aspect, stp_camera *camera);

// Whether --camera or a scene file says where the camera stands. Otherwise it is fitted to the data.
bool settings_place_camera(const settings *chosen);

// Applies --fov, --ortho and --roll.
void settings_adjust_camera(const settings *chosen, stp_camera *camera);

// A scene file's style, with the options that were given.
stp_style settings_style_over(const settings *chosen, const stp_style *stored);

// Takes a scene file's style, size and camera, except where an option overrules them.
void settings_adopt(settings *chosen, const stp_presentation *stored);

// Applies the options that were given to each layer that they affect, of those whose id is above `after`.
bool settings_style_layers(const settings *chosen, stp_scene *scene, stp_layer_id after, stp_error *error);
