// Moves the input onto the reference: by picked pairs, and then by fitting a sample to its surface.
#include "algorithms/algorithms.h"
#include "algorithms/icp.h"
#include "algorithms/pairs.h"

#include <stdlib.h>
#include <string.h>

enum { PAIRS, PICKED, MAX_DISTANCE, SAMPLES, ITERATIONS };
enum { STRIPS = 16 };

static const stp_parameter PARAMETERS[] = {
    [PAIRS] = {"pairs", STP_PATH, NULL,
               "A CSV file of points to start from: x, y, z in the input, and then in the reference", 0, 0,
               NULL},
    [PICKED] = {"picked", STP_TEXT, NULL, "The same as text, with \";\" between the pairs", 0, 0, NULL},
    [MAX_DISTANCE] = {"max-distance", STP_LENGTH, "5", "How far from the reference a point is still matched",
                      1e-6, 1e6, NULL},
    [SAMPLES] = {"samples", STP_WHOLE_NUMBER, "50000", "About how many points are fitted", 100, 2e6, NULL},
    [ITERATIONS] = {"iterations", STP_WHOLE_NUMBER, "100", "At most; with 0, only the pairs count", 0, 1e4,
                    NULL},
    {0},
};

typedef struct {
    double count;
    box bounds;
} extent;

typedef struct {
    extent chosen; // by the filter and the crop
    affine motion;
    double share, (*sample)[3];
    size_t sample_count, room;
} alignment;

static bool begin(stp_run *run) {
    alignment *own = run->state;
    *own = (alignment){{0, box_empty()}, .motion = affine_identity()};
    run->needs_all = true;
    run->margin = run->values[MAX_DISTANCE];
    if (*run->texts[PAIRS] || *run->texts[PICKED])
        return fit_pairs(run, run->texts[PAIRS], run->texts[PICKED], &own->motion);
    return run->values[ITERATIONS] > 0 ||
           stp_fail(run, "with no pairs and no iterations there is nothing to do");
}

static bool map(stp_tile *tile) {
    extent *own = tile->partial;
    own->count = (double)tile->points.count;
    memcpy(own->bounds.min, tile->points.min, sizeof own->bounds.min);
    memcpy(own->bounds.max, tile->points.max, sizeof own->bounds.max);
    return true;
}

static bool reduce(stp_run *run, const void *partial) {
    extent *all = &((alignment *)run->state)->chosen;
    const extent *own = partial;
    all->count += own->count;
    if (own->count > 0)
        box_join(&all->bounds, &own->bounds);
    return true;
}

// From 0 to 1, by the position alone, so that it is the same however the points are dealt into files.
static double lot_of(const double at[3]) {
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++) {
        hash = (hash + (uint64_t)llrint(at[axis] * 1e4)) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 31;
    }
    return (double)(hash * 0x9E3779B97F4A7C15U >> 11) * 0x1p-53;
}

static bool draw_from(void *user, const stp_points *points) {
    alignment *own = user;
    for (size_t i = 0; i < points->count; i++) {
        const double at[3] = {points->x[i], points->y[i], points->z[i]};
        if (lot_of(at) >= own->share)
            continue;
        if (own->sample_count == own->room) {
            void *larger = realloc(own->sample, (own->room = 2 * own->room + 1024) * sizeof *own->sample);
            if (!larger)
                return false;
            own->sample = larger;
        }
        memcpy(own->sample[own->sample_count++], at, sizeof at);
    }
    return true;
}

static bool draw_sample(stp_tile *tile, size_t index, void *user) {
    (void)index;
    const box *bounds = &((const alignment *)user)->chosen.bounds;
    return stp_visit(tile, STP_INPUT, bounds->min, bounds->max, draw_from, user) ||
           stp_fail(tile->run, "not enough memory");
}

static int compare_from(const double *a, const double *b, int first_axis) {
    for (int i = 0; i < 3; i++) {
        const int axis = (first_axis + i) % 3;
        if (a[axis] != b[axis])
            return a[axis] < b[axis] ? -1 : 1;
    }
    return 0;
}

static int from_west(const void *a, const void *b) {
    return compare_from(a, b, 0);
}

static int from_south(const void *a, const void *b) {
    return compare_from(a, b, 1);
}

// Strip by strip, which fixes the order and keeps neighbours together.
static void sort_sample(alignment *own) {
    qsort(own->sample, own->sample_count, sizeof *own->sample, from_south);
    for (size_t strip = 0; strip < STRIPS; strip++) {
        const size_t first = own->sample_count * strip / STRIPS,
                     end = own->sample_count * (strip + 1) / STRIPS;
        qsort(own->sample + first, end - first, sizeof *own->sample, from_west);
    }
}

static void report_matrix(const stp_run *run, const affine *motion) {
    double matrix[16] = {[15] = 1};
    for (size_t row = 0; row < 3; row++) {
        double *out = matrix + 4 * row;
        for (int column = 0; column < 3; column++)
            out[column] = motion->rows[row][column] * run->factor[column] / run->factor[row];
        out[3] = motion->rows[row][3] / run->factor[row] + run->origin[row] - vector_dot(out, run->origin);
    }
    run->host->report(run, "matrix", matrix, 16);
}

static bool end_pass(stp_run *run) {
    alignment *own = run->state;
    own->share = run->values[SAMPLES] / own->chosen.count;
    if (own->chosen.count > 0 && !stp_spread(run, 1, draw_sample, own))
        return false;
    if (own->sample_count == 0)
        return stp_fail(run, "there are no points to fit; check --where and --crop");
    sort_sample(own);
    if (!fit_closest_points(run, (const double(*)[3])own->sample, own->sample_count,
                            run->values[MAX_DISTANCE], (int)run->values[ITERATIONS], &own->motion))
        return false;
    run->moves = true;
    memcpy(run->motion, own->motion.rows, sizeof run->motion);
    report_matrix(run, &own->motion);
    return true;
}

static void end(stp_run *run) {
    free(((alignment *)run->state)->sample);
}

const stp_algorithm ALIGN_ALGORITHM = {"align",
                                       "Move the points onto a reference cloud or mesh",
                                       PARAMETERS,
                                       .reference = STP_TAKES_CLOUD | STP_TAKES_MESH | STP_NEEDS_REFERENCE,
                                       .state_bytes = sizeof(alignment),
                                       .partial_bytes = sizeof(extent),
                                       .begin = begin,
                                       .map = map,
                                       .reduce = reduce,
                                       .end_pass = end_pass,
                                       .end = end};
