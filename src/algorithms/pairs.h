// Pairs of picked points: one of the input, and the same one in the reference.
#pragma once

#include "base/vector.h"
#include "stippel/algorithm.h"

// The rigid motion that fits those in a CSV file and those in a text best. Either may be "". Reports how
// well.
bool fit_pairs(const stp_run *run, const char *path, const char *text, affine *motion);
