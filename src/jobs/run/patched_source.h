// A source with a step's results in it: written fields, dropped points and a motion. All else stays as it is.
#pragma once

#include "jobs/run/results.h"

// The results have to be there whenever it is read. `motion` is in metres, and may be NULL. NULL after a
// failure.
stp_source *patched_source_create(stp_source *inner, workshop *shop, const result_layout *layout,
                                  const file_results *results, const affine *motion);
