// Adding layers, in the background. What fails becomes a notice, and the rest still opens.
#pragma once

#include "window/viewer.h"

// Each file or folder becomes a layer. The list ends with NULL.
void open_paths(viewer *model, const char *const *paths);
void open_demo(viewer *model, const char *name);
