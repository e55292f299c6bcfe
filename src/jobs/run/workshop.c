#include "jobs/run/workshop.h"

#include "scene/placement.h"

enum { SPILLED_BYTES_PER_POINT = 32 };
static const double MOST_SCALE_ERROR = 0.01;
static const uint64_t MOST_MADE_BYTES_PER_THREAD = 96 << 20;

static bool pass_progress(void *user, double fraction) {
    workshop *shop = user;
    stp_error error;
    pthread_mutex_lock(&shop->lock);
    const bool goes_on = progress_report(shop->options.progress, fraction, &error);
    pthread_mutex_unlock(&shop->lock);
    return (goes_on || workshop_fail(shop, &error)) && !shop->failed;
}

// Degrees become metres by one scale, which holds only near its latitude.
static void check_latitudes(workshop *shop, stp_source *const *sources, size_t count) {
    const double own = shop->first->first_point[1];
    for (size_t i = 0; i < count; i++) {
        const double other = sources[i]->first_point[1];
        if (sources[i]->points > 0 && fabs(other) <= 90 &&
            fabs(cos(other * G_PI / 180) / cos(own * G_PI / 180) - 1) > MOST_SCALE_ERROR)
            workshop_fail_with(shop, STP_ERROR_FORMAT,
                               "%s: it is in degrees, and too far north or south of %s to share a scale; "
                               "run them apart, or convert them to a projected system",
                               sources[i]->name, shop->first->name);
    }
}

static void choose_space(workshop *shop, stp_source *const *sources, size_t count) {
    scene_frame frame = {0};
    frame_reset(&frame);
    frame_adopt(&frame, shop->first);
    const double unit =
        frame.system.horizontal.metres > 0 && !frame.system.degrees ? frame.system.horizontal.metres : 1;
    double finest = 1e-4;
    for (int axis = 0; axis < 3; axis++) {
        shop->origin[axis] = frame.origin[axis];
        shop->factor[axis] = frame.factor[axis] * unit;
        finest = fmin(finest, fabs(shop->first->layout.fields[axis].scale) * shop->factor[axis]);
    }
    shop->rounder = ldexp(1.5, ilogb(fmax(finest, 1e-30)) - 6 + 52);
    if (frame.system.degrees)
        check_latitudes(shop, sources, count);
    frame_free(&frame);
}

// A file that names no system is taken to be in that of the others.
static int fitness_to_lead(stp_source *source) {
    return source->points == 0 ? 0 : stp_source_crs(source).name[0] ? 2 : 1;
}

// The memory is shared out as a quarter each for held columns, spilled rows and what is made from them.
void workshop_init(workshop *shop, stp_context *context, stp_source *const *sources, size_t count,
                   const stp_pipeline_options *options) {
    *shop = (workshop){context, *options, .progress = {pass_progress, shop},
                       .lock = PTHREAD_MUTEX_INITIALIZER, .factor = {1, 1, 1}};
    uint64_t points = 0;
    for (size_t i = count; i-- > 0;) {
        shop->first = !shop->first || fitness_to_lead(sources[i]) >= fitness_to_lead(shop->first)
                          ? sources[i]
                          : shop->first;
        points = options->tile_by_tile ? MAX(points, 9 * sources[i]->points) : points + sources[i]->points;
    }
    if (shop->first)
        choose_space(shop, sources, count);
    spill_store_init(&shop->spills, context, context->memory_bytes / 4, points * SPILLED_BYTES_PER_POINT);
    memo_init(&shop->made, MIN(context->memory_bytes / 4,
                               MOST_MADE_BYTES_PER_THREAD * (uint64_t)pool_size(context->workers)));
}

void workshop_free(workshop *shop) {
    memo_free(&shop->made);
    spill_store_free(&shop->spills);
}

bool workshop_fail(workshop *shop, const stp_error *error) {
    pthread_mutex_lock(&shop->lock);
    if (!shop->failed)
        shop->failure = *error;
    shop->failed = true;
    pthread_mutex_unlock(&shop->lock);
    return false;
}

bool workshop_fail_with(workshop *shop, stp_error_code code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    stp_error error;
    error_set(&error, code, "%s", text);
    return workshop_fail(shop, &error);
}

static void tell(workshop *shop, void (*listener)(void *user, const char *text), const char *text) {
    pthread_mutex_lock(&shop->lock);
    if (listener)
        listener(shop->options.user, text);
    pthread_mutex_unlock(&shop->lock);
}

void workshop_stage(workshop *shop, const char *name) {
    tell(shop, shop->options.stage, name);
}

void workshop_note(workshop *shop, const char *text) {
    tell(shop, shop->options.note, text);
}

metric_axis workshop_axis(const workshop *shop, const schema *layout, int axis) {
    const field *stored = &layout->fields[axis];
    return (metric_axis){stored->scale * shop->factor[axis],
                         (stored->offset - shop->origin[axis]) * shop->factor[axis], shop->rounder};
}

affine workshop_to_metres(const workshop *shop) {
    affine map = {0};
    for (int axis = 0; axis < 3; axis++) {
        map.rows[axis][axis] = shop->factor[axis];
        map.rows[axis][3] = -shop->origin[axis] * shop->factor[axis];
    }
    return map;
}

box workshop_box(const workshop *shop, const box *coordinates) {
    box metres;
    for (int axis = 0; axis < 3; axis++) {
        metres.min[axis] = (coordinates->min[axis] - shop->origin[axis]) * shop->factor[axis];
        metres.max[axis] = (coordinates->max[axis] - shop->origin[axis]) * shop->factor[axis];
    }
    return metres;
}
