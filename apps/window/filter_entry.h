// The entry for the filter, which points at a mistake in it.
#pragma once

#include "window/viewer.h"

#include <gtk/gtk.h>

GtkWidget *filter_entry_new(viewer *model, const stp_option *option);
