// One algorithm for each product that no built-in one makes.
#include <stippel/plugin.h>

static const double TEN_FEET = 3.048;

static bool add_raised(stp_tile *tile) {
    const stp_points *points = &tile->points;
    for (size_t i = 0; i < points->count; i++) {
        const double raised[1][3] = {{points->x[i], points->y[i], points->z[i] + TEN_FEET}};
        if (!stp_add(tile->run, tile, (stp_piece){raised, 1, .order = (int64_t)points->ids[i]}))
            return false;
    }
    return true;
}

static bool add_diagonal(stp_tile *tile) {
    const double *min = tile->points.min, *max = tile->points.max,
                 ends[2][3] = {{min[0], min[1], min[2]}, {max[0], max[1], max[2]}};
    return stp_add(
        tile->run, tile,
        (stp_piece){ends, 2, 0, (const char *[]){"points"}, (double[]){(double)tile->points.count}, 1});
}

static bool add_steps(stp_run *run) {
    return stp_add_raster(run, NULL,
                          (stp_raster_piece){TEN_FEET, -3, 20, 1, 2, (float[]){3.048F, 6.096F}, true}) &&
           stp_add_raster(run, NULL, (stp_raster_piece){TEN_FEET, -3, 20, 2, 1, (float[]){NAN, 5}, false});
}

static const stp_algorithm RAISED = {"raised", "Copy the points, higher up", .effects = STP_MAKES_CLOUD,
                                     .map = add_raised};
static const stp_algorithm DIAGONAL = {"diagonal", "Draw a line through each tile",
                                       .effects = STP_MAKES_LINES, .map = add_diagonal};
static const stp_algorithm STEPS = {"steps", "Make a raster of two pieces", .effects = STP_MAKES_RASTER,
                                    .end_pass = add_steps};
STP_PLUGIN(.algorithms = {&RAISED, &DIAGONAL, &STEPS});
