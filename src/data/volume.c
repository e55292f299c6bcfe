#include "data/volume.h"

#include "base/text.h"

#include <inttypes.h>
#include <string.h>

stp_volume *volume_create(const char *name) {
    stp_volume *volume = g_atomic_rc_box_new0(stp_volume);
    text_copy(volume->name, sizeof volume->name, name, SIZE_MAX);
    volume->sources = g_ptr_array_new_with_free_func(g_free);
    volume->slope = 1;
    volume->padding = volume->window[0] = volume->window[1] = NAN;
    volume->to_world = affine_identity();
    return volume;
}

stp_volume *volume_keep(stp_volume *volume) {
    return g_atomic_rc_box_acquire(volume);
}

static void clear_volume(void *argument) {
    stp_volume *volume = argument;
    grid_free(&volume->grid);
    g_ptr_array_unref(volume->sources);
    g_clear_pointer(&volume->series, g_array_unref);
    g_free(volume->slice_places);
    g_free(volume->frame_highest);
}

void stp_volume_close(stp_volume *volume) {
    if (volume)
        g_atomic_rc_box_release_full(volume, clear_volume);
}

bool volume_reserve(stp_volume *volume, const stp_context *context, value_type type, int channels,
                    const uint64_t dims[3], uint64_t frames, stp_error *error) {
    g_autofree char *size =
        g_strdup_printf("%" PRIu64 " by %" PRIu64 " by %" PRIu64, dims[0], dims[1], dims[2]);
    if (dims[0] == 0 || dims[1] == 0 || dims[2] == 0 || frames == 0)
        return FAIL(error, STP_ERROR_FORMAT, "%s: it has no voxels: its size is %s", volume->name, size);
    if (!grid_lay_out(&volume->grid, type, channels, dims, frames))
        return FAIL(error, STP_ERROR_FORMAT,
                    "%s: %s voxels are past the limits of %d a side and %d MiB a slice", volume->name, size,
                    MOST_GRID_SIDE, MOST_SLICE_BYTES >> 20);
    g_autofree char *needed = g_format_size_full(volume->grid.bytes, G_FORMAT_SIZE_IEC_UNITS);
    if (volume->grid.bytes > context->memory_bytes)
        return FAIL(error, STP_ERROR_MEMORY,
                    "%s: a volume is held whole, and this one needs %s; raise --memory", volume->name,
                    needed);
    return grid_allocate(&volume->grid) || FAIL_MEMORY(error, volume->name);
}

bool volume_finish(stp_volume *volume, const stp_context *context, stp_error *error) {
    double cofactors[3][3], size = fabs(affine_cofactors(&volume->to_world, cofactors)), square = 1;
    bool sound = true;
    for (int axis = 0; axis < 3; axis++) {
        double spacing = volume_spacing(volume, axis);
        square *= spacing;
        sound &= spacing > 1e-12 && spacing < 1e12 && fabs(volume->to_world.rows[axis][3]) < 1e15;
    }
    if (!sound || !(size > 1e-6 * square))
        return FAIL(error, STP_ERROR_FORMAT, "%s: its spacing or orientation is zero, flat or not a number",
                    volume->name);
    grid_fill_border(&volume->grid, context->workers);
    volume_measure(volume, context->workers);
    return true;
}

void volume_warn(stp_volume *volume, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments),
                    *all = g_strconcat(volume->warning, volume->warning[0] ? "; " : "", cause, NULL);
    va_end(arguments);
    text_copy(volume->warning, sizeof volume->warning, all, SIZE_MAX);
}

