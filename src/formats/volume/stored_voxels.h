// Voxels that lie in files as one plain array, which is how every format but DICOM stores them.
#pragma once

#include "formats/volume/reading.h"

typedef enum { SAMPLES_BINARY, SAMPLES_DECIMAL, SAMPLES_HEXADECIMAL } sample_notation;

enum { SKIP_TO_LAST_BYTES = -1 };

typedef struct {
    value_type type;
    uint64_t dims[3], frames;
    // One more axis, which has `component_axis` of the spatial ones before it. It holds a colour's channels,
    // or else more frames.
    uint64_t components;
    int component_axis;
    bool colors;

    bool big_endian;
    encoding packing;
    sample_notation notation;
    uint64_t position, skipped_lines; // in each file
    int64_t skipped_bytes;            // after those, once unpacked; or SKIP_TO_LAST_BYTES
    GPtrArray *files;                 // paths that each hold an equal share; NULL for the opened file
} stored_voxels;

// Infinite where 64 bits would overflow.
double stored_size(const stored_voxels *stored);

// Reserves the volume's grid and fills it.
bool read_stored_voxels(volume_reading *state, const stored_voxels *stored);
