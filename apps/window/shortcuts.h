// The sheet that lists the keys and what the mouse does.
#pragma once

#include "window/window.h"

void shortcuts_show(window *owner);
