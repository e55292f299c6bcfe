// The side panel's page for rays: sky, sun, lens and samples.
#pragma once

#include "window/viewer.h"

#include <gtk/gtk.h>

GtkWidget *light_page_new(viewer *model);
