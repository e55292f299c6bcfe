#include "algorithms/terrain.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NOISE_REACH = 5, NOISE_WITNESSES = 8, NOISE_COMPANY = 2 };
static const float NOISE_DEPTH_M = 1;
// Kerbs and furrows are no objects. These two lie between the heights that files store, so rounding tips no
// tie.
static const float ROUGHNESS_M = 0.1005F;
// A slope is followed for so many cells, while its rise changes by less than this from one to the next.
enum { REGAIN_ROUNDS = 8 };
static const float REGAIN_M = 0.1005F;

// Hardly any of the cells around are as low. It takes a wide look, as ground is rare under dense trees.
static bool is_low_noise(raster heights, int x, int y) {
    const float limit = *raster_at(heights, x, y) + NOISE_DEPTH_M;
    int company = 0, higher = 0;
    for (int ring = 1; ring <= NOISE_REACH; ring++) {
        for (int dy = -ring; dy <= ring; dy++) {
            for (int dx = -ring; dx <= ring; dx += abs(dy) == ring ? 1 : 2 * ring) {
                const float z =
                    raster_has(heights, x + dx, y + dy) ? *raster_at(heights, x + dx, y + dy) : NAN;
                higher += z > limit;
                if (z <= limit && ++company == NOISE_COMPANY)
                    return false;
            }
        }
    }
    return higher >= NOISE_WITNESSES;
}

static void copy_heights(raster out, const lowest_point *lowest) {
    for (size_t i = 0; i < raster_size(out); i++)
        out.cells[i] = lowest[i].z;
}

static void remove_low_noise(raster heights, lowest_point *lowest) {
    copy_heights(heights, lowest);
    for (int y = 0; y < heights.height; y++)
        for (int x = 0; x < heights.width; x++, lowest++)
            if (!isnan(lowest->z) && is_low_noise(heights, x, y))
                lowest->z = NAN;
}

// An object drops all at once when the window outgrows it, and a hill a little with every step.
static void remove_objects(raster ground, float *scratch, const terrain_settings *settings) {
    const size_t size = raster_size(ground);
    const raster eroded = {ground.width, ground.height, scratch},
                 opened = {ground.width, ground.height, scratch + size};
    float *before = scratch + 2 * size, *spare = scratch + 3 * size;
    memcpy(eroded.cells, ground.cells, size * sizeof *scratch);
    raster_fill(eroded, spare);
    memcpy(before, eroded.cells, size * sizeof *scratch);
    for (int last = 0, radius; last < settings->radius; last = radius) {
        radius = last + 1 + last / 12 < settings->radius ? last + 1 + last / 12 : settings->radius;
        raster_spread(eroded, spare, last, radius, false);
        memcpy(opened.cells, eroded.cells, size * sizeof *scratch);
        raster_spread(opened, spare, 0, radius, true);
        const float most_drop = settings->slope * (float)radius * settings->cell_m + ROUGHNESS_M;
        for (size_t i = 0; i < size; i++) {
            ground.cells[i] = before[i] - opened.cells[i] > most_drop ? NAN : ground.cells[i];
            before[i] = opened.cells[i];
        }
    }
}

static bool continues_ground(raster ground, int x, int y, float z) {
    for (int each = 0; each < 9; each++) {
        const int dx = each % 3 - 1, dy = each / 3 - 1;
        if (raster_has(ground, x + 3 * dx, y + 3 * dy)) {
            const float next = *raster_at(ground, x + dx, y + dy),
                        second = *raster_at(ground, x + 2 * dx, y + 2 * dy),
                        third = *raster_at(ground, x + 3 * dx, y + 3 * dy);
            if (fabsf(z - 2 * next + second) < REGAIN_M && fabsf(next - 2 * second + third) < REGAIN_M)
                return true;
        }
    }
    return false;
}

// Openings also cut off ridges, banks and the upper edge of a slope. Those go on from the ground in a line.
static void regain_slopes(raster ground, const lowest_point *lowest, float *scratch) {
    const raster before = {ground.width, ground.height, scratch};
    for (int round = 0; round < REGAIN_ROUNDS; round++) {
        memcpy(scratch, ground.cells, raster_size(ground) * sizeof *scratch);
        const lowest_point *own = lowest;
        for (int y = 0; y < ground.height; y++)
            for (int x = 0; x < ground.width; x++, own++)
                if (isnan(*raster_at(before, x, y)) && !isnan(own->z) &&
                    continues_ground(before, x, y, own->z))
                    *raster_at(ground, x, y) = own->z;
    }
}

// On a slope the lowest point lies at the cell's lower edge, and the terrain is wanted at its middle.
static void move_to_middles(raster ground, const lowest_point *lowest, float *scratch) {
    const raster rough = {ground.width, ground.height, scratch};
    memcpy(rough.cells, ground.cells, raster_size(ground) * sizeof *scratch);
    raster_fill(rough, scratch + raster_size(ground));
    for (int y = 0; y < ground.height; y++) {
        for (int x = 0; x < ground.width; x++, lowest++) {
            float slope[2];
            if (isnan(*raster_at(ground, x, y)))
                continue;
            raster_sample(rough, (float)x + lowest->aside[0], (float)y + lowest->aside[1], slope);
            *raster_at(ground, x, y) -= slope[0] * lowest->aside[0] + slope[1] * lowest->aside[1];
        }
    }
}

bool find_terrain(raster out, lowest_point *lowest, const terrain_settings *settings) {
    float *scratch = malloc((5 * raster_size(out) + 32) * sizeof *scratch);
    if (!scratch)
        return false;
    remove_low_noise(out, lowest);
    copy_heights(out, lowest);
    remove_objects(out, scratch, settings);
    regain_slopes(out, lowest, scratch);
    move_to_middles(out, lowest, scratch);
    raster_fill(out, scratch);
    free(scratch);
    return true;
}
