// The camera, as the drawing loops need it.
#pragma once

#include "data/block.h"
#include "stippel/camera.h"

typedef struct {
    int width, height;
    bool orthographic;
    float near;   // a perspective leaves out what is nearer; an orthographic view flattens it
    double focal; // pixels for each unit, at depth 1 or at any depth
    double target[3];
    double rows[3][4]; // from an offset from the target to x and y from the picture's middle, and depth
} view;

// `bounds` is what an orthographic view has to keep in front of it.
view view_from_camera(const stp_camera *camera, int width, int height, const box *bounds);

// The same rows in floats, for the integers of one block. These have `base` subtracted first, which is as
// near to the target as the block comes, so that floats are exact where one looks closely.
typedef struct {
    float rows[3][4];
    int32_t base[4];
} projection;

projection view_projection(const view *looking, const affine *to_scene, const integer_box *bounds);

// Where a box lands in the picture, in pixels.
typedef struct {
    float left, top, right, bottom;
    float nearest; // depth
} footprint;

// Whether any of the picture lies within `margin` pixels.
static inline bool footprint_shows(const footprint *print, const view *looking, float margin) {
    return print->right + margin >= 0 && print->left - margin <= (float)looking->width &&
           print->bottom + margin >= 0 && print->top - margin <= (float)looking->height;
}

// Pixels for each unit at that depth.
static inline float view_magnification(const view *looking, float depth) {
    return (float)looking->focal / (looking->orthographic ? 1 : depth);
}

static inline int16_t clamp_pixel(float position, int size) {
    return (int16_t)(position > 0 ? MIN(position, (float)size - 1) : 0);
}
