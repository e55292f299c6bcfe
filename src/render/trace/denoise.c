#include "render/trace/denoise.h"

#include "base/bulk.h"
#include "base/lanes.h"

enum { ROUNDS = 5, MARGIN = 1 << (ROUNDS - 1), TASK_ROWS = 8 };

// The light and its variance take turns between two sets of planes.
enum { VARIANCE = 3, SET_PLANES, NORMAL = 2 * SET_PLANES, DEPTH = NORMAL + 3, DEPTH_ROOM, TRUST };

// How many deviations of light, and what square of a difference in normals, count as an edge.
static const float LIGHT_ROOM = 2.5F, NORMAL_ROOM = 0.08F;

typedef struct {
    sensor *exposed;
    ray_cone pixel;
    float *planes; // with a margin of zeros to the left and right
    size_t stride, plane_floats;
    int round;
} denoising;

ALWAYS_INLINE float *at(const denoising *job, int plane, int x, int y) {
    return job->planes + (size_t)plane * job->plane_floats +
           (size_t)CLAMP(y, 0, job->exposed->height - 1) * job->stride + MARGIN + x;
}

ALWAYS_INLINE f32x8 get(const denoising *job, int plane, int x, int y) {
    return load_f32x8(at(job, plane, x, y));
}

ALWAYS_INLINE void put(const denoising *job, int plane, int x, int y, f32x8 values) {
    store_x8(at(job, plane, x, y), (i32x8)values);
}

ALWAYS_INLINE f32x8 sum_at(const denoising *job, int plane, int x, int y) {
    return load_f32x8(sensor_row(job->exposed, plane, y) + x);
}

ALWAYS_INLINE f32x8 albedo_sum(const denoising *job, int channel, int x, int y) {
    return sum_at(job, SENSOR_ALBEDO + channel, x, y) + sum_at(job, SENSOR_HITS, x, y) * LEAST_ALBEDO +
           1e-20F;
}

ALWAYS_INLINE f32x8 luminance_at(const denoising *job, int set, int x, int y) {
    return get(job, set, x, y) * 0.2126F + get(job, set + 1, x, y) * 0.7152F +
           get(job, set + 2, x, y) * 0.0722F;
}

ALWAYS_INLINE f32x8 abs_f32(f32x8 values) {
    return max_f32(values, -values);
}

// Into the second set. A pixel is trusted as far as it has anything that light falls on.
ALWAYS_INLINE void separate(const denoising *job, int x, int y) {
    const f32x8 hits = sum_at(job, SENSOR_HITS, x, y), share = 1 / max_f32(hits, all_f32(1));
    f32x8 albedo = {0};
    for (int i = 0; i < 3; i++) {
        put(job, SET_PLANES + i, x, y,
            (sum_at(job, SENSOR_LIGHT + i, x, y) - sum_at(job, SENSOR_SEEN + i, x, y)) /
                albedo_sum(job, i, x, y));
        put(job, NORMAL + i, x, y, sum_at(job, SENSOR_NORMAL + i, x, y) * share);
        albedo = max_f32(albedo, sum_at(job, SENSOR_ALBEDO + i, x, y));
    }
    const f32x8 mean = luminance_at(job, SET_PLANES, x, y);
    put(job, SET_PLANES + VARIANCE, x, y,
        max_f32(sum_at(job, SENSOR_SQUARES, x, y) * share - mean * mean, all_f32(0)) /
            max_f32(hits - 1, all_f32(1)));
    put(job, DEPTH, x, y, sum_at(job, SENSOR_DEPTH, x, y) * share);
    put(job, TRUST, x, y,
        min_f32(albedo / (4 * LEAST_ALBEDO * (float)sensor_samples_at(job->exposed, x, y)), all_f32(1)));
}

// Into the first set. A few samples say little of their own noise, so their neighbours are asked too.
ALWAYS_INLINE void estimate_noise(const denoising *job, int x, int y) {
    f32x8 total = all_f32(1e-20F), within = {0}, sum = {0}, squares = {0};
    for (int i = 0; i < 9; i++) {
        const int column = x + i % 3 - 1, row = y + i / 3 - 1;
        const f32x8 weight = get(job, TRUST, column, row), light = luminance_at(job, SET_PLANES, column, row);
        total += weight;
        within += weight * get(job, SET_PLANES + VARIANCE, column, row);
        sum += weight * light;
        squares += weight * light * light;
    }
    const f32x8 between = max_f32(squares / total - (sum / total) * (sum / total), all_f32(0)),
                depth = get(job, DEPTH, x, y);
    const float samples = (float)sensor_samples_at(job->exposed, x, y);
    put(job, VARIANCE, x, y,
        max_f32(within / total, get(job, SET_PLANES + VARIANCE, x, y) * 0.5F) +
            between / (samples * samples));
    for (int i = 0; i < 3; i++)
        put(job, i, x, y, get(job, SET_PLANES + i, x, y));
    put(job, DEPTH_ROOM, x, y,
        min_f32(abs_f32(get(job, DEPTH, x - 1, y) - depth), abs_f32(get(job, DEPTH, x + 1, y) - depth)) +
            min_f32(abs_f32(get(job, DEPTH, x, y - 1) - depth), abs_f32(get(job, DEPTH, x, y + 1) - depth)) +
            2 * (job->pixel.width + job->pixel.spread * abs_f32(depth)));
}

