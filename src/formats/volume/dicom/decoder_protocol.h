// What stippel and stippel-dicom say to each other, over the latter's standard input and output.
#pragma once

#include <stdint.h>

// Followed by `packed_bytes`. The answer is a decoder_answer in one byte, and after DECODED the pixels.
typedef struct {
    char syntax[68], photometric[68];
    uint32_t columns, rows, samples, bits_allocated, bits_stored, is_signed;
    uint64_t packed_bytes, pixel_bytes;
} decoder_request;

typedef enum { DECODED, DECODER_FAILED, DECODER_LACKS_SYNTAX } decoder_answer;
