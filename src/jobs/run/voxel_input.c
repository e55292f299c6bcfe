#include "jobs/run/voxel_input.h"

#include "data/volume.h"
#include "scene/volume_look.h"

bool voxel_input_open(step *self) {
    stp_error error;
    if (!(self->volume = volume_even(self->given->volume, self->shop->context, &error)))
        return workshop_fail(self->shop, &error);
    for (int axis = 0; axis < 3; axis++)
        self->voxels.dims[axis] = (size_t)self->volume->grid.dims[axis];
    memcpy(self->voxels.placement, self->volume->to_world.rows, sizeof self->voxels.placement);
    self->voxels.usual_threshold = volume_usual_threshold(self->given->volume);
    self->run.volume = &self->voxels;
    return true;
}

void voxel_input_read(const stp_run *run, size_t slice, double *values) {
    const stp_volume *volume = ((const step *)run)->volume;
    if (!volume || slice >= run->volume->dims[2]) {
        stp_fail(run, "there is no slice %zu", slice);
        return;
    }
    const voxel_grid *grid = &volume->grid;
    const size_t width = run->volume->dims[0], channels = (size_t)grid->channels;
    g_autofree double *row = g_new(double, width *channels);
    for (int y = 0; y < grid->dims[1]; y++) {
        load_values(grid->type, grid_row(grid, 0, (int)slice, y), width * channels, row);
        for (const double *voxel = row; voxel < row + width * channels; voxel += channels) {
            const double stored = channels == 1 ? *voxel : fmax(fmax(voxel[0], voxel[1]), voxel[2]);
            *values++ = stored == volume->padding ? NAN : stored * volume->slope + volume->intercept;
        }
    }
}
