// The commands as GActions, with their accelerators and buttons.
#pragma once

#include "window/window.h"

void actions_install(window *owner);

// A button that runs the command and shows its state, with the label and the key as its tooltip.
// Give it a text or the name of an icon.
GtkWidget *command_button(const char *name, const char *text, const char *icon);
