// Class 2 for the points near the terrain, which is found in squares, each from the points in and around it.
#include "algorithms/algorithms.h"
#include "algorithms/grid.h"
#include "algorithms/terrain.h"

#include <stdlib.h>
#include <string.h>

enum { CELL, WINDOW, SLOPE, THRESHOLD, RECLASSIFY };
enum { CLASS, WITHHELD, RETURN_NUMBER, RETURN_COUNT };
enum { UNCLASSIFIED = 1, GROUND = 2, LOW_NOISE = 7, KEY_POINT = 8, WATER = 9, ROAD = 11, HIGH_NOISE = 18 };
enum { SQUARE_CELLS = 256, MOST_WINDOW_CELLS = 500, MOST_HELD_SQUARES = 16 };

// The threshold grows by this share of the terrain's rise over a cell.
static const double RISE_SHARE = 0.5;
// A hollow smaller than a cell lies this much farther below the terrain than anything may lie above it.
static const double HOLLOW_M = 0.5;

static const stp_parameter PARAMETERS[] = {
    [CELL] = {"cell", STP_LENGTH, "1", "The side of the terrain's cells", 0.01, 1000, NULL},
    [WINDOW] = {"window", STP_LENGTH, "80", "The width of the largest building", 0.01, 1e5, NULL},
    [SLOPE] = {"slope", STP_NUMBER, "0.15",
               "What stands higher than this share of half its width is no ground", 0.001, 100, NULL},
    [THRESHOLD] = {"threshold", STP_LENGTH, "0.2", "How far above level terrain a ground point may lie", 0,
                   1000, NULL},
    [RECLASSIFY] = {"reclassify", STP_SWITCH, "false", "Points of any class can become ground", 0, 0, NULL},
    {0},
};

static const stp_field_use FIELDS[] = {
    [CLASS] = {"class", STP_READ | STP_WRITE | STP_OPTIONAL, "u8", NULL},
    [WITHHELD] = {"withheld", STP_READ | STP_OPTIONAL, NULL, NULL},
    [RETURN_NUMBER] = {"return_number", STP_READ | STP_OPTIONAL, NULL, NULL},
    [RETURN_COUNT] = {"number_of_returns", STP_READ | STP_OPTIONAL, NULL, NULL},
    {0},
};

typedef struct {
    double points, ground, changed;
} tally;

// It covers only the cells near its points, so that a stray one costs little.
typedef struct {
    int64_t first[2];
    raster heights;
    float cells[];
} terrain_square;

typedef struct {
    grid cells;
    bool reclassifies;
    int64_t first[2];
    int side, min[2], max[2]; // the last two are of the cells that have a point
    lowest_point *lowest;
} gathering;

static int window_radius(const stp_run *run) {
    return (int)ceil(run->values[WINDOW] / run->values[CELL] / 2);
}

// An opening looks twice its radius away.
static int margin_cells(const stp_run *run) {
    return 2 * window_radius(run) + 2;
}

static bool begin(stp_run *run) {
    if (run->values[WINDOW] > MOST_WINDOW_CELLS * run->values[CELL])
        return stp_fail(run, "--window can be at most %d times --cell", MOST_WINDOW_CELLS);
    run->margin = (SQUARE_CELLS + margin_cells(run)) * run->values[CELL];
    return true;
}

// A pulse that went on has not met the ground.
static bool is_early_return(const stp_points *points, size_t i) {
    const double number = points->fields[RETURN_NUMBER][i];
    return (number > 0) & (number < points->fields[RETURN_COUNT][i]);
}

static bool shapes_terrain(const stp_points *points, size_t i, bool reclassifies) {
    const double code = points->fields[CLASS][i];
    return !(points->fields[WITHHELD][i] > 0) && !is_early_return(points, i) &&
           (reclassifies ? code != LOW_NOISE && code != HIGH_NOISE
                         : !(code > GROUND) || code == KEY_POINT || code == WATER || code == ROAD);
}

