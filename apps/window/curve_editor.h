// Dragging, adding and removing the points of the selected volume's opacity and colour curves.
#pragma once

#include "window/viewer.h"

#include <gtk/gtk.h>

// Returns its section.
GtkWidget *add_curve_editor(GtkWidget *page, viewer *model);
