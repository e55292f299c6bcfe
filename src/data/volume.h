// A volume as a reader makes it: create it, reserve its voxels, write their rows, and finish it.
#pragma once

#include "base/context.h"
#include "base/error.h"
#include "base/vector.h"
#include "data/voxel_grid.h"
#include "stippel/volume.h"

enum { HISTOGRAM_BINS = STP_HISTOGRAM_BINS };

struct stp_volume {
    char name[1024], format[64], unit[16], warning[512];
    GPtrArray *sources; // the paths of the local files that it was read from
    GArray *series;     // of stp_series, where there are several; or NULL
    int chosen_series;

    voxel_grid grid;
    double slope, intercept; // from stored values to real ones; the slope is not 0
    double padding;          // a stored value that stands for "outside the scan", or NAN
    double window[2]; // the real values that the file suggests for black and white (which may fall), or NAN
    double frame_seconds; // from one frame to the next, or 0
    bool labels;          // the file says that its values number regions

    // From voxel indices to RAS millimetres. Any map that can be inverted.
    affine to_world;
    bool anatomical, has_millimetres;
    // Where slices are uneven: the third index at which each really lies. They rise, from 0 to the number of
    // slices less one. Otherwise NULL.
    double *slice_places;

    // Worked out by volume_finish, in real values.
    double value_min, value_max, value_mean;
    double first_min, first_max, first_mean; // of the first frame
    double *frame_highest;
    double histogram_range[2];          // of all frames, but without padding and strays, and never empty
    uint64_t histogram[HISTOGRAM_BINS]; // of a sample of the voxels; for colours, of their brightest channel
    bool looks_like_labels;             // few whole numbers, in patches
};

// With a slope of 1, and indices as millimetres.
stp_volume *volume_create(const char *name);
stp_volume *volume_keep(stp_volume *volume);

// Refuses a volume that is empty, past the grid's limits or larger than the context's memory.
bool volume_reserve(stp_volume *volume, const stp_context *context, value_type type, int channels,
                    const uint64_t dims[3], uint64_t frames, stp_error *error);

// Refuses a geometry that is flat or not finite.
bool volume_finish(stp_volume *volume, const stp_context *context, stp_error *error);

void volume_warn(stp_volume *volume, const char *format, ...) G_GNUC_PRINTF(2, 3);

// The volume itself if its slices are even, and else one that is resampled between them. Either way the
// caller closes it. NULL on failure.
stp_volume *volume_even(const stp_volume *volume, const stp_context *context, stp_error *error);

// The real value of each channel of the voxel nearest to a position. False outside the volume.
bool volume_value_at(const stp_volume *volume, int frame, const double world[3], int voxel[3],
                     double values[3]);

// The frame that shows at a time point.
static inline int volume_frame(const stp_volume *volume, double time) {
    return (int)CLAMP(time, 0, volume->grid.frames - 1);
}

// The distance between neighbouring voxels along one of the grid's axes.
static inline double volume_spacing(const stp_volume *volume, int axis) {
    const affine *map = &volume->to_world;
    return vector_length((double[3]){map->rows[0][axis], map->rows[1][axis], map->rows[2][axis]});
}

static inline double volume_finest_spacing(const stp_volume *volume) {
    return fmin(fmin(volume_spacing(volume, 0), volume_spacing(volume, 1)), volume_spacing(volume, 2));
}

// The voxels' centres, or with a margin of 0.5 their outer faces.
static inline box volume_bounds(const stp_volume *volume, double margin) {
    const int *dims = volume->grid.dims;
    return affine_apply_box(&volume->to_world,
                            &(box){{-margin, -margin, -margin},
                                   {dims[0] - 1 + margin, dims[1] - 1 + margin, dims[2] - 1 + margin}});
}

// Of its outer faces. Each of the three lowest bits of `corner` chooses the far end of an axis.
static inline void volume_corner(const stp_volume *volume, int corner, double out[3]) {
    for (int axis = 0; axis < 3; axis++)
        out[axis] = (corner >> axis & 1) * volume->grid.dims[axis] - 0.5;
    affine_apply(&volume->to_world, out, out);
}

// The first steps of volume_finish.
void volume_measure(stp_volume *volume, pool *workers);
