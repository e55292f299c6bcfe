// The bar above the view: files, standard views and projection.
#pragma once

#include "window/viewer.h"

#include <gtk/gtk.h>

GtkWidget *tool_bar_new(viewer *model);
