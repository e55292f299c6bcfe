// Saving the view as a PNG, in the background.
#pragma once

#include "window/view.h"

// Draws what the view shows now, in complete detail. Adds ".png" to a name without it, and never replaces
// a file that was opened.
void save_picture(viewer *model, const view *shown, const char *path);
