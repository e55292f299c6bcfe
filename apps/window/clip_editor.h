// Sliders that cut the selected volume by a box and by a plane.
#pragma once

#include "window/viewer.h"

#include <gtk/gtk.h>

// Returns its section.
GtkWidget *add_clip_editor(GtkWidget *page, viewer *model);
