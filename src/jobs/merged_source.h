// Several sources as one: filtered, cropped, and brought into a target's layout and coordinate system.
#pragma once

#include "jobs/target.h"

// The inputs and the target must outlive it.
stp_source *merged_source_create(stp_source *const *inputs, size_t count, const target *chosen,
                                 const stp_convert_options *options, stp_error *error);
