// The user's changes to the scene's style, which can be undone. A value that is refused becomes a notice.
#pragma once

#include "window/viewer.h"

// One step for all the options in which it differs.
void edit_style(viewer *model, const stp_style *style);

void edit_option(viewer *model, const char *name, const char *value);
void edit_option_number(viewer *model, const char *name, double value);

// Also lets the range follow the data again, since one that suits heights makes no sense for intensities.
void edit_color(viewer *model, const char *color);
