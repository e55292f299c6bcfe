#pragma once

#include "jobs/target.h"

// One file has one depth of colour. Where inputs with 8 bits meet inputs with 16, this sets `widened` for the
// former, whose values are to be multiplied by 256 as the LAS specification asks.
bool target_choose_color_depth(target *out, stp_source *const *inputs, size_t count, stp_error *error);
