// Each command takes its own arguments, with its name first, and returns the exit status.
#pragma once

#include "common/settings.h"

int command_info(char ***arguments);
int command_render(char ***arguments);
int command_convert(char ***arguments);
int command_run(char ***arguments);
int command_run_or_list(char ***arguments);
int command_plugin(char ***arguments);
int command_demo(char ***arguments);
int command_cache(char ***arguments);

// With a progress bar, and a word on damage and on what was written. Returns the exit status.
int convert_and_report(stp_source *const *sources, size_t count, const char *output,
                       stp_convert_options options);

// Replaces this process by the window. Returns only if that fails.
int start_window(char **arguments);

// These two return the exit status. `paths` ends with NULL.
int save_volume_and_report(stp_context *context, const stp_volume *volume, const char *output);
int convert_volume(const settings *chosen, char **paths, const char *output);

// With a progress bar. Prints its warning, or the error and is NULL.
stp_volume *open_volume_and_warn(stp_context *context, const char *path, const stp_volume_options *options);
