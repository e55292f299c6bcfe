// Closing the window without losing work.
#pragma once

#include "window/window.h"

// Ends the main loop, but asks first if there is anything unsaved.
void close_or_ask(window *owner);
