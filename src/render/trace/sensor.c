#include "render/trace/sensor.h"

#include "base/bulk.h"
#include "render/trace/denoise.h"

static const float VEILED_NORMAL = 0.4F;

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

static void add_three(const sensor *self, float *pixel, int plane, vec values) {
    for (int i = 0; i < 3; i++)
        pixel[(size_t)(plane + i) * self->plane_floats] += values[i];
}

static void add_sample(const sensor *self, const path_sample *sample) {
    float *pixel = sensor_row(self, 0, sample->y) + sample->x;
    const size_t apart = self->plane_floats;
    if (!sample->hits) {
        add_three(self, pixel, SENSOR_SKY, sample->sky);
        return;
    }
    pixel[SENSOR_HITS * apart]++;
    pixel[SENSOR_NEAREST * apart] = MIN(pixel[SENSOR_NEAREST * apart], sample->depth);
    if (!(fabsf(dot(sample->light, gray(1))) < 1e30F))
        return;
    add_three(self, pixel, SENSOR_LIGHT, sample->light);
    if (self->plane_count < SENSOR_PLANES)
        return;
    const vec albedo = sample->veiled ? gray(1) : sample->albedo;
    const float falling = luminance((sample->light - sample->seen) / (albedo + LEAST_ALBEDO));
    add_three(self, pixel, SENSOR_ALBEDO, albedo);
    add_three(self, pixel, SENSOR_NORMAL, sample->normal * (sample->veiled ? VEILED_NORMAL : 1));
    add_three(self, pixel, SENSOR_SEEN, sample->seen);
    pixel[SENSOR_DEPTH * apart] += sample->veiled ? 0 : sample->depth;
    pixel[SENSOR_SQUARES * apart] += falling * falling;
}

static void add_bundle(const sensor *self, const path_setup *setup, path_sample *bundle, size_t count) {
    path_trace(setup, bundle, count);
    for (size_t i = 0; i < count; i++)
        add_sample(self, &bundle[i]);
}

void sensor_expose(sensor *self, size_t tile, uint32_t samples, const path_setup *setup) {
    const int left = (int)(tile % (size_t)self->columns) * SENSOR_TILE,
              top = (int)(tile / (size_t)self->columns) * SENSOR_TILE;
    const uint32_t first = self->tile_samples[tile];
    path_sample bundle[BUNDLE_RAYS];
    size_t count = 0;
    for (int y = top; y < MIN(top + SENSOR_TILE, self->height) && first < samples; y++) {
        for (int plane = 0; first == 0 && plane < self->plane_count; plane++)
            for (int x = left; x < left + SENSOR_TILE; x++)
                sensor_row(self, plane, y)[x] = plane == SENSOR_NEAREST ? INFINITY : 0;
        for (int x = left; x < MIN(left + SENSOR_TILE, self->width); x++) {
            for (uint32_t number = first; number < samples; number++) {
                path_sample *next = &bundle[count++];
                next->x = x;
                next->y = y;
                next->number = number;
                if (count == BUNDLE_RAYS)
                    add_bundle(self, setup, bundle, count);
                count %= BUNDLE_RAYS;
            }
        }
    }
    add_bundle(self, setup, bundle, count);
    self->tile_samples[tile] = MAX(first, samples);
}

uint32_t sensor_samples(const sensor *self) {
    uint32_t fewest = self->planes ? UINT32_MAX : 0;
    for (size_t tile = 0; tile < sensor_tiles(self); tile++)
        fewest = MIN(fewest, self->tile_samples[tile]);
    return fewest;
}
