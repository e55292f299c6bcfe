// Asks for a web address, and opens it.
#pragma once

#include "window/window.h"

// Returns at once.
void ask_for_url(window *owner);
