// The part of the Layer page for a camera: its cells, its grids and their distance.
#pragma once

#include "window/viewer.h"

#include <gtk/gtk.h>

GtkWidget *camera_controls_new(viewer *model, GtkSizeGroup *labels);
