// The headers of NIfTI-1 and NIfTI-2, which hold the same fields at other places and in other types.
#pragma once

#include "data/schema.h"

enum { NIFTI_1_BYTES = 348, NIFTI_2_BYTES = 540, NIFTI_EXTENDER_BYTES = 4 };
enum { NIFTI_RGB = 128, NIFTI_RGBA = 2304, NIFTI_INTENT_LABEL = 1002, NIFTI_INTENT_NEURONAME = 1003 };
enum { NIFTI_METRES = 1, NIFTI_MILLIMETRES = 2, NIFTI_MICRONS = 3, NIFTI_SECONDS = 8 };

// The standard's names.
typedef struct {
    int version; // 1 or 2, or 0 for Analyze 7.5
    bool big_endian, paired;
    double dim[8], pixdim[8], datatype, bitpix, vox_offset, scl_slope, scl_inter, cal_max, cal_min;
    double intent_code, xyzt_units, qform_code, sform_code, quatern[3], qoffset[3], srow[12];
    // NIfTI has no fields for these. They are kept as fixed words in `intent_name`.
    bool hounsfield, unoriented;
} nifti_header;

// `bytes` has NIFTI_2_BYTES. False if they are no header.
bool nifti_decode_header(const uint8_t *bytes, nifti_header *header);

// Little-endian, for a single file, into bytes that are zero.
void nifti_encode_header(const nifti_header *header, uint8_t *bytes);

int nifti_datatype(value_type type);
