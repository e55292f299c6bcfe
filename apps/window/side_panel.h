// The layers, and under them a page each for the scene's style, the selected layer, the light, the views
// and the algorithms.
#pragma once

#include "window/steering.h"

GtkWidget *side_panel_new(steering *camera, GtkWidget *run_page);

void side_panel_show_page(GtkWidget *panel, const char *name); // "light" or "views"
void side_panel_rename_layer(GtkWidget *panel);
