// One stippel-dicom process, which is started when the first compressed image comes.
#pragma once

#include "formats/volume/dicom/dicom.h"

// All zeros is one that has not started.
typedef struct {
    GPid process;
    int socket;
} dicom_decoder;

// Writes dicom_image_bytes, with a colour's channels together. Corrects `photometric` if the data knows
// better.
bool decoder_decode(dicom_decoder *decoder, const dicom_image *image, const byte_source *bytes,
                    uint8_t *pixels, const char **photometric, stp_error *error);
void decoder_stop(dicom_decoder *decoder);