// From the middle of a cell, in cells.
static float cells_from(const grid *cells, int64_t cell, double metres) {
    return (float)(metres * cells->per_metre - (double)cell - 0.5);
}

static bool is_lower(lowest_point a, lowest_point b) {
    return a.z != b.z                 ? !(a.z > b.z)
           : a.aside[0] != b.aside[0] ? a.aside[0] < b.aside[0]
                                      : a.aside[1] < b.aside[1];
}

static bool gather(void *user, const stp_points *points) {
    gathering job = *(gathering *)user;
    for (size_t i = 0; i < points->count; i++) {
        const int64_t column = grid_cell(&job.cells, points->x[i]), row = grid_cell(&job.cells, points->y[i]),
                      place[2] = {column - job.first[0], row - job.first[1]};
        if (place[0] < 0 || place[1] < 0 || place[0] >= job.side || place[1] >= job.side)
            continue;
        lowest_point *lowest = &job.lowest[place[1] * job.side + place[0]];
        if ((float)points->z[i] > lowest->z || !shapes_terrain(points, i, job.reclassifies))
            continue;
        const lowest_point offered = {
            (float)points->z[i],
            {cells_from(&job.cells, column, points->x[i]), cells_from(&job.cells, row, points->y[i])}};
        if (is_lower(offered, *lowest))
            *lowest = offered;
        for (int axis = 0; axis < 2; axis++) {
            job.min[axis] = place[axis] < job.min[axis] ? (int)place[axis] : job.min[axis];
            job.max[axis] = place[axis] > job.max[axis] ? (int)place[axis] : job.max[axis];
        }
    }
    *(gathering *)user = job;
    return true;
}

static terrain_square *terrain_of(const stp_run *run, const gathering *job, size_t *bytes) {
    const bool empty = job->max[0] < 0;
    raster heights = {empty ? 0 : job->max[0] - job->min[0] + 1, empty ? 0 : job->max[1] - job->min[1] + 1,
                      NULL};
    terrain_square *square = malloc(*bytes = sizeof *square + raster_size(heights) * sizeof(float));
    if (!square)
        return NULL;
    heights.cells = square->cells;
    *square = (terrain_square){{job->first[0] + job->min[0], job->first[1] + job->min[1]}, heights};
    for (ptrdiff_t y = 0; y < heights.height; y++)
        memmove(job->lowest + y * heights.width, job->lowest + (y + job->min[1]) * job->side + job->min[0],
                (size_t)heights.width * sizeof *job->lowest);
    if (find_terrain(
            heights, job->lowest,
            &(terrain_settings){(float)run->values[CELL], (float)run->values[SLOPE], window_radius(run)}))
        return square;
    free(square);
    return NULL;
}

static void *make_square(stp_tile *tile, int level, int64_t column, int64_t row, size_t *bytes) {
    (void)level;
    const stp_run *run = tile->run;
    const int margin = margin_cells(run), side = SQUARE_CELLS + 2 * margin;
    const size_t size = (size_t)side * (size_t)side;
    gathering job = {grid_of(run->values[CELL]),
                     run->values[RECLASSIFY] != 0,
                     {column * SQUARE_CELLS - margin, row * SQUARE_CELLS - margin},
                     side,
                     {side, side},
                     {-1, -1},
                     malloc(size * sizeof *job.lowest)};
    double min[3] = {0, 0, -INFINITY}, max[3] = {0, 0, INFINITY};
    for (int axis = 0; axis < 2; axis++) {
        min[axis] = grid_before(&job.cells, job.first[axis]);
        max[axis] = grid_after(&job.cells, job.first[axis] + side - 1);
    }
    for (size_t i = 0; job.lowest && i < size; i++)
        job.lowest[i] = (lowest_point){.z = NAN};
    terrain_square *square = job.lowest && stp_visit(tile, STP_INPUT, min, max, gather, &job)
                                 ? terrain_of(run, &job, bytes)
                                 : NULL;
    free(job.lowest);
    if (!square)
        stp_fail(run, "not enough memory");
    return square;
}

