// The part of the Layer page that only a volume has. It shows what matters to the present mode.
#pragma once

#include "window/viewer.h"

#include <gtk/gtk.h>

GtkWidget *volume_controls_new(viewer *model, GtkSizeGroup *labels);
