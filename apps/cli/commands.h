// Each command takes its own arguments, with its name first, and returns the exit status.
#pragma once

#include "common/settings.h"

int command_info(char ***arguments);
int command_render(char ***arguments);
int command_demo(char ***arguments);

// Replaces this process by the window. Returns only if that fails.
int start_window(char **arguments);
