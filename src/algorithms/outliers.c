// Points that lie apart: by their mean distance to their neighbours against that of all points, or by having
// too few neighbours within a radius.
#include "algorithms/algorithms.h"

#include <stdlib.h>

enum { NEIGHBORS, SIGMA, RADIUS, LEAST, DROP };
enum { CLASS, SPACING };
enum { NOISE_CLASS = 7 };

static const stp_parameter PARAMETERS[] = {
    [NEIGHBORS] = {"neighbors", STP_WHOLE_NUMBER, "8",
                   "How many neighbours a point's mean distance is taken to", 1, 1000, NULL},
    [SIGMA] = {"sigma", STP_NUMBER, "2", "How many standard deviations above the mean that may be", 0, 1000,
               NULL},
    [RADIUS] = {"radius", STP_LENGTH, NULL,
                "Judge by the neighbours within this, in place of their distances", 1e-6, 1e6, NULL},
    [LEAST] = {"min-neighbors", STP_WHOLE_NUMBER, "2", "How many there have to be within the radius", 1, 1e6,
               NULL},
    [DROP] = {"drop", STP_SWITCH, "false", "Leave the outliers out, in place of giving them class 7", 0, 0,
              NULL},
    {0},
};

static const stp_field_use FIELDS[] = {
    [CLASS] = {"class", STP_WRITE, "u8", NULL},
    [SPACING] = {"spacing", STP_TEMPORARY, NULL, NULL},
    {0},
};

typedef struct {
    double points, sum, squares, outliers;
} tally;

typedef struct {
    tally total;
    double limit;
} state;

static bool by_radius(const stp_run *run) {
    return !isnan(run->values[RADIUS]);
}

static bool begin(stp_run *run) {
    for (size_t i = NEIGHBORS; i <= LEAST; i++)
        if (i != RADIUS && (i == LEAST) != by_radius(run) &&
            run->values[i] != strtod(PARAMETERS[i].usual, NULL))
            return stp_fail(run, "--%s %s --radius", PARAMETERS[i].name,
                            i == LEAST ? "needs" : "has no meaning with");
    run->needs_all = !by_radius(run);
    run->margin = by_radius(run) ? run->values[RADIUS] : 0;
    return true;
}

static void measure(stp_tile *tile) {
    tally *own = tile->partial;
    for (size_t i = 0; i < tile->points.count; i++) {
        const stp_neighbors near = stp_nearest(tile, i, (size_t)tile->run->values[NEIGHBORS] + 1);
        double sum = 0;
        for (size_t each = 1; each < near.count; each++)
            sum += near.at[each].distance;
        const double spacing = tile->points.fields[SPACING][i] =
            near.count > 1 ? (float)(sum / (double)(near.count - 1)) : 0;
        own->sum += spacing;
        own->squares += spacing * spacing;
    }
}

static void judge(stp_tile *tile) {
    const stp_run *run = tile->run;
    const stp_points *points = &tile->points;
    const stp_query query = {STP_INPUT, (size_t)run->values[LEAST] + 1, run->values[RADIUS], false};
    for (size_t i = 0; i < points->count; i++) {
        if (by_radius(run)
                ? stp_find(tile, query, points->x[i], points->y[i], points->z[i]).count == query.most
                : points->fields[SPACING][i] <= ((const state *)run->state)->limit)
            continue;
        ((tally *)tile->partial)->outliers++;
        points->fields[CLASS][i] = NOISE_CLASS;
        tile->drop[i] = run->values[DROP] != 0;
    }
}

static bool map(stp_tile *tile) {
    (tile->run->needs_all ? measure : judge)(tile);
    ((tally *)tile->partial)->points = (double)tile->points.count;
    return true;
}

static bool reduce(stp_run *run, const void *partial) {
    const tally *more = partial;
    tally *total = &((state *)run->state)->total;
    *total = (tally){total->points + more->points, total->sum + more->sum, total->squares + more->squares,
                     total->outliers + more->outliers};
    return true;
}

static bool end_pass(stp_run *run) {
    state *self = run->state;
    const tally total = self->total;
    self->total = (tally){0};
    run->again = !by_radius(run) && run->pass == 0;
    if (run->again) {
        const double mean = total.sum / fmax(total.points, 1),
                     variance = (total.squares - total.sum * mean) / fmax(total.points - 1, 1);
        // As a float, so that neither the order of the sums nor their rounding tips an even cloud.
        self->limit = (float)(mean + run->values[SIGMA] * sqrt(fmax(variance, 0)));
        stp_report(run, "mean_spacing_m", (float)mean);
        stp_report(run, "limit_m", self->limit);
    } else {
        stp_report(run, "points", total.points);
        stp_report(run, "outliers", total.outliers);
    }
    return true;
}

const stp_algorithm OUTLIERS_ALGORITHM = {"outliers",
                                          "Give stray points class 7, or drop them",
                                          PARAMETERS,
                                          FIELDS,
                                          STP_DROPS_POINTS,
                                          .state_bytes = sizeof(state),
                                          .partial_bytes = sizeof(tally),
                                          .begin = begin,
                                          .map = map,
                                          .reduce = reduce,
                                          .end_pass = end_pass};
