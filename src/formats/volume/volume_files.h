// What the rest of the library needs of the volume formats, besides stp_volume_open.
#pragma once

#include "data/volume.h"

// A generated head: 512 by 512 by 360 voxels in Hounsfield units.
stp_volume *volume_phantom(stp_context *context, stp_error *error);
