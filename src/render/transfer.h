// A volume's curves as tables, and how far a ray can go through what they leave empty.
#pragma once

#include "render/voxel_field.h"
#include "stippel/volume_layer.h"

enum { TRANSFER_BINS = 1024, TRANSFER_COLORS = 256, FARTHEST_EMPTY = 60 };

// Blue, green and red from 0 to 255, and a weight that follows the opacity. As for extinctions, `sums` gives
// their integrals, those of the colours with that weight.
typedef struct {
    float own[4], sums[4];
} color_bin;

// The shaders read it as it is, up to `shown_from`.
typedef struct {
    color_bin colors[TRANSFER_COLORS];
    // For each bin, the extinction per unit of length, and a number that gives its integral when the place
    // times the extinction is added. A ray's step takes the mean between the values at its ends, so that a
    // thin shell is never stepped over. The last is padding.
    float extinctions[TRANSFER_BINS + 1][2];
    float to_bins[2], to_colors[2]; // a factor and an offset from a field's values to places
    int32_t one_color;
    float shown_from; // all lower values are clear

    uint64_t identity; // never reused in this process
    // For each brick, how many bricks it is to the nearest one that shows, along the longest axis.
    uint8_t *distances;
    int first[3], end[3]; // the box of the bricks that show
} transfer;

// Only the look's mode, labels and curves count, and for a surface or a maximum the value from which it
// shows. NULL when memory runs out.
transfer *transfer_create(const voxel_field *voxels, const stp_volume_look *look);
transfer *transfer_keep(transfer *tables);
void transfer_release(transfer *tables);
