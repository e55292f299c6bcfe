#include "render/trace/tracer.h"

#include "base/fingerprint.h"
#include "render/trace/denoise.h"
#include "scene/scene.h"

#include <cairo.h>

enum { USUAL_SAMPLES = 32, WINDOW_SAMPLES = 512, CAST_SAMPLES = 16, MOST_SAMPLES_TRACED = 1000000 };
enum { FIRST_PASS_SAMPLES = 4, MOST_PASS_SAMPLES = 16, MOST_COARSENESS = 16, MOST_PREVIEW_COARSENESS = 3 };
static const double PREVIEW_SECONDS = 0.03, FIRST_LOOK_SECONDS = 0.1, REFINING_SECONDS = 1,
                    USUAL_PATH_SECONDS = 5e-7;
static const float BRIGHTEST_GLINT = 12;

static shade_kind shade_of(const stp_style *style) {
    return strcmp(style->shade, "normal") == 0                 ? SHADE_NORMAL
           : strcmp(style->shade, "depth") == 0                ? SHADE_DEPTH
           : strcmp(style->shade, "none") == 0 && style->trace ? SHADE_LIGHT
                                                               : SHADE_COLOR;
}

bool shows_numbers(const stp_style *style) {
    return shade_of(style) == SHADE_NORMAL || shade_of(style) == SHADE_DEPTH;
}

stp_ray_grids frame_grids(const stp_frame *frame, const stp_picture *picture) {
    stp_ray_grids grids = stp_camera_grids(&frame->camera, picture->width, picture->height);
    grids.focus = frame->style.tracing.focus > 0 ? frame->style.tracing.focus : grids.focus;
    if (has_own_grids(&frame->style)) {
        memcpy(grids.start_size, frame->style.grids, sizeof grids.start_size);
        memcpy(grids.end_size, frame->style.grids + 2, sizeof grids.end_size);
    }
    return grids;
}

static bool denoises(const stp_style *style) {
    return shade_of(style) == SHADE_LIGHT && style->tracing.denoise;
}

uint64_t tracer_bytes(const stp_style *style, int width, int height) {
    return sensor_bytes(width, height, denoises(style));
}

// A mean of depths would lie where nothing is.
static uint32_t samples_wanted(const stp_frame *frame) {
    const stp_style *style = &frame->style;
    const shade_kind shade = shade_of(style);
    if (shade == SHADE_DEPTH || style->tracing.samples > 0)
        return shade == SHADE_DEPTH ? 1 : (uint32_t)style->tracing.samples;
    if (shade != SHADE_LIGHT)
        return style->antialias && !has_own_grids(style) ? CAST_SAMPLES : 1;
    return frame->detail != STP_DETAIL_COMPLETE ? WINDOW_SAMPLES
           : frame->trace_seconds > 0           ? MOST_SAMPLES_TRACED
                                                : USUAL_SAMPLES;
}

static bool shows_sky(const stp_style *style, bool has_projections) {
    const char *backdrop = style->tracing.backdrop;
    return strcmp(backdrop, "auto") == 0 ? style->trace && !has_projections && style->background == 0xFF000000
                                         : strcmp(backdrop, "sky") == 0;
}

// The cells are yet to be counted.
static path_setup set_up(const tracer *self, const stp_frame *frame, const tracer_input *input,
                         const stp_picture *picture) {
    const stp_style *style = &frame->style;
    path_setup setup = {input->objects,
                        &self->heavens,
                        frame_grids(frame, picture),
                        .first_depth = has_own_grids(style) ? 0 : input->first_depth,
                        .shade = shade_of(style),
                        .shows_sky = shows_sky(style, input->has_projections),
                        .true_points = !(style->tracing.radius > 0),
                        .bounces = (int)style->tracing.bounces,
                        .seed = (uint32_t)style->tracing.seed,
                        .brightest_glint = BRIGHTEST_GLINT / exp2f((float)style->tracing.exposure)};
    setup.jittered = setup.shade == SHADE_LIGHT ? style->antialias : samples_wanted(frame) > 1;
    setup.lens_radius = setup.shade == SHADE_LIGHT || setup.jittered ? style->tracing.aperture / 2 : 0;
    return setup;
}

