// A volume as a step's input.
#pragma once

#include "jobs/run/step.h"

bool voxel_input_open(step *self);

// As stp_read_slice.
void voxel_input_read(const stp_run *run, size_t slice, double *values);
