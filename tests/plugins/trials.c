// What test_plugins.py tries, in one plug-in because compiling takes time.
#include <stdlib.h>
#include <stippel/plugin.h>

static const double SQUARE_M = 5;

static bool crash(stp_tile *tile) {
    (void)tile;
    __builtin_trap();
}

static bool select_high(stp_tile *tile) {
    for (size_t i = 0; i < tile->points.count; i++)
        tile->points.fields[0][i] = tile->points.z[i] > 5.005;
    return true;
}

typedef struct {
    int64_t column, row;
    double points;
} square;

// Clear of the tests' points, which lie on whole centimetres.
static int64_t square_of(double position) {
    return (int64_t)floor((position + 0.005) / SQUARE_M);
}

static bool count_in_square(void *user, const stp_points *points) {
    square *own = user;
    for (size_t i = 0; i < points->count; i++)
        own->points += square_of(points->x[i]) == own->column && square_of(points->y[i]) == own->row;
    return true;
}

static void *make_square(stp_tile *tile, int level, int64_t column, int64_t row, size_t *bytes) {
    (void)level;
    square *made = malloc(*bytes = sizeof *made);
    const double x = (double)column * SQUARE_M, y = (double)row * SQUARE_M;
    if (made) {
        *made = (square){column, row, 0};
        stp_visit(tile, STP_INPUT, (double[3]){x - 1, y - 1, -INFINITY},
                  (double[3]){x + SQUARE_M, y + SQUARE_M, INFINITY}, count_in_square, made);
    }
    return made;
}

static bool begin_counting(stp_run *run) {
    return run->needs_all = true;
}

// The first pass counts all points, and the second writes what share of them is in each one's square.
static bool map_share(stp_tile *tile) {
    const stp_points *points = &tile->points;
    *(double *)tile->partial = (double)points->count;
    for (size_t i = 0; tile->run->pass == 1 && i < points->count; i++) {
        const square *own = stp_block(tile, 0, square_of(points->x[i]), square_of(points->y[i]));
        if (!own)
            return false;
        points->fields[0][i] = own->points / *(const double *)tile->run->state;
    }
    return true;
}

static bool add_count(stp_run *run, const void *partial) {
    if (run->pass == 0)
        *(double *)run->state += *(const double *)partial;
    return true;
}

static bool end_counting(stp_run *run) {
    run->again = run->pass == 0;
    run->needs_all = false;
    return true;
}

static bool read_one_point(stp_reading *reading) {
    reading->crs = "EPSG:28992";
    reading->fields = (stp_field_use[]){{.name = "green"}, {.name = "return_number"}, {.name = "echo"}, {0}};
    return stp_add_point(reading, 155000, 463000, 1, (double[]){300, 2, -1.5});
}

static bool crash_reading(stp_reading *reading) {
    (void)reading;
    __builtin_trap();
}

static const stp_field_use SELECTED[] = {{STP_SELECTION, STP_WRITE, "u8", NULL}, {0}},
                           SHARES[] = {{.name = "share", .use = STP_WRITE}, {0}};
static const stp_algorithm CRASH = {"crash", .map = crash},
                           HIGH = {"high", .fields = SELECTED, .map = select_high};
static const stp_algorithm SHARE = {"share",
                                    .fields = SHARES,
                                    .state_bytes = sizeof(double),
                                    .partial_bytes = sizeof(double),
                                    .begin = begin_counting,
                                    .map = map_share,
                                    .reduce = add_count,
                                    .end_pass = end_counting,
                                    .make_block = make_square};
static const stp_reader ONE_POINT = {"one", ".trial", NULL, read_one_point},
                        CRASHING = {"crashing", ".other|.crash", NULL, crash_reading};
STP_PLUGIN(.algorithms = {&CRASH, &HIGH, &SHARE}, .readers = {&ONE_POINT, &CRASHING});
