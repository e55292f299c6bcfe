// The keys that are held rather than pressed, and those whose meaning depends on the focus. The others are
// the accelerators of commands.h.
#pragma once

#include "window/flight.h"

void keyboard_attach(GtkWindow *toplevel, steering *camera, flight *flying);
