// What an algorithm can ask of the host.
#pragma once

#include "jobs/run/step.h"

extern const stp_host HOST;

// Takes what a function of the algorithm has returned. False if that or anything else has failed.
bool host_check(step *self, bool returned);

void tile_work_init(tile_work *work, step *owner, int level);
void tile_work_free(tile_work *work);

// Between tiles: lets go of cells and blocks. `side` is the next tile's.
void tile_work_rest(tile_work *work, double side);
