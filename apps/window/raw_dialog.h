// Asks for the layout of each raw file that waits for one, and opens it.
#pragma once

#include "window/window.h"

void raw_dialog_attach(window *owner);
