#include "render/trace/sensor.h"

#include "base/bulk.h"
#include "render/trace/denoise.h"

uint64_t sensor_bytes(int width, int height, bool guided) {
    return (uint64_t)width * (uint64_t)height * sizeof(float) *
           (guided ? SENSOR_PLANES + 3 + DENOISE_PLANES : SENSOR_ALBEDO);
}

static size_t plane_bytes(const sensor *self, int count) {
    return self->plane_floats * (size_t)count * sizeof(float);
}

bool sensor_reset(sensor *self, int width, int height, bool guided) {
    const int plane_count = guided ? SENSOR_PLANES : SENSOR_ALBEDO;
    if (self->width != width || self->height != height || self->plane_count != plane_count) {
        sensor_free(self);
        *self = (sensor){width, height, (width + SENSOR_TILE - 1) / SENSOR_TILE,
                         (height + SENSOR_TILE - 1) / SENSOR_TILE, .plane_count = plane_count};
        self->stride = (size_t)self->columns * SENSOR_TILE;
        self->plane_floats =
            (self->stride * (size_t)height / 1024 + 1) * 1024 + 48; // not in the same cache sets
        self->planes = bulk_allocate(plane_bytes(self, plane_count));
        self->smoothed = guided ? bulk_allocate(plane_bytes(self, 3)) : NULL;
        self->tile_samples = g_new(uint32_t, sensor_tiles(self));
    }
    if (!self->planes || (guided && !self->smoothed)) {
        sensor_free(self);
        return false;
    }
    memset(self->tile_samples, 0, sensor_tiles(self) * sizeof *self->tile_samples);
    return true;
}

void sensor_free(sensor *self) {
    bulk_free(self->planes, plane_bytes(self, self->plane_count));
    bulk_free(self->smoothed, plane_bytes(self, 3));
    g_free(self->tile_samples);
    *self = (sensor){0};
}

static void add_three(float *sums, vec values) {
    for (int i = 0; i < 3; i++)
        sums[i] += values[i];
}

static void add_sample(float sums[SENSOR_PLANES], const path_sample *sample, bool guided) {
    if (!sample->hits) {
        add_three(sums + SENSOR_SKY, sample->sky);
        return;
    }
    sums[SENSOR_HITS]++;
    sums[SENSOR_NEAREST] = MIN(sums[SENSOR_NEAREST], sample->depth);
    if (!(fabsf(dot(sample->light, gray(1))) < 1e30F))
        return;
    add_three(sums + SENSOR_LIGHT, sample->light);
    if (!guided)
        return;
    const float falling = luminance((sample->light - sample->seen) / (sample->albedo + LEAST_ALBEDO));
    add_three(sums + SENSOR_ALBEDO, sample->albedo);
    add_three(sums + SENSOR_NORMAL, sample->normal);
    add_three(sums + SENSOR_SEEN, sample->seen);
    sums[SENSOR_DEPTH] += sample->depth;
    sums[SENSOR_SQUARES] += falling * falling;
}

void sensor_expose(sensor *self, size_t tile, uint32_t samples, const path_setup *setup) {
    const int left = (int)(tile % (size_t)self->columns) * SENSOR_TILE,
              top = (int)(tile / (size_t)self->columns) * SENSOR_TILE;
    const uint32_t first = self->tile_samples[tile];
    for (int y = top; y < MIN(top + SENSOR_TILE, self->height) && first < samples; y++) {
        for (int x = left; x < left + SENSOR_TILE; x++) {
            float sums[SENSOR_PLANES] = {[SENSOR_NEAREST] = INFINITY}, *stored = sensor_row(self, 0, y) + x;
            for (int plane = 0; first > 0 && plane < self->plane_count; plane++)
                sums[plane] = stored[(size_t)plane * self->plane_floats];
            for (uint32_t number = first; number < samples && x < self->width; number++) {
                path_sample sample;
                path_trace(setup, x, y, number, &sample);
                add_sample(sums, &sample, self->plane_count == SENSOR_PLANES);
            }
            for (int plane = 0; plane < self->plane_count; plane++)
                stored[(size_t)plane * self->plane_floats] = sums[plane];
        }
    }
    self->tile_samples[tile] = MAX(first, samples);
}

uint32_t sensor_samples(const sensor *self) {
    uint32_t fewest = self->planes ? UINT32_MAX : 0;
    for (size_t tile = 0; tile < sensor_tiles(self); tile++)
        fewest = MIN(fewest, self->tile_samples[tile]);
    return fewest;
}
