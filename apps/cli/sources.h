// Files of points for the commands that read them whole. Both return an exit status.
#pragma once

#include "common/settings.h"

// A file that was named and cannot be opened stops the job. One in a folder is left out.
int open_sources(stp_context *context, char **paths, GPtrArray *sources, const stp_progress *progress);

// After they have been read.
int report_damage(stp_source *const *sources, size_t count);
