// Which part of a job this process does, and which tiles those are.
#pragma once

#include "common/settings.h"

// From "I/N", or without a text from Slurm's environment; else 0 of 1. Returns an exit status.
int shard_choose(const char *text, unsigned *shard, unsigned *count);

// Of size_t. A shard's tiles lie together, so it reads few of the others', and have about its share of the
// points.
GArray *shard_tiles(stp_source *const *sources, size_t source_count, unsigned shard, unsigned count);
