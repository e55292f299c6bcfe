// A pane under the view for a run's numbers and notes, or for what went wrong. A compiler's lines need the
// width.
#pragma once

#include "window/runner.h"

#include <gtk/gtk.h>

GtkWidget *run_output_new(runner *runs);
