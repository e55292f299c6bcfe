// Colour maps, and the colours of classes.
#pragma once

#include "stippel/style.h"

enum { PALETTE_SIZE = 256 };

// For a region of a label map. 0, and so transparent, for the values that mark none.
uint32_t label_color(double value);

// Fills in the named map, as 0xAARRGGBB. False if there is none of that name.
bool palette_make(const char *name, uint32_t colors[PALETTE_SIZE]);
