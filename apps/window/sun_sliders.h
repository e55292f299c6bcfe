// Easier ways to place the sun than typing its option.
#pragma once

#include "window/viewer.h"

#include <gtk/gtk.h>

// Rows for the azimuth and the elevation. They are faint while the sun is not given by its direction.
void add_sun_sliders(GtkWidget *section, GtkSizeGroup *labels, viewer *model);

// Sets the sun to noon today, which shows how a date is written.
GtkWidget *sun_date_button_new(viewer *model);
