#include "formats/volume/nifti_header.h"
#include "formats/volume/writing.h"

#include <string.h>

enum { SCANNER_SPACE = 1, ALIGNED_SPACE = 2 };

// Many programs read only the qform. It cannot hold a shear, so then it is left out.
static void set_quaternion(nifti_header *header, const stp_volume *volume) {
    double cofactors[3][3], axes[3][3];
    header->pixdim[0] = affine_cofactors(&volume->to_world, cofactors) < 0 ? -1 : 1;
    for (int axis = 0; axis < 3; axis++) {
        header->qoffset[axis] = volume->to_world.rows[axis][3];
        for (int row = 0; row < 3; row++)
            axes[axis][row] = volume->to_world.rows[row][axis] / header->pixdim[axis + 1] *
                              (axis == 2 ? header->pixdim[0] : 1);
    }
    for (int axis = 0; axis < 3; axis++)
        if (fabs(vector_dot(axes[axis], axes[(axis + 1) % 3])) > 1e-4)
            return;
    // Four times the products of the quaternion's parts. The row with the largest square is the most exact.
    const double *x = axes[0], *y = axes[1], *z = axes[2],
                 products[4][4] = {{1 + x[0] + y[1] + z[2], y[2] - z[1], z[0] - x[2], x[1] - y[0]},
                                   {y[2] - z[1], 1 + x[0] - y[1] - z[2], x[1] + y[0], z[0] + x[2]},
                                   {z[0] - x[2], x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1]},
                                   {x[1] - y[0], z[0] + x[2], y[2] + z[1], 1 - x[0] - y[1] + z[2]}};
    int best = 0;
    for (int i = 1; i < 4; i++)
        best = products[i][i] > products[best][best] ? i : best;
    const double *row = products[best], length = copysign(hypot(row[0], vector_length(row + 1)), row[0]);
    vector_add_scaled(header->quatern, (double[3]){0}, row + 1, 1 / length);
    header->qform_code = header->sform_code;
}

GString *nifti_make_header(const stp_volume *volume) {
    const voxel_grid *grid = &volume->grid;
    const int *dims = grid->dims, longest = MAX(MAX(dims[0], dims[1]), MAX(dims[2], grid->frames));
    const bool timed = volume->frame_seconds > 0, windowed = !isnan(volume->window[0]);
    const size_t size = (longest > INT16_MAX ? NIFTI_2_BYTES : NIFTI_1_BYTES) + NIFTI_EXTENDER_BYTES;
    nifti_header header = {
        .version = longest > INT16_MAX ? 2 : 1,
        .dim = {grid->frames > 1 ? 4 : 3, dims[0], dims[1], dims[2], grid->frames, 1, 1, 1},
        .pixdim = {1, volume_spacing(volume, 0), volume_spacing(volume, 1), volume_spacing(volume, 2),
                   timed ? volume->frame_seconds : 1, 1, 1, 1},
        .datatype = grid->channels == 3   ? NIFTI_RGB
                    : grid->channels == 4 ? NIFTI_RGBA
                                          : nifti_datatype(grid->type),
        .bitpix = 8 * (double)grid->voxel_bytes,
        .vox_offset = (double)size,
        .scl_slope = volume->slope,
        .scl_inter = volume->intercept,
        .cal_min = windowed ? fmin(volume->window[0], volume->window[1]) : 0,
        .cal_max = windowed ? fmax(volume->window[0], volume->window[1]) : 0,
        .intent_code = volume->labels ? NIFTI_INTENT_LABEL : 0,
        .xyzt_units = (volume->has_millimetres ? NIFTI_MILLIMETRES : 0) | (timed ? NIFTI_SECONDS : 0),
        .sform_code = volume->anatomical ? SCANNER_SPACE : ALIGNED_SPACE,
        .hounsfield = strcmp(volume->unit, "HU") == 0,
        .unoriented = !volume->anatomical,
    };
    memcpy(header.srow, volume->to_world.rows, sizeof header.srow);
    set_quaternion(&header, volume);
    uint8_t bytes[NIFTI_2_BYTES + NIFTI_EXTENDER_BYTES] = {0};
    nifti_encode_header(&header, bytes);
    return g_string_new_len((const char *)bytes, (gssize)size);
}