static bool lies_on(const terrain_square *square, const grid *cells, const stp_points *points, size_t i,
                    double threshold) {
    const float x = cells_from(cells, square->first[0], points->x[i]),
                y = cells_from(cells, square->first[1], points->y[i]);
    if (raster_size(square->heights) == 0 ||
        !(x > -1 && y > -1 && x < (float)square->heights.width && y < (float)square->heights.height))
        return false;
    float slope[2];
    const double above = points->z[i] - raster_sample(square->heights, x, y, slope),
                 limit = threshold + RISE_SHARE * sqrtf(slope[0] * slope[0] + slope[1] * slope[1]);
    return (above <= limit) & (above >= -limit - HOLLOW_M);
}

static void classify(stp_tile *tile, const terrain_square *square, const grid *cells, size_t i) {
    const double *values = tile->run->values;
    const stp_points *points = &tile->points;
    double *code = &points->fields[CLASS][i];
    const double before = isnan(*code) ? UNCLASSIFIED : *code;
    *code = before;
    if (!(points->fields[WITHHELD][i] > 0) && (before <= GROUND || values[RECLASSIFY] != 0))
        *code = !is_early_return(points, i) && lies_on(square, cells, points, i, values[THRESHOLD]) ? GROUND
                : before == GROUND ? UNCLASSIFIED
                                   : before;
    tally *own = tile->partial;
    *own = (tally){own->points + 1, own->ground + (*code == GROUND), own->changed + (*code != before)};
}

static int64_t square_of(const grid *cells, double metres) {
    const int64_t cell = grid_cell(cells, metres);
    return (cell - (cell < 0 ? SQUARE_CELLS - 1 : 0)) / SQUARE_CELLS;
}

// Blocks are held until the tile is done, so one of widely scattered points makes its further squares itself.
static bool map(stp_tile *tile) {
    const stp_points *points = &tile->points;
    const grid cells = grid_of(tile->run->values[CELL]);
    size_t *waiting = malloc(points->count * sizeof *waiting), count = points->count, bytes;
    if (!waiting)
        return stp_fail(tile->run, "not enough memory");
    for (size_t i = 0; i < count; i++)
        waiting[i] = i;
    for (int squares = 0; count > 0; squares++) {
        const int64_t column = square_of(&cells, points->x[waiting[0]]),
                      row = square_of(&cells, points->y[waiting[0]]);
        terrain_square *own = squares < MOST_HELD_SQUARES ? NULL : make_square(tile, 0, column, row, &bytes);
        const terrain_square *square = squares < MOST_HELD_SQUARES ? stp_block(tile, 0, column, row) : own;
        if (!square)
            break;
        size_t left = 0;
        for (size_t each = 0; each < count; each++) {
            const size_t i = waiting[each];
            if (square_of(&cells, points->x[i]) == column && square_of(&cells, points->y[i]) == row)
                classify(tile, square, &cells, i);
            else
                waiting[left++] = i;
        }
        count = left;
        free(own);
    }
    free(waiting);
    return count == 0;
}

static bool reduce(stp_run *run, const void *partial) {
    const tally *more = partial;
    tally *total = run->state;
    *total =
        (tally){total->points + more->points, total->ground + more->ground, total->changed + more->changed};
    return true;
}

static bool end_pass(stp_run *run) {
    const tally *total = run->state;
    stp_report(run, "points", total->points);
    stp_report(run, "ground", total->ground);
    stp_report(run, "changed", total->changed);
    return true;
}

const stp_algorithm GROUND_ALGORITHM = {"ground",
                                        "Give the ground class 2",
                                        PARAMETERS,
                                        FIELDS,
                                        .state_bytes = sizeof(tally),
                                        .partial_bytes = sizeof(tally),
                                        .begin = begin,
                                        .map = map,
                                        .reduce = reduce,
                                        .end_pass = end_pass,
                                        .make_block = make_square};
