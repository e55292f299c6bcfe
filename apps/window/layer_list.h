// A row for each layer, to hide or remove it, with what is known of it.
#pragma once

#include "window/viewer.h"

#include <gtk/gtk.h>

GtkWidget *layer_list_new(viewer *model);
