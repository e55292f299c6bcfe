// The `stippel render` command that draws what the view shows.
#pragma once

#include "window/view.h"

// Puts it on the clipboard. What files and flags cannot say goes into a scene file in the user's data folder.
void copy_render_command(const view *shown);
