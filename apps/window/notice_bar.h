// Errors and warnings, shown above the view until they are closed.
#pragma once

#include "window/viewer.h"

#include <gtk/gtk.h>

GtkWidget *notice_bar_new(viewer *model);