static void fit_to_sensor(path_setup *setup, const sensor *exposed) {
    stp_ray_grids *grids = &setup->grids;
    grids->cells[0] = exposed->width;
    grids->cells[1] = exposed->height;
    setup->pixel = (ray_cone){
        (float)fabs(grids->start_size[1] / exposed->height),
        (float)fabs((grids->end_size[1] - grids->start_size[1]) / exposed->height / grids->distance)};
}

static uint64_t stamp_of(const path_setup *setup, const stp_style *style, uint64_t print) {
    const sky *heavens = setup->heavens;
    const double numbers[] = {setup->lens_radius, setup->true_points, setup->first_depth,
                              setup->shade,       setup->jittered,    setup->shows_sky,
                              setup->bounces,     setup->seed,        denoises(style),
                              heavens->gradient,  heavens->turn,      (double)heavens->image_time,
                              heavens->sun.depth};
    FINGERPRINT(&print, numbers);
    FINGERPRINT(&print, setup->grids);
    FINGERPRINT(&print, heavens->color);
    FINGERPRINT(&print, heavens->sun.axis);
    FINGERPRINT(&print, heavens->sunlight);
    fingerprint_add(&print, heavens->image_path, strlen(heavens->image_path));
    return print;
}

typedef struct {
    sensor *exposed;
    path_setup setup;
    const stp_progress *progress;
    uint32_t wanted, before, samples; // in the end, before this pass, and after it
    gint64 start, deadline;           // the second is 0 for none
    bool fills;                       // even when it is stopped, every tile gets a sample
    atomic_bool stopped, cancelled;
} exposure;

static void expose_tile(void *argument, size_t tile, int worker) {
    exposure *job = argument;
    if (worker == 0 && !job->stopped) {
        const double done = (job->before + (double)(job->samples - job->before) * (double)tile /
                                               (double)sensor_tiles(job->exposed)) /
                            job->wanted,
                     spent = job->deadline ? (double)(g_get_monotonic_time() - job->start) /
                                                 (double)(job->deadline - job->start)
                                           : 0;
        job->cancelled = !progress_report(job->progress, fmin(fmax(done, spent), 1), NULL);
        job->stopped = job->cancelled || spent >= 1;
    }
    const unsigned before = simd_drop_tiny();
    sensor_expose(job->exposed, tile, job->stopped ? job->fills : job->samples, &job->setup);
    simd_restore_tiny(before);
}

static void run_pass(tracer *self, exposure *job, uint32_t more, pool *workers) {
    const gint64 start = g_get_monotonic_time();
    job->before = sensor_samples(job->exposed);
    job->samples = MIN(job->before + more, job->wanted);
    if (job->before >= job->samples)
        return;
    pool_run(workers, sensor_tiles(job->exposed), expose_tile, job);
    const double seconds =
        (double)(g_get_monotonic_time() - start) / 1e6 /
        ((double)(job->samples - job->before) * job->exposed->width * job->exposed->height);
    if (!job->stopped)
        self->path_seconds = self->path_seconds > 0 ? (self->path_seconds + seconds) / 2 : seconds;
}

static double pass_seconds(const tracer *self, const stp_picture *picture) {
    return (self->path_seconds > 0 ? self->path_seconds : USUAL_PATH_SECONDS) * picture->width *
           picture->height;
}

// A tile's rays meet the same few objects, so several samples at a time are quicker. The passes grow, so that
// a picture that is stopped has about as many everywhere.
static void expose_fully(tracer *self, exposure *job, double seconds, pool *workers) {
    job->fills = true;
    job->deadline = seconds > 0 ? job->start + (gint64)fmin(seconds * 1e6, 1e15) + 1 : 0;
    for (uint32_t done; !job->stopped && (done = sensor_samples(job->exposed)) < job->wanted;)
        run_pass(self, job, CLAMP(done / 2, seconds > 0 ? 1 : FIRST_PASS_SAMPLES, MOST_PASS_SAMPLES),
                 workers);
}

