// What a lossy JPEG says of its own colours, which is more often right than the DICOM header around it.
#pragma once

#include <stddef.h>
#include <stdint.h>

// "RGB", "YBR_FULL", or NULL where the data does not tell.
const char *jpeg_photometric(const uint8_t *bytes, size_t size);
