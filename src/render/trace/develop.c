#include "render/trace/develop.h"

#include "base/select.h"

// Soft tone mapping leaves the light below this as it is.
static const float KNEE = 0.7F;
static const float FARTHEST_GRAY = 0.15F;

// The means of a pixel's samples.
typedef struct {
    vec light, sky;
    float cover;
} mean_pixel;

static mean_pixel mean_at(const sensor *exposed, const development *how, int x, int y) {
    const float share = 1 / (float)MAX(sensor_samples_at(exposed, x, y), 1);
    const size_t place = (size_t)y * exposed->stride + (size_t)x, plane = exposed->plane_floats;
    const float *light = (how->smoothed ? exposed->smoothed : exposed->planes) + place,
                *sky = sensor_row(exposed, SENSOR_SKY, y) + x;
    return (mean_pixel){(vec){light[0], light[plane], light[2 * plane]} * share,
                        (vec){sky[0], sky[plane], sky[2 * plane]} * share,
                        sensor_row(exposed, SENSOR_HITS, y)[x] * share};
}

// The brightest channel nears 1, and the others follow it so that very bright colours turn white.
static vec soften(vec light) {
    const float peak = largest(light), room = 1 - KNEE;
    if (peak <= KNEE)
        return light;
    const float shown = 1 - room * room / (peak - KNEE + room);
    return mix(gray(shown), light * (shown / peak), 1 / (1 + 0.2F * (peak - shown)));
}

static vec levels_of(vec light, const development *how) {
    return display_levels(how->soft ? soften(light * how->gain) : light * how->gain);
}

// By up to half a level either way.
static vec dither(vec light, int x, int y) {
    static const float STEPS[2][2] = {{-3, 1}, {3, -1}};
    return light + (vec){sqrtf(light[0]), sqrtf(light[1]), sqrtf(light[2])} * (STEPS[y % 2][x % 2] * 1e-3F);
}

typedef struct {
    const sensor *exposed;
    development how;
    uint32_t *pixels;
} developing;

static uint32_t develop_pixel(const developing *job, int x, int y) {
    const development *how = &job->how;
    const mean_pixel mean = mean_at(job->exposed, how, x, y);
    const uint32_t plain = how->background;
    const float per_cover = 1 / MAX(mean.cover, 1e-9F), open = 1 - mean.cover;
    vec levels;
    if (how->shade == SHADE_LIGHT && how->shows_sky) {
        levels = levels_of(mean.light + (how->dithered ? dither(mean.sky, x, y) : mean.sky), how);
    } else {
        const double nearness = (how->depth_range[1] - sensor_row(job->exposed, SENSOR_NEAREST, y)[x]) /
                                (how->depth_range[1] - how->depth_range[0]);
        const vec front =
                      how->shade == SHADE_NORMAL ? (mean.light * per_cover + 1) * 127.5F
                      : how->shade == SHADE_DEPTH
                          ? gray(255 * (FARTHEST_GRAY + (1 - FARTHEST_GRAY) * (float)CLAMP(nearness, 0, 1)))
                          : levels_of(mean.light * per_cover, how),
                  behind = how->shows_sky ? levels_of(mean.sky / MAX(open, 1e-9F), how)
                                          : (vec){(float)(plain >> 16 & 255), (float)(plain >> 8 & 255),
                                                  (float)(plain & 255)};
        levels = mix(behind, front, mean.cover);
    }
    levels += 0.5F;
    const uint32_t alpha = how->shows_sky || plain ? 255 : (uint32_t)(mean.cover * 255 + 0.5F);
    return alpha << 24 | MIN((uint32_t)levels[0], alpha) << 16 | MIN((uint32_t)levels[1], alpha) << 8 |
           MIN((uint32_t)levels[2], alpha);
}

static void develop_row(void *argument, size_t row, int worker) {
    (void)worker;
    const developing *job = argument;
    for (int x = 0; x < job->exposed->width; x++)
        job->pixels[row * (size_t)job->exposed->width + (size_t)x] = develop_pixel(job, x, (int)row);
}

static void find_depth_range(const sensor *exposed, double range[2]) {
    const int spacing = MAX(exposed->width, exposed->height) / 500 + 1;
    g_autoptr(GArray) depths = g_array_new(FALSE, FALSE, sizeof(double));
    for (int y = 0; y < exposed->height; y += spacing)
        for (int x = 0; x < exposed->width; x += spacing)
            if (sensor_row(exposed, SENSOR_HITS, y)[x] > 0)
                g_array_append_vals(depths, &(double){sensor_row(exposed, SENSOR_NEAREST, y)[x]}, 1);
    for (int end = 0; end < 2; end++)
        range[end] =
            depths->len ? quantile((double *)(void *)depths->data, depths->len, end ? 0.98 : 0.002) : 0;
    range[1] = fmax(range[1], range[0] + fabs(range[0]) * 1e-4 + 1e-30);
}

void develop_picture(const sensor *exposed, const development *how, pool *workers, stp_picture *picture) {
    developing job = {exposed, *how, picture->pixels};
    if (how->shade == SHADE_DEPTH && isnan(how->depth_range[0]))
        find_depth_range(exposed, job.how.depth_range);
    pool_run(workers, (size_t)exposed->height, develop_row, &job);
}

static vec value_at(const sensor *exposed, const development *how, int x, int y) {
    const mean_pixel mean = mean_at(exposed, how, x, y);
    if (how->shade == SHADE_DEPTH)
        return gray(mean.cover > 0 ? sensor_row(exposed, SENSOR_NEAREST, y)[x] : NAN);
    if (how->shade == SHADE_NORMAL)
        return unit(mean.light);
    vec light = (mean.light + mean.sky) * how->gain +
                (how->shows_sky ? gray(0) : linear_color(how->background) * (1 - mean.cover));
    light[3] = mean.cover;
    return light;
}

bool develop_values(const sensor *exposed, const development *how, stp_float_picture *out, stp_error *error) {
    const int channels = how->shade == SHADE_DEPTH                                         ? 1
                         : how->shade == SHADE_NORMAL || how->shows_sky || how->background ? 3
                                                                                           : 4;
    if (!stp_float_picture_create(out, exposed->width, exposed->height, channels, error))
        return false;
    float *next = out->values;
    for (int y = 0; y < exposed->height; y++) {
        for (int x = 0; x < exposed->width; x++) {
            const vec value = value_at(exposed, how, x, y);
            for (int i = 0; i < channels; i++)
                *next++ = value[i];
        }
    }
    return true;
}
