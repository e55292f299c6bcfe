#include "render/voxel_field.h"

#include "render/palette.h"

#include <stdatomic.h>
#include <string.h>

enum { MOST_BRICKS = 2500000 };

static uint32_t to_color(const voxel_field *voxels, const double *stored) {
    const stp_volume *volume = voxels->volume;
    if (voxels->labels)
        return label_color(*stored * volume->slope + volume->intercept);
    uint32_t red = (uint32_t)stored[0], green = (uint32_t)stored[1], blue = (uint32_t)stored[2];
    return MAX(MAX(red, green), blue) << 24 | red << 16 | green << 8 | blue;
}

static void copy_slice(void *argument, size_t z, int worker) {
    (void)worker;
    const voxel_field *voxels = argument;
    const voxel_grid *from = &voxels->volume->grid;
    const size_t width = (size_t)from->dims[0], channels = (size_t)from->channels;
    g_autofree double *values = g_new(double, width *channels);
    for (int y = 0; y < from->dims[1]; y++) {
        void *out = grid_row(&voxels->copy, 0, (int)z, y);
        load_values(from->type, grid_row(from, voxels->frame, (int)z, y), width * channels, values);
        for (size_t x = 0; voxels->kind == FIELD_COLORS && x < width; x++)
            ((uint32_t *)out)[x] = to_color(voxels, values + x * channels);
        for (size_t x = 0; voxels->kind == FIELD_FLOATS && x < width; x++)
            ((float *)out)[x] = isfinite(values[x])
                                    ? (float)CLAMP(values[x] * voxels->gain + voxels->bias, 0, HIGHEST_SHARE)
                                    : 0;
    }
}

static bool choose_grid(voxel_field *voxels, pool *workers) {
    const stp_volume *volume = voxels->volume;
    const voxel_grid *own = voxels->grid = &volume->grid;
    bool colored = voxels->labels || own->channels > 1;
    voxels->kind = colored                                          ? FIELD_COLORS
                   : own->type == TYPE_U8                           ? FIELD_BYTES
                   : own->type == TYPE_I16 || own->type == TYPE_U16 ? FIELD_SHORTS
                                                                    : FIELD_FLOATS;
    voxels->range[0] = colored ? 0 : volume->histogram_range[0];
    voxels->range[1] = colored ? 255 : volume->histogram_range[1];
    voxels->gain = (colored ? 1 : volume->slope) / (voxels->range[1] - voxels->range[0]);
    voxels->bias = field_share(voxels, colored ? 0 : volume->intercept);
    if (voxels->kind <= FIELD_SHORTS || (!colored && own->type == TYPE_F32 && volume->slope > 0))
        return true;
    grid_lay_out(&voxels->copy, colored ? TYPE_U8 : TYPE_F32, colored ? 4 : 1,
                 (uint64_t[3]){(uint64_t)own->dims[0], (uint64_t)own->dims[1], (uint64_t)own->dims[2]}, 1);
    if (voxels->copy.bytes == 0 || !grid_allocate(&voxels->copy))
        return false;
    pool_run(workers, (size_t)own->dims[2], copy_slice, voxels);
    grid_fill_border(&voxels->copy, workers);
    voxels->grid = &voxels->copy;
    if (!colored) {
        voxels->gain = 1;
        voxels->bias = 0;
    }
    return true;
}

// Over the rows of a row of bricks, at each position along it. NAN is passed over, and later taken as lowest.
#define EXTREMES_ACROSS_ROWS(kind, start_low, start_high)                                                    \
    do {                                                                                                     \
        typedef kind stored;                                                                                 \
        stored *restrict lows = scratch, *restrict highs = lows + length;                                    \
        for (size_t i = 0; i < length; i++)                                                                  \
            lows[i] = (start_low), highs[i] = (start_high);                                                  \
        for (int z = first[1]; z <= last[1]; z++)                                                            \
            for (int y = first[0]; y <= last[0]; y++) {                                                      \
                const stored *restrict row =                                                                 \
                    (const stored *)(const void *)(voxels->origin + (size_t)z * grid->slice_bytes +          \
                                                   (size_t)y * grid->row_bytes);                             \
                for (size_t i = 0; i < length; i++) {                                                        \
                    lows[i] = row[i] >= lows[i] ? lows[i] : row[i] < lows[i] ? row[i] : (start_high);        \
                    highs[i] = row[i] > highs[i] ? row[i] : highs[i];                                        \
                }                                                                                            \
            }                                                                                                \
    } while (0)

static void find_extremes(const voxel_field *voxels, const int first[2], const int last[2], size_t length,
                          void *scratch) {
    const voxel_grid *grid = voxels->grid;
    if (grid->type == TYPE_U8)
        EXTREMES_ACROSS_ROWS(uint8_t, UINT8_MAX, 0);
    else if (grid->type == TYPE_I16)
        EXTREMES_ACROSS_ROWS(int16_t, INT16_MAX, INT16_MIN);
    else if (grid->type == TYPE_U16)
        EXTREMES_ACROSS_ROWS(uint16_t, UINT16_MAX, 0);
    else
        EXTREMES_ACROSS_ROWS(float, INFINITY, -INFINITY);
}

