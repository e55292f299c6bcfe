#include "render/trace/sky.h"

#include "base/error.h"
#include "base/text.h"
#include "formats/panorama.h"
#include "scene/sun.h"

#include <string.h>
#include <sys/stat.h>

static const vec HORIZON = {0.60F, 0.68F, 0.78F}, ZENITH = {0.15F, 0.26F, 0.52F},
                 NADIR = {0.05F, 0.075F, 0.125F};

// What a white surface that faces it gives back, when it is high and when it sets.
static const vec HIGH_SUN = {1.14F, 1.0F, 0.76F}, LOW_SUN = {1.2F, 0.5F, 0.17F};
static const double USUAL_SUN_ELEVATION = 42 * M_PI / 180;

static vec pixel_at(const stp_float_picture *image, int x, int y) {
    const float *pixel = image->values + 3 * ((size_t)y * (size_t)image->width + (size_t)x);
    return (vec){pixel[0], pixel[1], pixel[2]};
}

static float *row_sums(const sky *self, int row) {
    return self->sums + (size_t)row * (size_t)self->image.width;
}

static bool load_image(sky *self, const char *path, stp_error *error) {
    if (!float_picture_read(path, &self->image, error))
        return false;
    const int width = self->image.width, height = self->image.height;
    if (!(self->sums = g_try_new(float, ((size_t)width + 1) * (size_t)height)))
        return FAIL_MEMORY(error, path);
    double total = 0;
    for (int y = 0; y < height; y++) {
        double sum = 0;
        for (int x = 0; x < width; x++)
            row_sums(self, y)[x] = (float)(sum += MIN(luminance(pixel_at(&self->image, x, y)), 1e20) + 1e-12);
        row_sums(self, height)[y] = (float)(total += sum * sin(M_PI * (y + 0.5) / height));
    }
    return true;
}

static bool settle_image(sky *self, const char *path, stp_error *error) {
    struct stat file = {0};
    const int64_t time = stat(path, &file) == 0 ? file.st_mtim.tv_sec * 1000000000 + file.st_mtim.tv_nsec : 0;
    if (strcmp(path, self->image_path) == 0 && (time == self->image_time || time == 0))
        return true;
    sky_free(self);
    if (path[0] && !load_image(self, path, error)) {
        sky_free(self);
        return false;
    }
    g_strlcpy(self->image_path, path, sizeof self->image_path);
    self->image_time = time;
    return true;
}

// Over the left shoulder, or for a map from the top left.
static void usual_sun(const stp_camera *camera, double out[3]) {
    double right[3], up[3], back[3];
    stp_camera_axes(camera, right, up, back);
    const double azimuth =
        atan2(0.6 * back[1] + 0.25 * up[1] - right[1], 0.6 * back[0] + 0.25 * up[0] - right[0]);
    out[0] = cos(azimuth) * cos(USUAL_SUN_ELEVATION);
    out[1] = sin(azimuth) * cos(USUAL_SUN_ELEVATION);
    out[2] = sin(USUAL_SUN_ELEVATION);
}

static bool settle_sun(sky *self, stp_scene *scene, const stp_frame *frame, stp_error *error) {
    const stp_trace_style *style = &frame->style.tracing;
    const bool usual = strcmp(style->sun, "auto") == 0;
    double direction[3];
    self->sunlight = gray(0);
    self->sun_has_set = false;
    if (!frame->style.trace || strcmp(style->sun, "none") == 0 ||
        (usual && (!self->gradient || self->image.values)))
        return true;
    if (usual)
        usual_sun(&frame->camera, direction);
    else if (!sun_direction(scene, style->sun, frame->camera.target, direction, error))
        return false;
    self->sun = (cone){to_unit(direction), (float)(1 - cos(style->sun_size * M_PI / 360))};
    // The air reddens it only under the gradient, whose blue it has to balance.
    const float height = (float)CLAMP(direction[2] * 2.5, 0, 1);
    const vec light =
        self->gradient && !self->image.values ? mix(LOW_SUN, HIGH_SUN, height * (2 - height)) : gray(1);
    self->sun_has_set = direction[2] < 0;
    self->sunlight =
        self->sun_has_set ? gray(0) : light * (float)style->sun_strength * PI * cone_density(self->sun);
    return true;
}

