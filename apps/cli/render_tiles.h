// `stippel render` into a folder: a map of each tile, on one grid of pixels and in one set of colours.
#pragma once

#include "cli/batch.h"
#include "cli/inputs.h"

// The largest tile fits `largest`, a width and a height. Returns an exit status.
int render_tile_by_tile(batch *tiles, char **paths, const char *folder, const opened_inputs *inputs,
                        stp_renderer *renderer, stp_frame frame, const int largest[2]);
