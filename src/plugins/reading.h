// The host of a plug-in's reader.
#pragma once

#include "stippel/plugin_loading.h"

// Writes the points of the file at `path` as LAS, which appears only when it is complete. The error does not
// name the file.
bool reading_convert(const stp_reader *reader, const char *path, const char *output,
                     const stp_progress *progress, stp_error *error);
