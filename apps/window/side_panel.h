// The layers, and under them a page each for the scene's style, the selected layer and the views.
#pragma once

#include "window/steering.h"

GtkWidget *side_panel_new(steering *camera);

void side_panel_show_page(GtkWidget *panel, const char *name); // "light" or "views"
void side_panel_rename_layer(GtkWidget *panel);
