// A mesh from a volume's threshold, or from a cloud's terrain.
#include "algorithms/algorithms.h"
#include "algorithms/isosurface.h"
#include "algorithms/terrain_mesh.h"

enum { THRESHOLD, CELL, MAX_GAP };

static const stp_parameter PARAMETERS[] = {
    [THRESHOLD] = {"threshold", STP_NUMBER, NULL,
                   "For a volume: the lowest value inside; by default, as it is first drawn", 0, 0, NULL},
    [CELL] = {"cell", STP_LENGTH, "1", "For terrain: the distance between vertices", 1e-4, 1e5, NULL},
    [MAX_GAP] = {"max-gap", STP_LENGTH, "10", "For terrain: wider gaps between points stay open", 1e-4, 1e5,
                 NULL},
    {0},
};

static bool begin(stp_run *run) {
    run->margin = run->values[MAX_GAP];
    return run->volume || isnan(run->values[THRESHOLD]) ||
           stp_fail(run, "--threshold is for a volume, and the input is points");
}

static bool map(stp_tile *tile) {
    return add_terrain_mesh(tile, tile->run->values[CELL], tile->run->values[MAX_GAP], tile->partial);
}

static bool reduce(stp_run *run, const void *partial) {
    *(double *)run->state += *(const double *)partial;
    return true;
}

static bool end_pass(stp_run *run) {
    const double threshold = run->values[THRESHOLD], cell = run->values[CELL],
                 triangles = *(const double *)run->state;
    if (run->volume)
        return add_isosurface(run, isnan(threshold) ? run->volume->usual_threshold : threshold);
    stp_report(run, "triangles", triangles);
    stp_report(run, "covered_m2", triangles * cell * cell / 2);
    return triangles > 0 ||
           stp_fail(run, "there is no terrain: it takes class 2 or what --where picks, with points "
                         "less than --max-gap apart over more than a --cell");
}

const stp_algorithm SURFACE_ALGORITHM = {"surface",
                                         "Make a mesh from a volume's threshold, or from terrain",
                                         PARAMETERS,
                                         .effects = STP_MAKES_MESH,
                                         .state_bytes = sizeof(double),
                                         .partial_bytes = sizeof(double),
                                         .begin = begin,
                                         .map = map,
                                         .reduce = reduce,
                                         .end_pass = end_pass,
                                         .takes_volume = true,
                                         .usual_where = CLASSIFIED_GROUND};