bool sky_settle(sky *self, stp_scene *scene, const stp_frame *frame, stp_error *error) {
    const stp_trace_style *style = &frame->style.tracing;
    if (!settle_image(self, style->sky_image, error))
        return false;
    uint32_t color = 0;
    srgb_prepare();
    self->gradient = !text_parse_color(style->sky, &color);
    self->color = linear_color(color);
    self->turn = (float)(style->sky_turn / 360);
    return settle_sun(self, scene, frame, error);
}

void sky_free(sky *self) {
    stp_float_picture_free(&self->image);
    g_free(self->sums);
    *self = (sky){0};
}

// North is in the middle of the image, and east to the right of it.
static void place_in_image(const sky *self, vec direction, float *x, float *y) {
    const float across = 0.5F + atan2f(direction[0], direction[1]) / (2 * PI) + self->turn;
    *x = MIN(across - floorf(across), 1 - 1e-7F) * (float)self->image.width;
    *y = MIN(acosf(CLAMP(direction[2], -1, 1)) / PI, 1 - 1e-7F) * (float)self->image.height;
}

vec sky_light(const sky *self, vec direction, bool smooth) {
    if (!self->image.values) {
        const float rest = 1 - fabsf(direction[2]), square = rest * rest;
        return self->gradient ? mix(direction[2] > 0 ? ZENITH : NADIR, HORIZON, square * square * square)
                              : self->color;
    }
    const stp_float_picture *image = &self->image;
    float x, y;
    place_in_image(self, direction, &x, &y);
    if (!smooth)
        return pixel_at(image, (int)x, (int)y);
    const int right = (int)(x + 0.5F), below = (int)(y + 0.5F);
    vec rows[2];
    for (int i = 0; i < 2; i++) {
        const int row = CLAMP(below - 1 + i, 0, image->height - 1);
        rows[i] = mix(pixel_at(image, (right + image->width - 1) % image->width, row),
                      pixel_at(image, right % image->width, row), x + 0.5F - (float)right);
    }
    return mix(rows[0], rows[1], y + 0.5F - (float)below);
}

static float step_at(const float *sums, int index) {
    return sums[index] - (index > 0 ? sums[index - 1] : 0);
}

// A place from 0 to `count`, well within its step, so that rounding leaves it there.
static float find_in_sums(const float *sums, int count, float chance) {
    const float wanted = chance * sums[count - 1];
    int low = 0;
    for (int high = count - 1; low < high;) {
        const int middle = (low + high) / 2;
        *(sums[middle] > wanted ? &high : &low) = middle + (sums[middle] <= wanted);
    }
    return (float)low + CLAMP(1 - (sums[low] - wanted) / MAX(step_at(sums, low), 1e-30F), 0.01F, 0.99F);
}

vec sky_choose(const sky *self, roll chance) {
    const int width = self->image.width, height = self->image.height;
    const float y = find_in_sums(row_sums(self, height), height, chance.v),
                x = find_in_sums(row_sums(self, (int)y), width, chance.u), down = PI * y / (float)height,
                around = 2 * PI * (x / (float)width - 0.5F - self->turn);
    return (vec){sinf(around) * sinf(down), cosf(around) * sinf(down), cosf(down)};
}

float sky_density(const sky *self, vec direction) {
    const int width = self->image.width, height = self->image.height;
    float x, y;
    place_in_image(self, direction, &x, &y);
    const float *rows = row_sums(self, height), *columns = row_sums(self, (int)y);
    return step_at(rows, (int)y) / rows[height - 1] * step_at(columns, (int)x) / columns[width - 1] *
           (float)width * (float)height / (2 * PI * PI * MAX(hypotf(direction[0], direction[1]), 1e-6F));
}
