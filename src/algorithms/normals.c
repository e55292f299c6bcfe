// The normal of the plane through each point's neighbours, and how flat and how steep they lie.
#include "algorithms/algorithms.h"
#include "algorithms/plane.h"

enum { NEIGHBORS, RADIUS };
enum { NORMAL, PLANARITY = 3, VERTICALITY };
enum { USUAL_NEIGHBORS = 16 };

static const stp_parameter PARAMETERS[] = {
    [NEIGHBORS] = {"neighbors", STP_WHOLE_NUMBER, NULL,
                   "How many points a plane is fitted to, with the point itself; 16 unless there is a radius",
                   3, 1e4, NULL},
    [RADIUS] = {"radius", STP_LENGTH, NULL, "Take only the points within this", 1e-6, 1e6, NULL},
    {0},
};

static const stp_field_use FIELDS[] = {
    {"normal_x", STP_WRITE, NULL, "Unit normal, not pointing down"},
    {"normal_y", STP_WRITE, NULL, "Unit normal, not pointing down"},
    {"normal_z", STP_WRITE, NULL, "Unit normal, not pointing down"},
    [PLANARITY] = {"planarity", STP_WRITE, NULL, "(L2 - L3) / L1"},
    [VERTICALITY] = {"verticality", STP_WRITE, NULL, "1 - normal_z"},
    {0},
};

typedef struct {
    double points, without;
} tally;

static bool begin(stp_run *run) {
    run->margin = isnan(run->values[RADIUS]) ? 0 : run->values[RADIUS];
    return true;
}

static bool map(stp_tile *tile) {
    const double *values = tile->run->values;
    const stp_points *points = &tile->points;
    const stp_query query = {STP_INPUT,
                             !isnan(values[NEIGHBORS]) ? (size_t)values[NEIGHBORS]
                             : isnan(values[RADIUS])   ? USUAL_NEIGHBORS
                                                       : SIZE_MAX,
                             isnan(values[RADIUS]) ? INFINITY : values[RADIUS], false};
    tally *own = tile->partial;
    own->points = (double)points->count;
    for (size_t i = 0; i < points->count; i++) {
        const fitted_plane plane = fit_plane(stp_find(tile, query, points->x[i], points->y[i], points->z[i]));
        for (int axis = 0; axis < 3; axis++)
            points->fields[NORMAL + axis][i] = plane.normal[axis];
        points->fields[PLANARITY][i] = (plane.spreads[1] - plane.spreads[2]) / plane.spreads[0];
        points->fields[VERTICALITY][i] = 1 - plane.normal[2];
        own->without += isnan(plane.normal[2]) != 0;
    }
    return true;
}

static bool reduce(stp_run *run, const void *partial) {
    ((tally *)run->state)->points += ((const tally *)partial)->points;
    ((tally *)run->state)->without += ((const tally *)partial)->without;
    return true;
}

static bool end_pass(stp_run *run) {
    stp_report(run, "points", ((const tally *)run->state)->points);
    stp_report(run, "without_normal", ((const tally *)run->state)->without);
    return true;
}

const stp_algorithm NORMALS_ALGORITHM = {"normals",
                                         "Add normals, planarity and verticality",
                                         PARAMETERS,
                                         FIELDS,
                                         .state_bytes = sizeof(tally),
                                         .partial_bytes = sizeof(tally),
                                         .begin = begin,
                                         .map = map,
                                         .reduce = reduce,
                                         .end_pass = end_pass};
