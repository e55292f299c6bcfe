// The numbers of the selected layer's position, rotation and scale.
#pragma once

#include "window/steering.h"

GtkWidget *pose_editor_new(steering *camera);
