// Fewer points: one in each voxel, none closer than a spacing, or a random share.
#include "algorithms/algorithms.h"
#include "algorithms/spacing.h"
#include "algorithms/voxels.h"

#include <stdlib.h>

enum { CELL, KEEP, COLUMNS, SPACING, SHARE, SEED };

// A block's row holds two of a voxel's three numbers, each less than this from 0.
static const int64_t BLOCK_REACH = 1 << 30;

static const stp_parameter PARAMETERS[] = {
    [CELL] = {"cell", STP_LENGTH, NULL, "Keep one point in each cube of this side", 1e-6, 1e6, NULL},
    [KEEP] = {"keep", STP_CHOICE, NULL, "Which point of a cell stays; usually the nearest to its middle", 0,
              0, "middle|lowest|highest|random"},
    [COLUMNS] = {"columns", STP_SWITCH, "false", "The cells are squares of any height", 0, 0, NULL},
    [SPACING] = {"min-spacing", STP_LENGTH, NULL, "Keep no two points closer than this", 1e-5, 1e6, NULL},
    [SHARE] = {"share", STP_NUMBER, NULL, "Keep this share of the points, at random", 0, 1, NULL},
    [SEED] = {"seed", STP_WHOLE_NUMBER, "0", "Another one gives another random choice", 0, 1e15, NULL},
    {0},
};

typedef struct {
    double points, kept;
} tally;

static bool begin(stp_run *run) {
    const double *values = run->values;
    if (!isnan(values[CELL]) + !isnan(values[SPACING]) + !isnan(values[SHARE]) != 1)
        return stp_fail(run, "give one of --cell, --min-spacing and --share, such as --cell 0.5");
    if (isnan(values[CELL]) && (!isnan(values[KEEP]) || values[COLUMNS] != 0))
        return stp_fail(run, "--keep and --columns need --cell");
    run->margin = fmax(0, fmax(values[CELL], SPACING_MARGIN * values[SPACING]));
    return true;
}

static voxel_table empty_table(const stp_run *run) {
    const double *values = run->values;
    return (voxel_table){{grid_of(values[CELL]), values[COLUMNS] != 0,
                          isnan(values[KEEP]) ? PICK_MIDDLE : (voxel_pick)values[KEEP],
                          (uint64_t)values[SEED]},
                         .most = INT32_MAX};
}

// The id of one voxel's best point.
static void *make_block(stp_tile *tile, int level, int64_t column, int64_t row, size_t *bytes) {
    (void)level;
    voxel_table table = empty_table(tile->run);
    const int64_t place[3] = {column, row / (2 * BLOCK_REACH) - BLOCK_REACH,
                              row % (2 * BLOCK_REACH) - BLOCK_REACH};
    box middle;
    for (int axis = 0; axis < 3; axis++)
        middle.min[axis] = middle.max[axis] = ((double)place[axis] + 0.5) * table.rule.cells.side;
    const box around = voxels_around(&table.rule, &middle);
    uint64_t *id = voxels_of_box(&table, tile, &around) ? calloc(1, *bytes = sizeof *id) : NULL;
    for (size_t i = 0; id && i < table.count; i++)
        if (same_place(table.voxels[i].place, place))
            *id = table.voxels[i].id;
    voxels_free(&table);
    return id;
}

// Many tiles can lie in one large voxel. They share its search, or the time would grow with their square.
static bool has_large_voxels(const stp_points *points, const voxel_rule *rule) {
    int64_t first[3], last[3];
    voxel_place(rule, points->min, first);
    voxel_place(rule, points->max, last);
    for (int axis = 0; axis < 3; axis++)
        if (last[axis] - first[axis] > 1 || first[axis] <= -BLOCK_REACH || last[axis] >= BLOCK_REACH)
            return false;
    return true;
}

static bool drop_by_large_voxels(stp_tile *tile, const voxel_rule *rule) {
    const stp_points *points = &tile->points;
    for (size_t i = 0; i < points->count; i++) {
        int64_t place[3];
        voxel_place(rule, (double[3]){points->x[i], points->y[i], points->z[i]}, place);
        const uint64_t *best =
            stp_block(tile, 0, place[0], (place[1] + BLOCK_REACH) * 2 * BLOCK_REACH + place[2] + BLOCK_REACH);
        if (!best)
            return false;
        tile->drop[i] = *best != points->ids[i];
    }
    return true;
}

static bool drop_by_voxels(stp_tile *tile) {
    const stp_points *points = &tile->points;
    voxel_table table = empty_table(tile->run);
    if (has_large_voxels(points, &table.rule))
        return drop_by_large_voxels(tile, &table.rule);
    uint32_t *indices = calloc(points->count, sizeof *indices);
    const bool found = indices && voxels_of_tile(&table, tile, indices);
    for (size_t i = 0; found && i < points->count; i++)
        tile->drop[i] = table.voxels[indices[i]].id != points->ids[i];
    free(indices);
    voxels_free(&table);
    return found;
}

static bool map(stp_tile *tile) {
    const double *values = tile->run->values;
    const stp_points *points = &tile->points;
    const uint64_t seed = (uint64_t)values[SEED];
    if (!isnan(values[SHARE]))
        for (size_t i = 0; i < points->count; i++)
            tile->drop[i] =
                random_at((double[3]){points->x[i], points->y[i], points->z[i]}, seed) >= values[SHARE];
    else if (!(isnan(values[CELL]) ? drop_by_spacing(tile, values[SPACING], seed) : drop_by_voxels(tile)))
        return stp_fail(tile->run, "not enough memory");
    size_t kept = 0;
    for (size_t i = 0; i < points->count; i++)
        kept += !tile->drop[i];
    *(tally *)tile->partial = (tally){(double)points->count, (double)kept};
    return true;
}

static bool reduce(stp_run *run, const void *partial) {
    ((tally *)run->state)->points += ((const tally *)partial)->points;
    ((tally *)run->state)->kept += ((const tally *)partial)->kept;
    return true;
}

static bool end_pass(stp_run *run) {
    stp_report(run, "points", ((const tally *)run->state)->points);
    stp_report(run, "kept", ((const tally *)run->state)->kept);
    return true;
}

const stp_algorithm THIN_ALGORITHM = {"thin",
                                      "Keep one point in each cell, by spacing, or at random",
                                      PARAMETERS,
                                      NULL,
                                      STP_DROPS_POINTS,
                                      .state_bytes = sizeof(tally),
                                      .partial_bytes = sizeof(tally),
                                      .begin = begin,
                                      .map = map,
                                      .reduce = reduce,
                                      .end_pass = end_pass,
                                      .make_block = make_block};
