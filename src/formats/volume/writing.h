// What the volume writers share. A format makes its header, and the voxels follow it as one array.
#pragma once

#include "data/volume.h"

GString *nifti_make_header(const stp_volume *volume);

// NRRD has no scale, so its voxels are real values, of that type.
GString *nrrd_make_header(const stp_volume *volume, value_type type);
