// A volume's range and mean, from every voxel, and its histogram, from a sample.
#include "data/volume.h"

#include <string.h>

enum { SAMPLE_VOXELS = 2000000, MOST_LABELS = 255, MOST_NARROWINGS = 6, MOST_HOT_VOXELS = 32 };

typedef struct {
    double least, most, sum, count;
} value_totals;

// Small integers are summed as integers, which the compiler can do many at a time.
#define TOTAL_INTEGERS(kind, row, length, totals)                                                            \
    do {                                                                                                     \
        const kind *values = (const kind *)(row);                                                            \
        kind least = values[0], most = values[0];                                                            \
        int64_t sum = 0;                                                                                     \
        for (size_t start = 0; start < (length); start += INT16_MAX) {                                       \
            int32_t part = 0;                                                                                \
            for (size_t i = start, end = MIN(start + INT16_MAX, length); i < end; i++) {                     \
                least = values[i] < least ? values[i] : least;                                               \
                most = values[i] > most ? values[i] : most;                                                  \
                part += values[i];                                                                           \
            }                                                                                                \
            sum += part;                                                                                     \
        }                                                                                                    \
        (totals) = (value_totals){least, most, (double)sum, (double)(length)};                               \
    } while (0)

static value_totals total_row(value_type type, const void *row, size_t length, double *scratch) {
    value_totals totals = {INFINITY, -INFINITY, 0, 0};
    if (type == TYPE_U8)
        TOTAL_INTEGERS(uint8_t, row, length, totals);
    else if (type == TYPE_I16)
        TOTAL_INTEGERS(int16_t, row, length, totals);
    else if (type == TYPE_U16)
        TOTAL_INTEGERS(uint16_t, row, length, totals);
    if (totals.count > 0)
        return totals;
    load_values(type, row, length, scratch);
    for (size_t i = 0; i < length; i++)
        if (isfinite(scratch[i]))
            totals = (value_totals){MIN(totals.least, scratch[i]), MAX(totals.most, scratch[i]),
                                    totals.sum + scratch[i], totals.count + 1};
    return totals;
}

static void add_totals(value_totals *to, const value_totals *more) {
    *to = (value_totals){MIN(to->least, more->least), MAX(to->most, more->most), to->sum + more->sum,
                         to->count + more->count};
}

typedef struct {
    const voxel_grid *grid;
    value_totals *slices;
} totalling;

static void total_slice(void *argument, size_t index, int worker) {
    (void)worker;
    const totalling *job = argument;
    const voxel_grid *grid = job->grid;
    size_t length = (size_t)grid->dims[0] * (size_t)grid->channels;
    g_autofree double *scratch = g_new(double, length);
    value_totals totals = {INFINITY, -INFINITY, 0, 0};
    for (int y = 0; y < grid->dims[1]; y++) {
        value_totals row = total_row(
            grid->type,
            grid_row(grid, (int)(index / (size_t)grid->dims[2]), (int)(index % (size_t)grid->dims[2]), y),
            length, scratch);
        add_totals(&totals, &row);
    }
    job->slices[index] = totals;
}

static void summarize(const stp_volume *volume, const value_totals *slices, size_t count, double *least,
                      double *most, double *mean) {
    value_totals all = slices[0];
    for (size_t i = 1; i < count; i++)
        add_totals(&all, &slices[i]);
    double ends[2] = {all.least * volume->slope + volume->intercept,
                      all.most * volume->slope + volume->intercept};
    *least = all.count > 0 ? fmin(ends[0], ends[1]) : NAN;
    *most = all.count > 0 ? fmax(ends[0], ends[1]) : NAN;
    *mean = all.sum / all.count * volume->slope + volume->intercept;
}

static void find_totals(stp_volume *volume, pool *workers) {
    size_t depth = (size_t)volume->grid.dims[2], count = (size_t)volume->grid.frames * depth;
    g_autofree value_totals *slices = g_new(value_totals, count);
    pool_run(workers, count, total_slice, &(totalling){&volume->grid, slices});
    summarize(volume, slices, count, &volume->value_min, &volume->value_max, &volume->value_mean);
    summarize(volume, slices, depth, &volume->first_min, &volume->first_max, &volume->first_mean);
    volume->frame_highest = g_new(double, (size_t)volume->grid.frames);
    for (size_t frame = 0; frame < (size_t)volume->grid.frames; frame++)
        summarize(volume, slices + frame * depth, depth, &(double){0}, &volume->frame_highest[frame],
                  &(double){0});
}

