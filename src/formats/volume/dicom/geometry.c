// Where a stack's voxels lie. The third axis runs from its first slice to its last, so a tilt becomes a
// shear.
#include "formats/volume/dicom/dicom.h"

#include <string.h>

// Of a voxel. Positions are written with few digits.
static const double EVEN_ENOUGH = 0.02, STRAIGHT_ENOUGH = 0.5;

double plane_slice_step(const dicom_plane *plane) {
    return isnormal(plane->slice_spacing) ? fabs(plane->slice_spacing)
           : plane->thickness > 0         ? plane->thickness
                                          : 1;
}

bool plane_axes(const dicom_plane *plane, double axes[3][3]) {
    memcpy(axes, plane->orientation, sizeof plane->orientation);
    vector_cross(axes[2], axes[0], axes[1]);
    const double length = vector_length(axes[2]);
    const bool sound = length > 0.5 && length < 2;
    if (sound)
        vector_add_scaled(axes[2], (double[3]){0}, axes[2], 1 / length);
    else
        memcpy(axes, (double[3][3]){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, sizeof(double[3][3]));
    return sound;
}

static void place_slices(stp_volume *volume, const dicom_stack *stack, double step[3], double pixel) {
    const dicom_image *first = stack_image(stack, 0),
                      *last = stack_image(stack, (stack->depths - 1) * stack->frames);
    const double gaps = (double)stack->depths - 1, mean_gap = (last->depth - first->depth) / gaps;
    for (int axis = 0; axis < 3; axis++)
        step[axis] = (last->plane.position[axis] - first->plane.position[axis]) / gaps;
    g_autofree double *places = g_new0(double, stack->depths);
    double unevenness = 0, astray = 0, narrowest = INFINITY, widest = 0;
    for (size_t z = 1; z < stack->depths; z++) {
        const dicom_image *image = stack_image(stack, z * stack->frames);
        places[z] = image == last ? gaps : (image->depth - first->depth) / mean_gap;
        double offset[3];
        vector_subtract(offset, image->plane.position, first->plane.position);
        vector_add_scaled(offset, offset, step, -places[z]);
        astray = fmax(astray, vector_length(offset));
        unevenness = fmax(unevenness, fabs(places[z] - (double)z));
        narrowest = fmin(narrowest, places[z] - places[z - 1]);
        widest = fmax(widest, places[z] - places[z - 1]);
    }
    if (unevenness > EVEN_ENOUGH) {
        volume->slice_places = g_steal_pointer(&places);
        volume_warn(volume, "its slices are uneven, or some are missing: they are %.4g to %.4g mm apart",
                    narrowest * mean_gap, widest * mean_gap);
    }
    if (astray > STRAIGHT_ENOUGH * pixel)
        volume_warn(volume, "its slices do not lie on one line, and were moved by up to %.3g mm", astray);
}

void dicom_take_geometry(stp_volume *volume, const dicom_stack *stack) {
    const dicom_plane *plane = &stack_image(stack, 0)->plane;
    const double *spacing = plane->pixel_spacing; // between rows, and then between columns
    const bool spaced = spacing[0] > 0 && spacing[1] > 0;
    const double lengths[3] = {spaced ? spacing[1] : 1, spaced ? spacing[0] : 1, plane_slice_step(plane)};
    double steps[3][3];
    const bool oriented = plane_axes(plane, steps);
    for (int axis = 0; axis < 3; axis++)
        vector_add_scaled(steps[axis], (double[3]){0}, steps[axis], lengths[axis]);
    if (stack->placed && stack->depths > 1)
        place_slices(volume, stack, steps[2], fmin(lengths[0], lengths[1]));
    else if (stack->depths > 1)
        volume_warn(volume, "its slices have no positions, and were stacked in the order of their numbers");
    for (int row = 0; row < 3; row++) {
        for (int axis = 0; axis < 3; axis++)
            volume->to_world.rows[row][axis] = steps[axis][row];
        volume->to_world.rows[row][3] = stack->placed ? plane->position[row] : 0;
    }
    lps_to_ras(&volume->to_world);
    volume->anatomical = oriented && (stack->placed || stack->depths == 1);
    volume->has_millimetres = spaced;
}
