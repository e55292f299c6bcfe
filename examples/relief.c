// A stippel plug-in: how far each point lies above the lowest one around it.
//     stippel run ./relief.c scan.laz -o out.laz --radius 2
#include <stippel/plugin.h>

// Each is a flag, and a control in the window. Lengths and positions are always in metres.
static const stp_parameter PARAMETERS[] = {
    {"radius", STP_LENGTH, "1", "How far around a point to look", .min = 0.001, .max = 100}, {0}};
static const stp_field_use FIELDS[] = {{"relief", STP_WRITE, "f32", "Above the lowest neighbour"}, {0}};

// Called for each tile, on many threads at once. A query also finds the points of other tiles.
static bool map(stp_tile *tile) {
    const stp_points *points = &tile->points;
    const stp_query around = {STP_INPUT, SIZE_MAX, .radius = tile->run->values[0], .flat = true};
    double *highest = tile->partial;
    for (size_t i = 0; i < points->count; i++) {
        const stp_neighbors near = stp_find(tile, around, points->x[i], points->y[i], points->z[i]);
        double above = 0;
        for (size_t n = 0; n < near.count; n++)
            above = fmax(above, points->z[i] - near.at[n].z);
        points->fields[0][i] = above;
        *highest = fmax(*highest, above);
    }
    return true;
}

// Called with one tile's partial result after another.
static bool reduce(stp_run *run, const void *partial) {
    *(double *)run->state = fmax(*(double *)run->state, *(const double *)partial);
    return true;
}

static bool end_pass(stp_run *run) {
    stp_report(run, "highest_m", *(double *)run->state);
    return true;
}

static const stp_algorithm ALGORITHM = {"relief",
                                        "Add the height above the lowest point nearby",
                                        PARAMETERS,
                                        FIELDS,
                                        .state_bytes = sizeof(double),
                                        .partial_bytes = sizeof(double),
                                        .map = map,
                                        .reduce = reduce,
                                        .end_pass = end_pass};
STP_PLUGIN(.algorithms = {&ALGORITHM});
