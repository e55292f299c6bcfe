// The volumes of a frame, worked out once for both back ends.
#pragma once

#include "render/material.h"
#include "render/transfer.h"

enum { MOST_VOLUMES = 8, MOST_PLANES = 13, ALL_SLICES = 7 };

// The rays of the picture in some space. Each has a constant, and what a pixel to the right and one down add.
// A direction advances by one unit of depth.
typedef struct {
    float origins[3][4], directions[3][4];
} ray_frame;

// The shaders read this as it is.
typedef struct {
    ray_frame rays;                        // in the field
    float turn[3][4];                      // from its gradients to right, down and away from the eye
    float planes[MOST_PLANES][4];          // what shows is where none of them is positive
    float cut_brightness[MOST_PLANES + 2]; // of the face that each plane cuts
    float turning;                         // how fast the light changes sides as a ray comes to graze
    int32_t plane_count, mode;
    float threshold, window[2]; // as shares; the second is a factor and an offset that give 0 to 1
    float extinction_factor, opacity;
    float faint_gradient; // the square of one below which the light has no direction
    uint32_t ink;         // for a maximum or an X-ray
    int32_t lit, tinted;  // the last: a slice has the curve's colours, and not gray
    int32_t overlaid;     // a slice lets those of earlier volumes through where it is dark
} volume_rule;

// The plan holds a reference to each of the first two.
typedef struct {
    voxel_field *voxels;
    transfer *tables;
    stp_layer_id layer;
    volume_rule rule;
    float farthest; // the depth beyond which nothing of it shows

    affine to_scene; // from the field
    box shown;       // in the field
    double finest;   // of its spacings, in scene units
    float step;      // its own
    material made_of;
} planned_volume;

typedef struct {
    planned_volume volumes[MOST_VOLUMES];
    size_t count;
    int left, top, right, bottom; // the pixels that they may touch, both ends included
    float step;                   // along a ray, in scene units
    int ray_spacing;              // in pixels; more than 1 only in a preview
    unsigned slices;              // a bit for each axis whose slice is drawn, in place of all other modes
    ray_frame slice_rays;         // from the crosshair, along the slices' axes
} volume_plan;