// Whole rows, spread evenly over the slices and frames, as real values without the padding.
static GArray *take_sample(const stp_volume *volume) {
    const voxel_grid *grid = &volume->grid;
    const size_t rows = (size_t)grid->frames * (size_t)grid->dims[2] * (size_t)grid->dims[1],
                 width = (size_t)grid->dims[0], channels = (size_t)grid->channels,
                 taken = MIN(rows, SAMPLE_VOXELS / width + 1);
    GArray *sample = g_array_sized_new(FALSE, FALSE, sizeof(double), (guint)(taken * width));
    g_autofree double *values = g_new(double, width *channels);
    for (size_t i = 0; i < taken; i++) {
        size_t row = taken == rows ? i : (size_t)(fmod((double)i * 0.6180339887498949, 1) * (double)rows),
               slice = row / (size_t)grid->dims[1], kept = 0;
        load_values(grid->type,
                    grid_row(grid, (int)(slice / (size_t)grid->dims[2]), (int)(slice % (size_t)grid->dims[2]),
                             (int)(row % (size_t)grid->dims[1])),
                    width * channels, values);
        for (const double *voxel = values; voxel < values + width * channels; voxel += channels) {
            double value = channels == 1 ? *voxel : MAX(MAX(voxel[0], voxel[1]), voxel[2]);
            values[kept] = value * volume->slope + volume->intercept;
            kept += isfinite(value) && value != volume->padding;
        }
        g_array_append_vals(sample, values, (guint)kept);
    }
    return sample;
}

static bool looks_like_labels(const stp_volume *volume, const double *sample, size_t count) {
    size_t changes = 0, marked = 0;
    bool whole = volume->grid.channels == 1 && volume->slope == 1 && volume->intercept == 0 &&
                 volume->value_min == 0 && volume->value_max <= UINT16_MAX;
    for (size_t i = 1; whole && i < count; i++) {
        whole = sample[i] == (int)sample[i];
        marked += sample[i] != 0;
        changes += sample[i] != 0 && sample[i - 1] != 0 && sample[i] != sample[i - 1];
    }
    size_t distinct = 0;
    for (size_t bin = 0; bin < HISTOGRAM_BINS; bin++)
        distinct += volume->histogram[bin] > 0;
    return whole && distinct < MOST_LABELS && changes < marked / 5 + 1;
}

static void fill_histogram(stp_volume *volume, const double *sample, size_t count) {
    const double *range = volume->histogram_range, per_value = HISTOGRAM_BINS / (range[1] - range[0]);
    memset(volume->histogram, 0, sizeof volume->histogram);
    for (size_t i = 0; i < count; i++) {
        double bin = (sample[i] - range[0]) * per_value;
        volume->histogram[bin > 0 ? (size_t)MIN(bin, HISTOGRAM_BINS - 1) : 0] +=
            sample[i] >= range[0] && sample[i] <= range[1];
    }
}

// To the sample's values between those two. False, with no change, unless they differ.
static bool narrow_range(double range[2], const double *sample, size_t count, double low, double high) {
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        least = sample[i] >= low && sample[i] < least ? sample[i] : least;
        most = sample[i] <= high && sample[i] > most ? sample[i] : most;
    }
    if (least < most)
        memcpy(range, (double[2]){least, most}, 2 * sizeof *range);
    return least < most;
}

// Beyond a gap that takes most of the range, a few hot voxels or a value that stands for "no data" are left
// out.
static bool drop_strays(stp_volume *volume, const double *sample, size_t count) {
    const double no_data_below = -9999, no_data_above = 1e30;
    double *range = volume->histogram_range;
    size_t gap = 0, gap_end = 0, above = 0;
    for (size_t bin = 0, run = 0; bin < HISTOGRAM_BINS; bin++) {
        run = volume->histogram[bin] > 0 ? 0 : run + 1;
        gap_end = run > gap ? bin + 1 : gap_end;
        gap = MAX(gap, run);
    }
    if (gap < HISTOGRAM_BINS * 2 / 3)
        return false;
    for (size_t bin = gap_end; bin < HISTOGRAM_BINS; bin++)
        above += volume->histogram[bin];
    const double middle =
        range[0] + (range[1] - range[0]) * ((double)gap_end - (double)gap / 2) / HISTOGRAM_BINS;
    return ((above <= MIN(count / 1000 + 1, MOST_HOT_VOXELS) || range[1] >= no_data_above) &&
            narrow_range(range, sample, count, range[0], middle)) ||
           (range[0] <= no_data_below && gap_end - gap <= 1 &&
            narrow_range(range, sample, count, middle, range[1]));
}

void volume_measure(stp_volume *volume, pool *workers) {
    find_totals(volume, workers);
    g_autoptr(GArray) taken = take_sample(volume);
    const double *sample = (const double *)(void *)taken->data;
    double *range = volume->histogram_range;
    range[0] = isnan(volume->value_min) ? 0 : volume->value_min;
    range[1] = isnan(volume->value_max) ? 0 : volume->value_max;
    if (volume->padding * volume->slope + volume->intercept == range[0])
        narrow_range(range, sample, taken->len, range[0], range[1]);
    if (range[0] == range[1])
        range[0] -= fmax(fabs(range[0]), 1);
    for (int round = 0; round == 0 || (round < MOST_NARROWINGS && drop_strays(volume, sample, taken->len));
         round++)
        fill_histogram(volume, sample, taken->len);
    volume->looks_like_labels = looks_like_labels(volume, sample, taken->len);
}
