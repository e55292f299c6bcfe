// A check box for each class in the visible layers.
#pragma once

#include "window/viewer.h"

#include <gtk/gtk.h>

GtkWidget *class_list_new(viewer *model);