// Mostly the quieter one's, or a noisy highlight would spill over its clean neighbours.
ALWAYS_INLINE f32x8 shared_variance(f32x8 a, f32x8 b) {
    return 1.75F * min_f32(a, b) + 0.25F * max_f32(a, b);
}

ALWAYS_INLINE void smooth(const denoising *job, int x, int y) {
    const int from = job->round % 2 * SET_PLANES, to = SET_PLANES - from, reach = 1 << job->round;
    const f32x8 light = luminance_at(job, from, x, y), variance = get(job, from + VARIANCE, x, y),
                depth = get(job, DEPTH, x, y),
                per_depth = 1 / (get(job, DEPTH_ROOM, x, y) * (float)(2 * reach) + 1e-30F);
    f32x8 total = max_f32(get(job, TRUST, x, y), all_f32(1e-6F)), sums[SET_PLANES];
    for (int i = 0; i < SET_PLANES; i++)
        sums[i] = get(job, from + i, x, y) * (i == VARIANCE ? total * total : total);
#pragma GCC unroll 1
    for (int tap = 0; tap < 9; tap++) {
        const int column = x + (tap % 3 - 1) * reach, row = y + (tap / 3 - 1) * reach;
        if (tap == 4 || row < 0 || row >= job->exposed->height)
            continue;
        const f32x8 brighter = luminance_at(job, from, column, row) - light,
                    deeper = (get(job, DEPTH, column, row) - depth) * per_depth;
        f32x8 apart = brighter * brighter /
                          (shared_variance(variance, get(job, from + VARIANCE, column, row)) *
                               (LIGHT_ROOM * LIGHT_ROOM) +
                           1e-20F) +
                      deeper * deeper;
        for (int axis = 0; axis < 3; axis++) {
            const f32x8 turned = get(job, NORMAL + axis, column, row) - get(job, NORMAL + axis, x, y);
            apart += turned * turned * (1 / NORMAL_ROOM);
        }
        const f32x8 near = max_f32(1 - apart * 0.25F, all_f32(0)), weight = (near * near) * (near * near) *
                                                                            get(job, TRUST, column, row) *
                                                                            (tap % 2 ? 0.6F : 0.36F);
        total += weight;
        for (int i = 0; i < SET_PLANES; i++)
            sums[i] += get(job, from + i, column, row) * (i == VARIANCE ? weight * weight : weight);
    }
    for (int i = 0; i < SET_PLANES; i++)
        put(job, to + i, x, y, sums[i] / (i == VARIANCE ? total * total : total));
}

ALWAYS_INLINE void recombine(const denoising *job, int x, int y) {
    const sensor *exposed = job->exposed;
    for (int i = 0; i < 3; i++)
        store_x8(exposed->smoothed + (sensor_row(exposed, i, y) - exposed->planes) + x,
                 (i32x8)(get(job, ROUNDS % 2 * SET_PLANES + i, x, y) * albedo_sum(job, i, x, y) +
                         sum_at(job, SENSOR_SEEN + i, x, y)));
}

// The two rounds before the first prepare.
static void do_rows(void *argument, size_t task, int worker) {
    (void)worker;
    const denoising copy = *(const denoising *)argument, *job = &copy;
    const int width = (int)job->exposed->stride;
    const unsigned before = simd_drop_tiny();
    for (int y = (int)task * TASK_ROWS; y < MIN(((int)task + 1) * TASK_ROWS, job->exposed->height); y++) {
        for (int plane = 0; job->round == -2 && plane < DENOISE_PLANES; plane++) {
            memset(at(job, plane, -MARGIN, y), 0, MARGIN * sizeof(float));
            memset(at(job, plane, width, y), 0, MARGIN * sizeof(float));
        }
        for (int x = 0; x < width; x += LANES) {
            if (job->round == -2)
                separate(job, x, y);
            else if (job->round == -1)
                estimate_noise(job, x, y);
            else
                smooth(job, x, y);
            if (job->round == ROUNDS - 1)
                recombine(job, x, y);
        }
    }
    simd_restore_tiny(before);
}

static bool denoise(sensor *exposed, ray_cone pixel, pool *workers) {
    denoising job = {exposed, pixel, .stride = exposed->stride + 2 * (size_t)MARGIN};
    job.plane_floats = (job.stride * (size_t)exposed->height / 1024 + 1) * 1024 + 80;
    const size_t bytes = job.plane_floats * DENOISE_PLANES * sizeof(float);
    if (!(job.planes = bulk_allocate(bytes)))
        return false;
    for (job.round = -2; job.round < ROUNDS; job.round++)
        pool_run(workers, (size_t)(exposed->height + TASK_ROWS - 1) / TASK_ROWS, do_rows, &job);
    bulk_free(job.planes, bytes);
    return true;
}

const denoise_kernels SIMD_NAME(denoise_kernel_table) = {denoise};
