// How far each point lies from a reference cloud or mesh.
#include "algorithms/algorithms.h"
#include "algorithms/plane.h"
#include "algorithms/triangulated.h"
#include "base/vector.h"

enum { ALONG, MAX_DISTANCE, NEIGHBORS, MAX_GAP };
enum { NEAREST, NORMAL, VERTICAL };

static const stp_parameter PARAMETERS[] = {
    [ALONG] = {"along", STP_CHOICE, "nearest",
               "Unsigned to the nearest place, or signed along the reference's normal or the vertical", 0, 0,
               "nearest|normal|vertical"},
    [MAX_DISTANCE] = {"max-distance", STP_LENGTH, NULL, "Points that are farther get no value", 1e-6, 1e9,
                      NULL},
    [NEIGHBORS] = {"neighbors", STP_WHOLE_NUMBER, "12", "Along a cloud's normal: the points for each plane",
                   3, 1e4, NULL},
    [MAX_GAP] = {"max-gap", STP_LENGTH, "10", "Along the vertical to a cloud: the widest gap that is bridged",
                 1e-6, 1e6, NULL},
    {0},
};

static const stp_field_use FIELDS[] = {{"distance", STP_WRITE, NULL, "To the reference, in metres"}, {0}};

typedef struct {
    double points, measured, sum, squares, min, max;
} tally;

static bool begin(stp_run *run) {
    *(tally *)run->state = (tally){.min = NAN, .max = NAN};
    run->margin = run->values[ALONG] == VERTICAL ? run->values[MAX_GAP] : 0;
    return true;
}

static double to_mesh(const stp_run *run, const double at[3], double radius) {
    if (run->values[ALONG] == VERTICAL)
        return at[2] - stp_mesh_height(run, at);
    const stp_mesh_place found = stp_nearest_on_mesh(run, at, radius);
    double offset[3];
    vector_subtract(offset, at, found.place);
    return run->values[ALONG] == NORMAL && vector_dot(offset, found.normal) < 0 ? -found.distance
                                                                                : found.distance;
}

static double to_cloud(stp_tile *tile, const double at[3], double radius) {
    const double *values = tile->run->values;
    if (values[ALONG] == VERTICAL)
        return at[2] - triangulated_height(tile, STP_REFERENCE, at[0], at[1], values[MAX_GAP]);
    const stp_query query = values[ALONG] == NEAREST
                                ? (stp_query){STP_REFERENCE, 1, radius, false}
                                : (stp_query){STP_REFERENCE, (size_t)values[NEIGHBORS], INFINITY, false};
    const stp_neighbors near = stp_find(tile, query, at[0], at[1], at[2]);
    if (near.count == 0 || near.at->distance > radius)
        return NAN;
    if (values[ALONG] == NEAREST)
        return near.at->distance;
    const fitted_plane plane = fit_plane(near);
    double offset[3];
    vector_subtract(offset, at, plane.middle);
    return vector_dot(offset, plane.normal);
}

static bool map(stp_tile *tile) {
    const stp_run *run = tile->run;
    const stp_points *points = &tile->points;
    const double radius = isnan(run->values[MAX_DISTANCE]) ? INFINITY : run->values[MAX_DISTANCE];
    tally own = {(double)points->count, .min = INFINITY, .max = -INFINITY};
    for (size_t i = 0; i < points->count; i++) {
        const double at[3] = {points->x[i], points->y[i], points->z[i]},
                     distance =
                         run->reference_is_mesh ? to_mesh(run, at, radius) : to_cloud(tile, at, radius);
        points->fields[0][i] = fabs(distance) <= radius ? distance : NAN;
        if (isnan(points->fields[0][i]))
            continue;
        own.measured++;
        own.sum += distance;
        own.squares += distance * distance;
        own.min = distance < own.min ? distance : own.min;
        own.max = distance > own.max ? distance : own.max;
    }
    *(tally *)tile->partial = own;
    return true;
}

static bool reduce(stp_run *run, const void *partial) {
    tally *all = run->state;
    const tally *own = partial;
    all->points += own->points;
    if (own->measured > 0)
        *all = (tally){all->points,
                       all->measured + own->measured,
                       all->sum + own->sum,
                       all->squares + own->squares,
                       fmin(all->min, own->min),
                       fmax(all->max, own->max)};
    return true;
}

static bool end_pass(stp_run *run) {
    const tally *all = run->state;
    stp_report(run, "points", all->points);
    stp_report(run, "without_value", all->points - all->measured);
    stp_report(run, "mean_m", all->sum / all->measured);
    stp_report(run, "rms_m", sqrt(all->squares / all->measured));
    stp_report(run, "min_m", all->min);
    stp_report(run, "max_m", all->max);
    if (all->points > 0 && all->measured == 0)
        stp_note(run, "no point has a value, since the reference is nowhere near enough");
    return true;
}

const stp_algorithm DISTANCE_ALGORITHM = {"distance",
                                          "Add the distance to a reference cloud or mesh",
                                          PARAMETERS,
                                          FIELDS,
                                          .reference = STP_TAKES_CLOUD | STP_TAKES_MESH | STP_NEEDS_REFERENCE,
                                          .state_bytes = sizeof(tally),
                                          .partial_bytes = sizeof(tally),
                                          .begin = begin,
                                          .map = map,
                                          .reduce = reduce,
                                          .end_pass = end_pass};
