// The place that the user is looking at: the pivot, or what shows in the middle of the view, or else the
// camera's target, which may lie under the ground.
#pragma once

#include "window/steering.h"

// The answer may come later, or never if the window closes. `number` is handed on.
typedef void focus_receiver(steering *camera, const double place[3], int number);
void find_focus(steering *camera, focus_receiver *receive, int number);
