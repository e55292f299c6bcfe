// A command's files, as a scene.
#pragma once

#include "common/settings.h"

typedef struct {
    stp_context *context;
    stp_scene *scene;
    stp_presentation shown; // the first scene file's, or else all zeros
} opened_inputs;

// `demo` may be NULL, and `paths` ends with NULL. What a scene file says goes into `chosen`, where no option
// overrules it. After either outcome, inputs_close must be called.
bool inputs_open(opened_inputs *out, settings *chosen, const char *demo, char *const *paths, bool drawn,
                 const stp_progress *progress, stp_error *error);
void inputs_close(opened_inputs *inputs);

// The style that inputs_open would choose. It reads only scene files.
bool inputs_foresee_style(const settings *chosen, const char *demo, char *const *paths, stp_style *out,
                          stp_error *error);

// Says what there is to say about each layer, and returns the exit status that goes with it.
int inputs_report(const opened_inputs *inputs);

// Writes the meshes among the inputs. Returns the exit status.
int inputs_export_meshes(settings *chosen, const char *demo, char *const *paths, const char *output);
