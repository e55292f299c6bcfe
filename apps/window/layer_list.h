// A row for each layer, to hide or remove it, with what is known of it.
#pragma once

#include "window/viewer.h"

#include <gtk/gtk.h>

GtkWidget *layer_list_new(viewer *model);

// Such as "12 triangles, 1 line", or "". Free it with g_free.
char *geometry_counts(const stp_layer_info *layer);
