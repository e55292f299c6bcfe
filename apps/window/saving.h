// Saving the view as a PNG, in the background.
#pragma once

#include "window/view.h"

// Draws what the view shows now, in complete detail. Adds ".png" to a name without it, and never replaces
// a file that is open.
void save_picture(viewer *model, const view *shown, const char *path);

// The name from a dialog, with the extension. NULL if adding that names a file that exists, since the dialog
// has asked about replacing the name that was typed and no other. Free it with g_free.
char *name_to_save_as(const char *chosen, const char *extension, stp_error *error);

void announce_saved(viewer *model, const char *path);
