// A label with the coordinates of the point under the cursor.
#pragma once

#include "window/flight.h"

GtkWidget *cursor_position_new(view *shown, const flight *flying);