// The slice at or before a place along the third index.
static int slice_before(const stp_volume *volume, double place) {
    int low = 0;
    for (int high = volume->grid.dims[2] - 2; low < high;) {
        int middle = (low + high + 1) / 2;
        if (volume->slice_places[middle] <= place)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

typedef struct {
    const stp_volume *from;
    const voxel_grid *to;
    double step;
} resampling;

static void resample_slice(void *argument, size_t index, int worker) {
    (void)worker;
    const resampling *job = argument;
    const voxel_grid *grid = &job->from->grid;
    const int frame = (int)(index / (size_t)job->to->dims[2]), z = (int)(index % (size_t)job->to->dims[2]),
              before = slice_before(job->from, z * job->step);
    const double *places = job->from->slice_places + before,
                 share = CLAMP((z * job->step - places[0]) / (places[1] - places[0]), 0, 1);
    const size_t count = (size_t)grid->dims[0] * (size_t)grid->channels;
    g_autofree double *first = g_new(double, 2 * count);
    for (int y = 0; y < grid->dims[1]; y++) {
        load_values(grid->type, grid_row(grid, frame, before, y), count, first);
        load_values(grid->type, grid_row(grid, frame, before + 1, y), count, first + count);
        uint8_t *out = grid_row(job->to, frame, z, y);
        for (size_t i = 0; i < count; i++, out += value_size(grid->type))
            store_as(grid->type, first[i] + (first[count + i] - first[i]) * share, out);
    }
}

stp_volume *volume_even(const stp_volume *volume, const stp_context *context, stp_error *error) {
    enum { MOST_GROWTH = 8 };
    const voxel_grid *grid = &volume->grid;
    if (!volume->slice_places)
        return volume_keep((stp_volume *)volume);
    double narrowest = 1, last = grid->dims[2] - 1;
    for (int z = 0; z < last; z++)
        narrowest = fmin(narrowest, volume->slice_places[z + 1] - volume->slice_places[z]);
    double affordable = fmax((double)context->memory_bytes / 2 / (double)grid->bytes, 1),
           steps = round(last * fmin(1 / narrowest, fmin(MOST_GROWTH, affordable)));
    stp_volume *even = volume_create(volume->name);
    GPtrArray *sources = even->sources;
    *even = *volume;
    even->sources = sources;
    even->series = NULL;
    even->slice_places = NULL;
    even->frame_highest = g_memdup2(volume->frame_highest, (size_t)volume->grid.frames * sizeof(double));
    even->grid = (voxel_grid){0};
    for (int row = 0; row < 3; row++)
        even->to_world.rows[row][2] *= last / steps;
    if (!volume_reserve(even, context, grid->type, grid->channels,
                        (uint64_t[3]){(uint64_t)grid->dims[0], (uint64_t)grid->dims[1], (uint64_t)steps + 1},
                        (uint64_t)grid->frames, error)) {
        stp_volume_close(even);
        return NULL;
    }
    pool_run(context->workers, (size_t)grid->frames * (size_t)even->grid.dims[2], resample_slice,
             &(resampling){volume, &even->grid, last / steps});
    grid_fill_border(&even->grid, context->workers);
    return even;
}

bool volume_value_at(const stp_volume *volume, int frame, const double world[3], int voxel[3],
                     double values[3]) {
    const voxel_grid *grid = &volume->grid;
    affine to_index = affine_invert(&volume->to_world);
    double index[3];
    affine_apply(&to_index, world, index);
    for (int axis = 0; axis < 3; axis++) {
        if (!(index[axis] > -0.51 && index[axis] < grid->dims[axis] - 0.49))
            return false;
        voxel[axis] = (int)CLAMP(lround(index[axis]), 0, grid->dims[axis] - 1);
    }
    if (volume->slice_places) {
        const double *places = volume->slice_places + (voxel[2] = slice_before(volume, index[2]));
        voxel[2] += index[2] > (places[0] + places[1]) / 2;
    }
    load_values(grid->type,
                grid_row(grid, volume_frame(volume, frame), voxel[2], voxel[1]) +
                    (size_t)voxel[0] * grid->voxel_bytes,
                (size_t)grid->channels, values);
    for (int channel = 0; channel < grid->channels; channel++)
        values[channel] = values[channel] * volume->slope + volume->intercept;
    return true;
}

stp_volume_info stp_volume_describe(const stp_volume *volume) {
    const voxel_grid *grid = &volume->grid;
    stp_volume_info info = {.name = volume->name,
                            .format = volume->format,
                            .type = grid->channels > 1 ? "rgb" : value_type_name(grid->type),
                            .unit = volume->unit,
                            .histogram = volume->histogram,
                            .histogram_range = {volume->histogram_range[0], volume->histogram_range[1]},
                            .frames = (uint64_t)grid->frames,
                            .anatomical = volume->anatomical,
                            .uneven = volume->slice_places != NULL,
                            .value_min = volume->first_min,
                            .value_max = volume->first_max,
                            .value_mean = volume->first_mean,
                            .series =
                                volume->series ? (const stp_series *)(void *)volume->series->data : NULL,
                            .series_count = volume->series ? volume->series->len : 0,
                            .chosen_series = volume->chosen_series,
                            .warning = volume->warning};
    box bounds = volume_bounds(volume, 0);
    for (int axis = 0; axis < 3; axis++) {
        info.dims[axis] = (uint64_t)grid->dims[axis];
        info.spacing[axis] = volume_spacing(volume, axis);
        info.min[axis] = bounds.min[axis];
        info.max[axis] = bounds.max[axis];
    }
    return info;
}
