#include "scene/placement.h"

#include "data/transform.h"

#include <string.h>

void frame_free(scene_frame *frame) {
    crs_free(&frame->system);
}

void frame_reset(scene_frame *frame) {
    frame_free(frame);
    *frame = (scene_frame){.factor = {1, 1, 1}, .version = frame->version + 1};
}

void frame_copy(scene_frame *to, const scene_frame *from) {
    scene_frame old = *to;
    *to = *from;
    to->system = old.system;
    to->version = old.version + 1;
    crs_copy(&to->system, &from->system);
}

void frame_from_world(const scene_frame *frame, const double world[3], double out[3]) {
    for (int axis = 0; axis < 3; axis++)
        out[axis] = (world[axis] - frame->origin[axis]) * frame->factor[axis];
}

void frame_to_world(const scene_frame *frame, const double position[3], double out[3]) {
    for (int axis = 0; axis < 3; axis++)
        out[axis] = position[axis] / frame->factor[axis] + frame->origin[axis];
}

static void set_system(scene_frame *frame, const crs *system, const double place[3]) {
    frame_reset(frame);
    crs_copy(&frame->system, system);
    if (!system->degrees) {
        if (system->horizontal.metres > 0)
            frame->factor[2] = crs_height_metres(system) / system->horizontal.metres;
        return;
    }
    // The lengths of a degree on the WGS 84 ellipsoid, at that place.
    const double radius = 6378137, degree = M_PI / 180;
    double latitude = fmin(fabs(place[1]), 89.9) * degree;
    double squeeze = 1 - WGS84_ECCENTRICITY_SQUARED * sin(latitude) * sin(latitude);
    frame->origin[0] = place[0];
    frame->origin[1] = place[1];
    frame->factor[0] = degree * radius / sqrt(squeeze) * cos(latitude);
    frame->factor[1] = degree * radius * (1 - WGS84_ECCENTRICITY_SQUARED) / pow(squeeze, 1.5);
    frame->factor[2] = crs_height_metres(system);
}

void frame_suggest(scene_frame *frame, const crs *system, const double place[3]) {
    if (!crs_same(&frame->system, system))
        set_system(frame, system, place);
}

void frame_adopt(scene_frame *frame, stp_source *source) {
    const crs *system = source_crs(source);
    if (source->points == 0)
        return;
    if (!frame->settled) {
        set_system(frame, system, source->first_point);
        frame->settled = true;
    } else if (!frame->system.plane_wkt && system->plane_wkt && system->degrees == frame->system.degrees &&
               crs_unit_ratio(system, &frame->system, 0) == 1) {
        // What has been placed stays, so heights keep the unit that they have been taken to have.
        crs_unit heights = frame->factor[2] == 1
                               ? (system->degrees ? (crs_unit){"metre", 1} : system->horizontal)
                               : frame->system.vertical;
        crs_copy(&frame->system, system);
        frame->system.vertical = heights;
        frame->version++;
    } else if (frame->system.plane_wkt && !frame->system.height_datum[0] && system->height_datum[0]) {
        crs_adopt_datum(&frame->system, system);
        frame->version++;
    }
}

const char *frame_length_unit(const scene_frame *frame) {
    return frame->system.degrees ? "m" : crs_unit_symbol(&frame->system.horizontal);
}

const char *frame_height_unit(const scene_frame *frame) {
    return crs_unit_symbol(&(crs_unit){.metres = crs_height_metres(&frame->system)});
}

struct placement {
    atomic_int references;
    crs system;
    double origin[3], factor[3]; // the frame's
    double unit_ratio[3];
    pthread_mutex_t lock;
    transform *change; // NULL where only units change
    char *caveat;
};

placement *placement_create(const scene_frame *frame, stp_source *source, stp_error *error) {
    const crs *system = source_crs(source);
    transform *change = NULL;
    if (source->points > 0 && transform_is_needed(system, &frame->system) &&
        !(change = transform_create(system, &frame->system, source->name, error)))
        return NULL;
    placement *way = g_new0(placement, 1);
    *way = (placement){.references = 1, .lock = PTHREAD_MUTEX_INITIALIZER, .change = change};
    crs_copy(&way->system, system);
    way->caveat = transform_caveat(change, system, &frame->system, source->first_point);
    for (int axis = 0; axis < 3; axis++) {
        way->origin[axis] = frame->origin[axis];
        way->factor[axis] = frame->factor[axis];
        way->unit_ratio[axis] = crs_unit_ratio(system, &frame->system, axis);
    }
    return way;
}

