// Adding layers, in the background. What fails becomes a notice, and the rest still opens.
#pragma once

#include "window/viewer.h"

// Each file or folder becomes a layer, and a scene file brings its own. An empty window also takes the first
// scene file's style and view. The list ends with NULL, and `demo` and `reading` may be NULL. A raw file
// whose layout is unknown joins the viewer's `raw_files`.
void open_paths(viewer *model, const char *const *paths);
void open_demo_and_paths(viewer *model, const char *demo, const char *const *paths,
                         const stp_volume_options *reading);

// From the selected layer's DICOM folder. It replaces that layer, and takes its mode.
void open_other_series(viewer *model, int series);
