#include "scene/placement.h"

scene_frame frame_unsettled(void) {
    return (scene_frame){.factor = {1, 1, 1}};
}

// Heights that name no unit have the horizontal one, or metres beside degrees. 0 where it is unknown.
static double height_metres(const crs *system) {
    return system->vertical.metres > 0 ? system->vertical.metres
           : system->degrees           ? 1
                                       : system->horizontal.metres;
}

void frame_settle(scene_frame *frame, stp_source *source) {
    *frame = frame_unsettled();
    frame->settled = true;
    frame->system = *source_crs(source);
    frame->system.definition = NULL;
    const crs *system = &frame->system;
    if (!system->degrees) {
        if (system->horizontal.metres > 0)
            frame->factor[2] = height_metres(system) / system->horizontal.metres;
        return;
    }
    // The lengths of a degree on the WGS 84 ellipsoid, at the first point.
    const double radius = 6378137, eccentricity_squared = 6.69437999014e-3, degree = M_PI / 180;
    double latitude = fmin(fabs(source->first_point[1]), 89.9) * degree;
    double squeeze = 1 - eccentricity_squared * sin(latitude) * sin(latitude);
    frame->origin[0] = source->first_point[0];
    frame->origin[1] = source->first_point[1];
    frame->factor[0] = degree * radius / sqrt(squeeze) * cos(latitude);
    frame->factor[1] = degree * radius * (1 - eccentricity_squared) / pow(squeeze, 1.5);
    frame->factor[2] = height_metres(system);
}

const char *frame_length_unit(const scene_frame *frame) {
    return frame->system.degrees ? "m" : crs_unit_symbol(&frame->system.horizontal);
}

const char *frame_height_unit(const scene_frame *frame) {
    return crs_unit_symbol(&(crs_unit){.metres = height_metres(&frame->system)});
}

static double unit_ratio(double from_metres, double to_metres) {
    return from_metres > 0 && to_metres > 0 ? from_metres / to_metres : 1;
}

affine frame_place(const scene_frame *frame, stp_source *source) {
    const crs *system = source_crs(source);
    affine to_scene = {0};
    for (int axis = 0; axis < 3; axis++) {
        const field *stored = &source->layout.fields[axis];
        double ratio = axis < 2 ? unit_ratio(system->horizontal.metres, frame->system.horizontal.metres)
                                : unit_ratio(height_metres(system), height_metres(&frame->system));
        to_scene.rows[axis][axis] = stored->scale * ratio * frame->factor[axis];
        to_scene.rows[axis][3] = (stored->offset * ratio - frame->origin[axis]) * frame->factor[axis];
    }
    return to_scene;
}

void place_point(const affine *to_scene, const block *points, size_t index, double out[3]) {
    affine_apply(
        to_scene,
        (double[3]){block_axis(points, 0)[index], block_axis(points, 1)[index], block_axis(points, 2)[index]},
        out);
}

box place_box(const affine *to_scene, const integer_box *bounds) {
    box placed;
    for (int axis = 0; axis < 3; axis++) {
        const double *row = to_scene->rows[axis];
        placed.min[axis] = placed.max[axis] = row[3];
        for (int from = 0; from < 3; from++) {
            placed.min[axis] += row[from] * (row[from] < 0 ? bounds->max : bounds->min)[from];
            placed.max[axis] += row[from] * (row[from] < 0 ? bounds->min : bounds->max)[from];
        }
    }
    return placed;
}
