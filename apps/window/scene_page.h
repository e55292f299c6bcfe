// The side panel's page for the style of the whole scene. What is for points shows only with points.
#pragma once

#include "window/viewer.h"

#include <gtk/gtk.h>

GtkWidget *scene_page_new(viewer *model);
