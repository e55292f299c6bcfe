// The controls for what an algorithm runs on: the layer, its points, and the reference.
#pragma once

#include "window/runner.h"

#include <gtk/gtk.h>

GtkWidget *run_inputs_new(runner *runs, GtkSizeGroup *labels);
