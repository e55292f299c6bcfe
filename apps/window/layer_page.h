// The side panel's page for the selected layer: its name, its look and its place.
#pragma once

#include "window/steering.h"

GtkWidget *layer_page_new(steering *camera);
void layer_page_rename(GtkWidget *page);