static development development_for(const tracer *self, const stp_style *style, const path_setup *setup) {
    const bool light = setup->shade == SHADE_LIGHT,
               highlights = sky_has_sun(&self->heavens) || self->heavens.image.values ||
                            setup->objects->lamps->len > 0 || style->tracing.exposure > 0;
    return (development){setup->shade,
                         denoises(style),
                         light && (strcmp(style->tracing.tone, "auto") == 0
                                       ? highlights
                                       : strcmp(style->tracing.tone, "soft") == 0),
                         setup->shows_sky,
                         self->heavens.gradient,
                         light ? exp2f((float)style->tracing.exposure) : 1,
                         style->background,
                         {style->range[0], style->range[1]}};
}

static cairo_surface_t *surface_of(const stp_picture *picture) {
    return cairo_image_surface_create_for_data((unsigned char *)picture->pixels, CAIRO_FORMAT_ARGB32,
                                               picture->width, picture->height, picture->width * 4);
}

static void enlarge(const stp_picture *small, stp_picture *picture) {
    cairo_surface_t *from = surface_of(small), *to = surface_of(picture);
    cairo_t *cairo = cairo_create(to);
    cairo_scale(cairo, (double)picture->width / small->width, (double)picture->height / small->height);
    cairo_set_source_surface(cairo, from, 0, 0);
    cairo_pattern_set_extend(cairo_get_source(cairo), CAIRO_EXTEND_PAD);
    cairo_pattern_set_filter(cairo_get_source(cairo), CAIRO_FILTER_BILINEAR);
    cairo_set_operator(cairo, CAIRO_OPERATOR_SOURCE);
    cairo_paint(cairo);
    cairo_destroy(cairo);
    cairo_surface_destroy(from);
    cairo_surface_destroy(to);
}

static bool develop(tracer *self, const exposure *job, pool *workers, stp_picture *picture,
                    stp_error *error) {
    sensor *exposed = job->exposed;
    if (self->how.smoothed && !SIMD_CHOOSE(denoise_kernel_table)->denoise(exposed, job->setup.pixel, workers))
        return FAIL_MEMORY(error, "denoising");
    const bool coarse = exposed->width != picture->width || exposed->height != picture->height;
    if (coarse && (self->small.width != exposed->width || self->small.height != exposed->height)) {
        stp_picture_free(&self->small);
        if (!stp_picture_create(&self->small, exposed->width, exposed->height, error))
            return false;
    }
    develop_picture(exposed, &self->how, workers, coarse ? &self->small : picture);
    if (coarse)
        enlarge(&self->small, picture);
    self->shown = exposed;
    return true;
}

// How many pixels, each way, have to share a ray for a frame to take no longer than it may.
static int coarseness_for(const tracer *self, const stp_frame *frame, const stp_picture *picture) {
    const double allowed = frame->detail == STP_DETAIL_PREVIEW
                               ? fmax(frame->preview_ms / 1e3, PREVIEW_SECONDS)
                               : FIRST_LOOK_SECONDS;
    return (int)fmin(ceil(sqrt(pass_seconds(self, picture) / allowed)), MOST_COARSENESS);
}

bool tracer_keeps_up(const tracer *self, const stp_frame *frame, const stp_picture *picture) {
    return coarseness_for(self, frame, picture) <= MOST_PREVIEW_COARSENESS ||
           shade_of(&frame->style) != SHADE_LIGHT || has_own_grids(&frame->style);
}

uint32_t tracer_backdrop(const tracer *self, const stp_frame *frame) {
    if (!self->how.shows_sky)
        return frame->style.background;
    const vec levels = display_levels(
        sky_light(&self->heavens, to_vec(stp_camera_grids(&frame->camera, 1, 1).forward), false) *
        self->how.gain);
    return 0xFF000000 | (uint32_t)levels[0] << 16 | (uint32_t)levels[1] << 8 | (uint32_t)levels[2];
}

