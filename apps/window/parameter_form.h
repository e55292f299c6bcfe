// A control for each parameter of the chosen algorithm. A mistake is explained under its entry.
#pragma once

#include "window/runner.h"

#include <gtk/gtk.h>

GtkWidget *parameter_form_new(runner *runs, GtkSizeGroup *labels);
