// The control for one option of the style or of the selected layer's, made from the option's description.
#pragma once

#include "window/viewer.h"

#include <gtk/gtk.h>

// For a switch, a number, a range, a choice, a text, a colour or a file. Only a switch has its own label.
GtkWidget *option_control_new(viewer *model, const stp_option *option);
