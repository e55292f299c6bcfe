// What the rest of the library needs of the volume formats, besides stp_volume_open.
#pragma once

#include "data/volume.h"

enum { VOLUME_SIGNATURE_BYTES = 1024 };

// By `start`, which is the file's first bytes padded with zeros or is NULL, and else by the name.
bool is_volume_file(const char *path, const char *start);

// Whether a DICOM file of any name lies in it, or below it.
bool is_dicom_folder(const char *path);

// A generated head: 512 by 512 by 360 voxels in Hounsfield units.
stp_volume *volume_phantom(stp_context *context, stp_error *error);
