// Saving the view as a picture, in the background.
#pragma once

#include "window/view.h"

// With a size of 0 it has the view's, and a traced picture is taken as it is on the screen. Any other is
// drawn in complete detail. Adds ".png" to a name of no known format, and never replaces a file that is in
// use.
void save_picture(view *shown, const char *chosen, int width, int height);

// The name from a dialog, with the extension. NULL if adding that names a file that exists, since the dialog
// has asked about replacing the name that was typed and no other. Free it with g_free.
char *name_to_save_as(const char *chosen, const char *extension, stp_error *error);

void announce_saved(viewer *model, const char *path);