const char *placement_caveat(const placement *way) {
    return way->caveat ? way->caveat : "";
}

bool placement_serves(const placement *way, stp_source *source) {
    return crs_same(&way->system, source_crs(source));
}

bool placement_reprojects(const placement *way) {
    return way->change != NULL;
}

placement *placement_keep(placement *way) {
    atomic_fetch_add(&way->references, 1);
    return way;
}

void placement_release(placement *way) {
    if (!way || atomic_fetch_sub(&way->references, 1) != 1)
        return;
    transform_destroy(way->change);
    crs_free(&way->system);
    g_free(way->caveat);
    g_free(way);
}

// The middle, and a step from it to either side along each axis.
static bool straighten(placement *way, const schema *layout, const integer_box *bounds, affine *out) {
    enum { PROBES = 7 };
    double middle[3], reach[3], probes[3][PROBES];
    for (int axis = 0; axis < 3; axis++) {
        middle[axis] = ((double)bounds->min[axis] + bounds->max[axis]) / 2;
        reach[axis] = fmax(((double)bounds->max[axis] - bounds->min[axis]) / 2, 1000);
        for (int probe = 0; probe < PROBES; probe++)
            probes[axis][probe] =
                field_scaled(&layout->fields[axis], middle[axis] + (probe / 2 != axis ? 0
                                                                    : probe % 2       ? reach[axis]
                                                                                      : -reach[axis]));
    }
    pthread_mutex_lock(&way->lock);
    bool defined = transform_points(way->change, probes[0], probes[1], probes[2], PROBES);
    pthread_mutex_unlock(&way->lock);
    for (int row = 0; defined && row < 3; row++) {
        out->rows[row][3] = probes[row][PROBES - 1];
        for (size_t axis = 0; axis < 3; axis++) {
            out->rows[row][axis] = (probes[row][2 * axis + 1] - probes[row][2 * axis]) / (2 * reach[axis]);
            out->rows[row][3] -= out->rows[row][axis] * middle[axis];
        }
    }
    return defined;
}

bool placement_near(placement *way, const schema *layout, const integer_box *bounds, affine *out) {
    affine to_world = {0};
    for (int axis = 0; axis < 3; axis++) {
        to_world.rows[axis][axis] = layout->fields[axis].scale * way->unit_ratio[axis];
        to_world.rows[axis][3] = layout->fields[axis].offset * way->unit_ratio[axis];
    }
    if (way->change && !straighten(way, layout, bounds, &to_world))
        return false;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            out->rows[row][column] =
                (to_world.rows[row][column] - (column == 3 ? way->origin[row] : 0)) * way->factor[row];
    return true;
}

integer_box stored_box(const schema *layout, const box *bounds) {
    integer_box stored;
    for (int axis = 0; axis < 3; axis++) {
        const field *described = &layout->fields[axis];
        double a = (bounds->min[axis] - described->offset) / described->scale,
               b = (bounds->max[axis] - described->offset) / described->scale;
        stored.min[axis] = (int32_t)CLAMP(floor(fmin(a, b)) - 1, INT32_MIN, INT32_MAX);
        stored.max[axis] = (int32_t)CLAMP(ceil(fmax(a, b)) + 1, INT32_MIN, INT32_MAX);
    }
    return stored;
}

void place_point(const affine *to_scene, const block *points, size_t index, double out[3]) {
    affine_apply(
        to_scene,
        (double[3]){block_axis(points, 0)[index], block_axis(points, 1)[index], block_axis(points, 2)[index]},
        out);
}

box place_box(const affine *to_scene, const integer_box *bounds) {
    const int32_t *min = bounds->min, *max = bounds->max;
    return affine_apply_box(to_scene, &(box){{min[0], min[1], min[2]}, {max[0], max[1], max[2]}});
}
