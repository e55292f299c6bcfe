// A list of the series in the selected layer's DICOM folder. Their descriptions show nowhere else.
#pragma once

#include "window/viewer.h"

#include <gtk/gtk.h>

GtkWidget *series_chooser_new(viewer *model);
