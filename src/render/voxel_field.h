// One frame of a volume as the drawing loops read it, with the range of values in each small brick.
#pragma once

#include "data/volume.h"

#include <float.h>

// Other types are drawn from a copy in floats. Colours and label maps are drawn from a copy as 0xAARRGGBB,
// where alpha is the value: the brightest channel, or 255 within a region, whose colour is premultiplied.
typedef enum { FIELD_BYTES, FIELD_SHORTS, FIELD_FLOATS, FIELD_COLORS } field_kind;

enum { BRICK_LEVELS = 4096, COARSE_SHIFT = 2, HIGHEST_SHARE = 1000000 };

enum { WEIGHT_BITS = 14 };

// What sampling needs of a field, ready for the CPU's loops.
typedef struct {
    const uint8_t *origin;
    float gain, bias;
    int32_t row_bytes, slice_bytes;
    int32_t flip; // makes unsigned shorts signed
    float limits[2];
    int32_t reach; // where offsets would pass 32 bits, how many slices they can span either way; else 0
} sampler;

// Positions in it are voxel indices plus one, so that none is negative. Values in it are shares of `range`.
typedef struct {
    uint64_t identity; // never reused in this process
    stp_volume *volume;
    int frame;
    bool labels;

    field_kind kind;
    voxel_grid copy;
    const voxel_grid *grid; // the volume's or the copy
    const uint8_t *origin;  // the voxel at position 0
    double range[2];        // real values
    double gain, bias;      // from stored values to shares

    sampler from;

    int brick_shift, bricks[3], coarse_bricks[3];
    uint16_t (*brick_ranges)[2]; // in BRICK_LEVELS, rounded outwards; the ends stand for all beyond
    float *coarse_highest;       // of bricks that are 1 << COARSE_SHIFT times as wide
} voxel_field;

// NULL when memory runs out.
voxel_field *field_create(stp_volume *volume, int frame, bool labels, pool *workers);
voxel_field *field_keep(voxel_field *voxels);
void field_release(voxel_field *voxels);

static inline size_t field_brick_count(const voxel_field *voxels) {
    return (size_t)voxels->bricks[0] * (size_t)voxels->bricks[1] * (size_t)voxels->bricks[2];
}

static inline size_t field_coarse_count(const voxel_field *voxels) {
    return (size_t)voxels->coarse_bricks[0] * (size_t)voxels->coarse_bricks[1] *
           (size_t)voxels->coarse_bricks[2];
}

// What floats are clamped to, as they are stored. NAN becomes the lowest.
static inline float field_limit(const voxel_field *voxels, bool upper) {
    return (float)fmin(((upper ? HIGHEST_SHARE : 0) - voxels->bias) / voxels->gain, FLT_MAX);
}

static inline double field_share(const voxel_field *voxels, double value) {
    return (value - voxels->range[0]) / (voxels->range[1] - voxels->range[0]);
}
