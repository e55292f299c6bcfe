// A slider whose range comes from the data.
#pragma once

#include "window/viewer.h"

#include <gtk/gtk.h>

typedef void slider_receiver(void *user, GtkWidget *slider, double value);

// The second has an entry beside it, which takes numbers beyond the range too.
GtkWidget *slider_new(const char *name, slider_receiver *receive, void *user);
GtkWidget *slider_with_entry_new(viewer *model, const char *name, slider_receiver *receive, void *user);

// Does not call the receiver. A `step` of 0 is chosen to suit the range.
void slider_show(GtkWidget *slider, double value, double low, double high, double step);