// What has changed shows at once, on the coarse sensor. NULL when memory runs out.
static sensor *ready_sensor(tracer *self, const stp_frame *frame, const exposure *job, uint64_t stamp,
                            const stp_picture *picture) {
    const bool guided = denoises(&frame->style),
               fresh = stamp != self->stamp || sensor_samples(&self->full) > job->wanted;
    self->stamp = 0;
    if (fresh && !sensor_reset(&self->full, picture->width, picture->height, guided))
        return NULL;
    self->stamp = stamp;
    const int coarseness = coarseness_for(self, frame, picture);
    if (frame->detail == STP_DETAIL_COMPLETE || coarseness == 1 ||
        !(fresh || (frame->detail == STP_DETAIL_PREVIEW && sensor_samples(&self->full) == 0)))
        return &self->full;
    return sensor_reset(&self->coarse, (picture->width + coarseness - 1) / coarseness,
                        (picture->height + coarseness - 1) / coarseness, guided)
               ? &self->coarse
               : NULL;
}

static bool check_frame(const tracer *self, const stp_style *style, const stp_picture *picture,
                        stp_error *error) {
    for (int i = 0; i < 4 && has_own_grids(style); i++)
        if (!(style->grids[i] >= 0 && style->grids[i] <= 1e15))
            return FAIL(error, STP_ERROR_ARGUMENT, "the sides of the grids are from 0 to 1e15");
    const uint64_t bytes = tracer_bytes(style, picture->width, picture->height);
    if ((self->full.width != picture->width || self->full.height != picture->height) &&
        bytes > available_memory())
        return FAIL(error, STP_ERROR_MEMORY,
                    "tracing %d by %d pixels takes %.1f GB, which is more than is free%s", picture->width,
                    picture->height, (double)bytes / 1e9,
                    denoises(style) ? "; without denoising it takes a quarter" : "");
    return true;
}

bool tracer_draw(tracer *self, stp_scene *scene, const stp_frame *frame, const tracer_input *input,
                 stp_picture *picture, stp_frame_result *result, stp_error *error) {
    pool *workers = scene->context->workers;
    if (!check_frame(self, &frame->style, picture, error) || !sky_settle(&self->heavens, scene, frame, error))
        return false;
    exposure job = {NULL, set_up(self, frame, input, picture), frame->progress, samples_wanted(frame),
                    .start = g_get_monotonic_time()};
    if (!(job.exposed =
              ready_sensor(self, frame, &job, stamp_of(&job.setup, &frame->style, input->stamp), picture)))
        return FAIL_MEMORY(error, "tracing");
    fit_to_sensor(&job.setup, job.exposed);
    const bool whole = frame->detail == STP_DETAIL_COMPLETE;
    const uint32_t done = sensor_samples(job.exposed);
    if (whole)
        expose_fully(self, &job, frame->trace_seconds, workers);
    else if (frame->detail == STP_DETAIL_LOADED || done == 0)
        run_pass(
            self, &job,
            (uint32_t)CLAMP(fmin(done, REFINING_SECONDS / pass_seconds(self, picture)), 1, MOST_PASS_SAMPLES),
            workers);
    if (job.cancelled && !whole)
        return FAIL(error, STP_ERROR_CANCELLED, "cancelled");
    result->samples = (int)sensor_samples(&self->full);
    result->samples_wanted = (int)job.wanted;
    result->sun_has_set = self->heavens.sun_has_set;
    result->complete = result->samples >= result->samples_wanted || (whole && !job.cancelled);
    self->how = development_for(self, &frame->style, &job.setup);
    return develop(self, &job, workers, picture, error);
}

void tracer_free(tracer *self) {
    sky_free(&self->heavens);
    sensor_free(&self->full);
    sensor_free(&self->coarse);
    stp_picture_free(&self->small);
    *self = (tracer){0};
}
