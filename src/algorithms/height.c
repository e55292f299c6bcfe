// Height above a plane through the nearest ground points. Where those lie to one side, as under a roof,
// ground from farther around is added, since a small patch's slope does not carry far.
#include "algorithms/algorithms.h"
#include "algorithms/grid.h"

#include <stdlib.h>

enum { HEIGHT };
enum { NEAREST = 6, MOST_WIDENINGS = 6, PROBE_BITS = 12 };

// How far a point may be from the middle of its ground, in that ground's standard deviations.
static const double AMID = 1.5, FARTHEST_SLOPE = 30;
// Just enough that ground on a line, or in one place, has a plane.
static const double LEAST_DAMPING = 1e-5;

static const stp_field_use FIELDS[] = {
    [HEIGHT] = {"height_above_ground", STP_WRITE, NULL, "Metres above the ground"},
    {0},
};

typedef struct {
    double points, sum, lowest, highest;
} tally;

// Weighted sums of ground positions, from the point in question.
typedef struct {
    double weight, x, y, z, xx, xy, yy, xz, yz;
} moments;

// The ground nearest to a node of a lattice. Many points ask for the same.
typedef struct {
    bool known;
    double node[2], ground[3];
} probe;

static void add_ground(moments *sums, const double at[3], const double ground[3]) {
    const double x = ground[0] - at[0], y = ground[1] - at[1], z = ground[2] - at[2],
                 weight = 1 / (x * x + y * y);
    *sums = (moments){sums->weight + weight,     sums->x + weight * x,      sums->y + weight * y,
                      sums->z + weight * z,      sums->xx + weight * x * x, sums->xy + weight * x * y,
                      sums->yy + weight * y * y, sums->xz + weight * x * z, sums->yz + weight * y * z};
}

// Returns how far aside the point lies, in standard deviations. With `damping`, the plane stays level in a
// direction in which the ground spreads much less than that share of the way to the point.
static double fit_height(const moments *sums, double damping, double *height) {
    const double share = 1 / sums->weight, x = sums->x * share, y = sums->y * share, z = sums->z * share,
                 least = damping * damping * (sums->xx + sums->yy) * share;
    const double xx = sums->xx * share - x * x + least, xy = sums->xy * share - x * y,
                 yy = sums->yy * share - y * y + least, determinant = xx * yy - xy * xy,
                 pull_x = (yy * x - xy * y) / determinant, pull_y = (xx * y - xy * x) / determinant;
    *height = pull_x * (sums->xz * share - x * z) + pull_y * (sums->yz * share - y * z) - z;
    return sqrt(fabs(pull_x * x + pull_y * y));
}

static stp_neighbors nearest_ground(stp_tile *tile, size_t count, double x, double y) {
    return stp_find(tile, (stp_query){STP_REFERENCE, count, INFINITY, true}, x, y, 0);
}

static void widen(stp_tile *tile, probe *probes, moments *sums, const double at[3], int exponent) {
    const grid lattice = grid_of(ldexp(1, exponent));
    const int64_t column = grid_cell(&lattice, at[0] + lattice.side / 2),
                  row = grid_cell(&lattice, at[1] + lattice.side / 2);
    for (int each = 0; each < 9; each++) {
        const int64_t place[3] = {column + each % 3 - 1, row + each / 3 - 1, exponent};
        const double x = (double)place[0] * lattice.side, y = (double)place[1] * lattice.side;
        probe *found = &probes[grid_hash(place) >> (64 - PROBE_BITS)];
        if (!found->known || found->node[0] != x || found->node[1] != y) {
            const stp_neighbors near = nearest_ground(tile, 1, x, y);
            if (near.count == 0)
                return;
            *found = (probe){true, {x, y}, {near.at->x, near.at->y, near.at->z}};
        }
        add_ground(sums, at, found->ground);
    }
}

// NAN if there is no ground.
static double height_at(stp_tile *tile, probe *probes, const double at[3]) {
    const stp_neighbors near = nearest_ground(tile, NEAREST, at[0], at[1]);
    if (near.count == 0 || near.at->distance == 0)
        return near.count ? at[2] - near.at->z : NAN;
    moments sums = {0};
    for (const stp_neighbor *each = near.at; each < near.at + near.count; each++)
        add_ground(&sums, at, (double[3]){each->x, each->y, each->z});
    const int first = ilogb(near.at[near.count - 1].distance) + 1;
    double height, aside = fit_height(&sums, LEAST_DAMPING, &height);
    for (int exponent = first; aside > AMID && exponent < first + MOST_WIDENINGS; exponent++) {
        widen(tile, probes, &sums, at, exponent);
        aside = fit_height(&sums, LEAST_DAMPING, &height);
    }
    if (aside > FARTHEST_SLOPE)
        fit_height(&sums, 1 / FARTHEST_SLOPE, &height);
    return height;
}

static void add_tally(tally *total, const tally *more) {
    const bool first = total->points == 0;
    *total = (tally){total->points + more->points, total->sum + more->sum,
                     first || more->lowest < total->lowest ? more->lowest : total->lowest,
                     first || more->highest > total->highest ? more->highest : total->highest};
}

static bool begin(stp_run *run) {
    run->margin = 30; // half of a large roof
    return true;
}

static bool map(stp_tile *tile) {
    const stp_points *points = &tile->points;
    probe *probes = calloc(1 << PROBE_BITS, sizeof *probes);
    if (!probes)
        return stp_fail(tile->run, "not enough memory");
    double height = 0;
    for (size_t i = 0; i < points->count && !isnan(height); i++) {
        height = points->fields[HEIGHT][i] =
            (float)height_at(tile, probes, (double[3]){points->x[i], points->y[i], points->z[i]});
        // Whole millimetres add up to the same in any order.
        add_tally(tile->partial, &(tally){1, rint(height * 1000), height, height});
    }
    free(probes);
    return !isnan(height) ||
           stp_fail(tile->run,
                    "there are no ground points; run \"ground\" first to give them class 2, or say "
                    "which they are with --reference or --reference-where");
}

static bool reduce(stp_run *run, const void *partial) {
    if (((const tally *)partial)->points > 0)
        add_tally(run->state, partial);
    return true;
}

static bool end_pass(stp_run *run) {
    const tally *total = run->state;
    stp_report(run, "points", total->points);
    if (total->points > 0) {
        stp_report(run, "lowest_m", total->lowest);
        stp_report(run, "mean_m", rint(total->sum / total->points) / 1000);
        stp_report(run, "highest_m", total->highest);
    }
    return true;
}

const stp_algorithm HEIGHT_ALGORITHM = {"height",
                                        "Add each point's height above the ground",
                                        NULL,
                                        FIELDS,
                                        .reference = STP_TAKES_CLOUD,
                                        .own_reference = CLASSIFIED_GROUND,
                                        .state_bytes = sizeof(tally),
                                        .partial_bytes = sizeof(tally),
                                        .begin = begin,
                                        .map = map,
                                        .reduce = reduce,
                                        .end_pass = end_pass};