// A brick shares its far faces with the next, since values between voxels come from both sides.
static void measure_bricks(void *argument, size_t brick_z, int worker) {
    (void)worker;
    const voxel_field *voxels = argument;
    const voxel_grid *grid = voxels->grid;
    const int shift = voxels->brick_shift;
    const size_t channels = (size_t)grid->channels, width = (size_t)grid->dims[0] + 2,
                 length = width * channels;
    g_autofree double *extremes = g_new(double, 3 * length);
    uint16_t(*out)[2] =
        voxels->brick_ranges + brick_z * (size_t)voxels->bricks[0] * (size_t)voxels->bricks[1];
    for (int brick_y = 0; brick_y < voxels->bricks[1]; brick_y++) {
        const int first[2] = {brick_y << shift, (int)brick_z << shift},
                  last[2] = {MIN(first[0] + (1 << shift), grid->dims[1] + 1),
                             MIN(first[1] + (1 << shift), grid->dims[2] + 1)};
        find_extremes(voxels, first, last, length, extremes + 2 * length);
        load_values(grid->type, extremes + 2 * length, 2 * length, extremes);
        for (size_t brick_x = 0; brick_x < (size_t)voxels->bricks[0]; brick_x++, out++) {
            double low = INFINITY, high = -INFINITY;
            for (size_t x = brick_x << shift; x <= MIN((brick_x + 1) << shift, width - 1); x++) {
                low = MIN(low, extremes[(x + 1) * channels - 1]);
                high = MAX(high, extremes[length + (x + 1) * channels - 1]);
            }
            double a = (low * voxels->gain + voxels->bias) * (BRICK_LEVELS - 1),
                   b = (high * voxels->gain + voxels->bias) * (BRICK_LEVELS - 1);
            (*out)[0] = isfinite(a + b) ? (uint16_t)CLAMP(MIN(a, b), 0, BRICK_LEVELS - 1) : 0;
            (*out)[1] = (uint16_t)CLAMP(ceil(MAX(a, b)), 0, BRICK_LEVELS - 1);
        }
    }
}

static bool make_bricks(voxel_field *voxels, pool *workers) {
    voxels->brick_shift = 1;
    do {
        voxels->brick_shift++;
        for (int axis = 0; axis < 3; axis++) {
            voxels->bricks[axis] = (voxels->grid->dims[axis] >> voxels->brick_shift) + 1;
            voxels->coarse_bricks[axis] =
                (voxels->grid->dims[axis] >> (voxels->brick_shift + COARSE_SHIFT)) + 1;
        }
    } while (field_brick_count(voxels) > MOST_BRICKS);
    const int *coarse = voxels->coarse_bricks;
    voxels->brick_ranges = g_try_malloc_n(field_brick_count(voxels), sizeof *voxels->brick_ranges);
    voxels->coarse_highest = g_try_new0(float, field_coarse_count(voxels));
    if (!voxels->brick_ranges || !voxels->coarse_highest)
        return false;
    pool_run(workers, (size_t)voxels->bricks[2], measure_bricks, voxels);
    for (size_t row = 0, brick = 0; row < (size_t)voxels->bricks[1] * (size_t)voxels->bricks[2]; row++) {
        size_t y = row % (size_t)voxels->bricks[1] >> COARSE_SHIFT,
               z = row / (size_t)voxels->bricks[1] >> COARSE_SHIFT;
        float *highest = voxels->coarse_highest + (z * (size_t)coarse[1] + y) * (size_t)coarse[0];
        for (int x = 0; x < voxels->bricks[0]; x++, brick++)
            highest[x >> COARSE_SHIFT] =
                voxels->brick_ranges[brick][1] == BRICK_LEVELS - 1
                    ? INFINITY
                    : MAX(highest[x >> COARSE_SHIFT],
                          (float)voxels->brick_ranges[brick][1] / (BRICK_LEVELS - 1));
    }
    return true;
}

static sampler sampler_of(const voxel_field *voxels) {
    const voxel_grid *grid = voxels->grid;
    bool flips = grid->type == TYPE_U16;
    return (sampler){voxels->origin,
                     (float)(voxels->gain / (voxels->kind <= FIELD_SHORTS ? 1 << WEIGHT_BITS : 1)),
                     (float)(voxels->bias + (flips ? 32768 * voxels->gain : 0)),
                     (int32_t)grid->row_bytes,
                     (int32_t)grid->slice_bytes,
                     flips ? (int32_t)0x80008000 : 0,
                     {field_limit(voxels, false), field_limit(voxels, true)},
                     grid->frame_bytes > INT32_MAX ? (int32_t)(INT32_MAX / grid->slice_bytes) - 2 : 0};
}

voxel_field *field_create(stp_volume *volume, int frame, bool labels, pool *workers) {
    static _Atomic uint64_t last_identity;
    voxel_field *voxels = g_atomic_rc_box_new0(voxel_field);
    *voxels = (voxel_field){
        .identity = ++last_identity, .volume = volume_keep(volume), .frame = frame, .labels = labels};
    bool made = choose_grid(voxels, workers);
    if (made)
        voxels->origin = grid_row(voxels->grid, voxels->grid == &voxels->copy ? 0 : frame, -1, -1) -
                         voxels->grid->voxel_bytes;
    voxels->from = sampler_of(voxels);
    if (!made || !make_bricks(voxels, workers))
        g_clear_pointer(&voxels, field_release);
    return voxels;
}

voxel_field *field_keep(voxel_field *voxels) {
    return g_atomic_rc_box_acquire(voxels);
}

static void clear_field(void *argument) {
    voxel_field *voxels = argument;
    grid_free(&voxels->copy);
    g_free(voxels->brick_ranges);
    g_free(voxels->coarse_highest);
    stp_volume_close(voxels->volume);
}

void field_release(voxel_field *voxels) {
    if (voxels)
        g_atomic_rc_box_release_full(voxels, clear_field);
}
