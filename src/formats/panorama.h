// Reading the picture of a sky.
#pragma once

#include "stippel/picture.h"

// Radiance, OpenEXR, PFM, JPEG or PNG, told by content, of at most STP_PICTURE_MAX_SIDE pixels a side. Gives
// three channels of linear light, finite and not negative. On failure `out` is empty.
bool float_picture_read(const char *path, stp_float_picture *out, stp_error *error);
