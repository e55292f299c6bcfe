// The sums of a picture's samples. A pixel adds its own in their order, whichever thread traces them.
#pragma once

#include "render/trace/path.h"

enum { SENSOR_TILE = 16 };

// Each is an array with a float for each pixel. Those from SENSOR_ALBEDO on are there only for denoising.
enum {
    SENSOR_LIGHT = 0,
    SENSOR_SKY = 3,
    SENSOR_HITS = 6,
    SENSOR_NEAREST, // a depth, and no sum
    SENSOR_ALBEDO,
    SENSOR_NORMAL = SENSOR_ALBEDO + 3,
    SENSOR_SEEN = SENSOR_NORMAL + 3,
    SENSOR_DEPTH = SENSOR_SEEN + 3,
    SENSOR_SQUARES, // of the luminance that falls on the albedo
    SENSOR_PLANES,
};

// So that black can be divided by.
static const float LEAST_ALBEDO = 0.02F;

// All zeros is an empty one.
typedef struct {
    int width, height, columns, rows; // the last two of tiles
    int plane_count;
    size_t stride, plane_floats;
    float *planes;
    uint32_t *tile_samples;
    float *smoothed; // the denoised SENSOR_LIGHT, or NULL
} sensor;

// Roughly, with what denoising needs.
uint64_t sensor_bytes(int width, int height, bool guided);

// Empties it. False when memory runs out.
bool sensor_reset(sensor *self, int width, int height, bool guided);
void sensor_free(sensor *self);

// Brings a tile to that many samples.
void sensor_expose(sensor *self, size_t tile, uint32_t samples, const path_setup *setup);

// Of the tile that has the fewest.
uint32_t sensor_samples(const sensor *self);

static inline size_t sensor_tiles(const sensor *self) {
    return (size_t)self->columns * (size_t)self->rows;
}

static inline float *sensor_row(const sensor *self, int plane, int y) {
    return self->planes + (size_t)plane * self->plane_floats + (size_t)y * self->stride;
}

static inline uint32_t sensor_samples_at(const sensor *self, int x, int y) {
    return self->tile_samples[y / SENSOR_TILE * self->columns + x / SENSOR_TILE];
}
