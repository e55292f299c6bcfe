// Numbers as people choose and type them.
#pragma once

#include "window/viewer.h"

// A power of ten that is fine enough for choosing among values that span that much.
double step_for_span(double span);

// To a multiple of `step` that has no more digits than that needs.
double round_to(double value, double step);

// With a point or a comma. What is no number becomes a notice.
bool read_typed_number(viewer *model, const char *text, double *out);
