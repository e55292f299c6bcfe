// What the window shows while nothing is open.
#pragma once

#include "window/viewer.h"

#include <gtk/gtk.h>

GtkWidget *welcome_new(viewer *model);
