// The panel beside the view: layers, colour, display and classes.
#pragma once

#include "window/viewer.h"

#include <gtk/gtk.h>

GtkWidget *side_panel_new(viewer *model);
