// Light that 16-bit floats cannot hold, as a panorama's sun often is.
#pragma once

#include "stippel/picture.h"

enum { LARGEST_HALF = 65504 };

// Gives the values that stop at LARGEST_HALF their real size, in a picture that has been read from that
// OpenEXR file. They stay as they are if the file has tiles, or B44 or DWA compression.
void exr_restore_highlights(const char *path, int top_row, stp_float_picture *picture);
