// A list of the scene's fields, to colour by any of them.
#pragma once

#include "window/viewer.h"

#include <gtk/gtk.h>

GtkWidget *field_chooser_new(viewer *model);
