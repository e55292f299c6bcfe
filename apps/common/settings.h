// The options that the command line and the window share.
#pragma once

#include "stippel/stippel.h"

#include <glib.h>

enum { EXIT_FAILED = 1, EXIT_USAGE = 2, EXIT_DAMAGED = 3 };

typedef struct {
    stp_context_options context;
    const char *crs, *height_unit; // NULL unless given
    stp_style style;
    stp_backend backend;
    int width, height; // 0 unless --size was given
    stp_view view;     // STP_VIEW_COUNT unless --view was given
    bool has_camera;
    double eye[3], target[3]; // in world coordinates
    double fov_degrees;       // 0 unless given
    bool orthographic;
} settings;

settings settings_default(void);

// --threads, --memory and --scratch, and --crs and --z-unit.
void settings_add_machine_options(GOptionContext *parser, settings *chosen);

// Size, camera, back end and every option of the style.
void settings_add_view_options(GOptionContext *parser, settings *chosen);

// Parses the arguments and leaves the program's name and the files in `*arguments`, which must have come
// from g_strdupv. On a mistake, says so on standard error and returns false.
bool settings_parse(GOptionContext *parser, const settings *chosen, char ***arguments);

// A context for opening `paths`, which ends with NULL. It is NULL if --crs or --z-unit names nothing known.
stp_context *settings_context(const settings *chosen, char *const *paths, stp_error *error);

// The message, and for a mistake in `filter` two more lines that point at it. Free it with g_free.
char *settings_explain(const stp_error *error, const char *filter);

// The camera that the options ask for. False while the scene has nothing to frame.
bool settings_camera(const settings *chosen, stp_scene *scene, double aspect, stp_camera *camera);
