// The line under the view: progress or a hint, the place under the cursor, and the figures of the frame.
#pragma once

#include "window/flight.h"

GtkWidget *status_line_new(steering *camera, const flight *flying);
