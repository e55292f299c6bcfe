// What an algorithm is written against, whether it is a plug-in or built in. It needs no other header of
// stippel's, and links to nothing.
//
// Positions and lengths are in metres, whatever the file's units. The host cuts the points into tiles and
// calls `map` for each, on many threads at once. Queries see all points, so a result need not depend on the
// tiles.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Within a version, structs only grow at their ends, and only those that the host makes.
#define STP_PLUGIN_ABI 1

enum { STP_MOST_PARAMETERS = 32, STP_MOST_FIELDS = 16 };

typedef enum {
    STP_NUMBER,
    STP_WHOLE_NUMBER,
    STP_LENGTH, // in metres; the user may add a unit
    STP_SWITCH, // 0 or 1
    STP_CHOICE, // the place of the word among `choices`, from 0
    STP_TEXT,
    STP_PATH,
} stp_parameter_kind;

typedef struct {
    const char *name; // as a flag, without the dashes
    stp_parameter_kind kind;
    const char *usual; // NULL leaves it unset: NAN, and "" as text
    const char *help;
    double min, max;     // no limits if both are 0
    const char *choices; // such as "mark|drop"
} stp_parameter;

enum {
    STP_READ = 1,
    STP_WRITE = 2,         // a field that the input lacks is added
    STP_OPTIONAL = 4,      // it reads as NAN where the input lacks it
    STP_TEMPORARY = 8,     // it is written for later passes, and not saved
    STP_OF_REFERENCE = 16, // it is read from the reference
};

typedef struct {
    const char *name;
    unsigned use;
    const char *type;        // of a new one: "u8", "i32", "f64" and so on; NULL for "f32"
    const char *description; // at most 31 bytes
} stp_field_use;

// Writing 1 to a "u8" field of this name selects a point, for `--where selected` in a later step.
#define STP_SELECTION "selected"

// Columns. `fields` are in the order that the algorithm declares them. One that is only written starts as
// NAN, which saves as no value, or leaves a whole number as it was.
typedef struct {
    size_t count;
    const double *x, *y, *z;
    const uint64_t *ids; // they rise with the order in the input
    double *fields[STP_MOST_FIELDS];
    double min[3], max[3];
} stp_points;

typedef enum { STP_INPUT, STP_REFERENCE } stp_input;

typedef struct stp_host stp_host;

// A volume as the input: its first frame, and of colours the brightest channel. There are no tiles then, so
// the work is done in `end_pass`, and positions are in its own millimetres.
typedef struct {
    size_t dims[3];
    double placement[3][4]; // by rows, from a voxel's indices to its centre; it may mirror
    double usual_threshold; // at which its surface is first drawn
} stp_voxels;

// One use of an algorithm. Only `begin`, `reduce` and `end_pass` may change it or its state.
typedef struct {
    const stp_host *host;
    double values[STP_MOST_PARAMETERS]; // in the order of the parameters
    const char *texts[STP_MOST_PARAMETERS];
    void *state;           // `state_bytes`, all 0 at first
    int pass;              // from 0
    uint64_t input_points; // before any filter
    bool has_reference;

    // Set before a pass, this has it go over all the data before anything is written. Only then can its
    // `end_pass` ask for another with `again`, or move the points. Any other pass is the last, and its
    // `end_pass` can only report.
    bool needs_all, again;
    bool moves;          // every point of the input, also those outside the filter
    double motion[3][4]; // by rows
    double margin;       // how far queries usually reach; only speed depends on it

    bool reference_is_mesh;      // it takes the queries for meshes, and the others find nothing in it
    double origin[3], factor[3]; // metres = (the input's coordinate - origin) * factor
    const stp_voxels *volume;    // NULL where the input is points
} stp_run;

typedef struct {
    const stp_run *run;
    stp_points points; // only written fields may be changed
    uint8_t *drop;     // set a point's to leave it out; NULL without STP_DROPS_POINTS
    void *partial;     // `partial_bytes` for `reduce`, all 0 at first
} stp_tile;

// An algorithm may make one kind of product, with stp_add or stp_add_raster. That is then the output in place
// of the points, in the input's coordinates, and no step can follow.
enum {
    STP_DROPS_POINTS = 1,
    STP_MAKES_CLOUD = 2,   // LAS or LAZ
    STP_MAKES_MESH = 4,    // PLY, OBJ or STL
    STP_MAKES_LINES = 8,   // GeoJSON
    STP_MAKES_RASTER = 16, // GeoTIFF
    STP_MAKES_PRODUCT = STP_MAKES_CLOUD | STP_MAKES_MESH | STP_MAKES_LINES | STP_MAKES_RASTER,
};
enum { STP_TAKES_CLOUD = 1, STP_TAKES_MESH = 2, STP_NEEDS_REFERENCE = 256 };

// The lists end with an entry whose name is NULL, and may be NULL. So may every function.
typedef struct {
    const char *name, *summary;
    const stp_parameter *parameters;
    const stp_field_use *fields;
    unsigned effects;          // besides writing fields
    unsigned reference;        // what it takes as a second input
    const char *own_reference; // a filter: without a reference, that is those points of the input itself
    size_t state_bytes, partial_bytes;

    // Each returns false after stp_fail.
    bool (*begin)(stp_run *run);
    bool (*map)(stp_tile *tile);
    bool (*reduce)(stp_run *run, const void *partial); // for one tile after another, always in the same order
    bool (*end_pass)(stp_run *run);
    void (*end)(stp_run *run); // frees what the state holds, also after a failure

    // For stp_block. It returns memory from malloc, and its size. The tile has no points, but takes queries.
    void *(*make_block)(stp_tile *tile, int level, int64_t column, int64_t row, size_t *bytes);

    bool takes_volume;       // as its input, in place of points
    const char *usual_where; // the filter on its input, unless the user gives one
} stp_algorithm;

typedef struct {
    double x, y, z, distance;
    const stp_points *points; // with the fields that are read, as they were before this algorithm
    size_t index;
} stp_neighbor;

// The nearest first; those equally far by x, y, z and id. A point of the input is its own nearest neighbour.
// It holds until the tile's next query of the same input.
typedef struct {
    size_t count;
    const stp_neighbor *at;
} stp_neighbors;

typedef struct {
    stp_input among;
    size_t most;
    double radius; // included; INFINITY for any
    bool flat;     // heights do not count
} stp_query;

// It may get further points beside those that were asked for. False stops the visit.
typedef bool stp_visitor(void *user, const stp_points *points);

typedef struct {
    double distance; // NAN if there is no such place
    double place[3];
    // Of length 1, on the side from which corners run anticlockwise. On an edge or a corner it is that of all
    // triangles there, weighed by their angles, which tells the side of a closed mesh without fail.
    double normal[3];
} stp_mesh_place;

// Part of a product: points of a cloud, one line, or three corners for each triangle. Corners that are
// exactly equal become one vertex, also across pieces.
typedef struct {
    const double (*positions)[3];
    size_t count;
    // Pieces are written by rising `order`, and otherwise in one that does not depend on the threads.
    int64_t order;
    const char *const *property_names; // of a line
    const double *properties;
    size_t property_count;
} stp_piece;

// Part of a raster. The pixel in column 0 and row 0 reaches from the position 0, 0 to `cell`, `cell`.
typedef struct {
    double cell; // the same in all
    int64_t column, row;
    size_t width, height;
    const float *values; // by rows from the south; NAN is no data, and covers no other piece's value
    bool heights;        // they are written in the input's unit of height
} stp_raster_piece;

// False after stp_fail.
typedef bool stp_task(stp_tile *tile, size_t index, void *user);

// The functions below it are easier to call.
struct stp_host {
    stp_neighbors (*neighbors)(stp_tile *tile, const stp_query *query, double x, double y, double z);
    bool (*visit)(stp_tile *tile, stp_input among, const double min[3], const double max[3],
                  stp_visitor *visit, void *user);
    const void *(*block)(stp_tile *tile, int level, int64_t column, int64_t row);
    void (*report)(const stp_run *run, const char *name, const double *values, size_t count);
    void (*note)(const stp_run *run, const char *format, ...) __attribute__((format(printf, 2, 3)));
    bool (*fail)(const stp_run *run, const char *format, ...) __attribute__((format(printf, 2, 3)));
    bool (*stopped)(const stp_run *run);
    stp_mesh_place (*nearest_on_mesh)(const stp_run *run, const double position[3], double radius);
    double (*mesh_height)(const stp_run *run, const double position[3]);
    bool (*to_metres)(const stp_run *run, stp_input of, double (*positions)[3], size_t count);
    bool (*spread)(const stp_run *run, size_t count, stp_task *task, void *user);
    bool (*add)(const stp_run *run, const stp_tile *tile, const stp_piece *piece);
    bool (*add_raster)(const stp_run *run, const stp_tile *tile, const stp_raster_piece *piece);
    void (*read_slice)(const stp_run *run, size_t slice, double *values);
};

// After a failure or a cancel, queries find nothing, and the run fails whatever `map` returns.
static inline stp_neighbors stp_find(stp_tile *tile, stp_query query, double x, double y, double z) {
    return tile->run->host->neighbors(tile, &query, x, y, z);
}

// These two are around the tile's point `i`, among the input.
static inline stp_neighbors stp_nearest(stp_tile *tile, size_t i, size_t count) {
    return stp_find(tile, (stp_query){STP_INPUT, count, INFINITY, false}, tile->points.x[i],
                    tile->points.y[i], tile->points.z[i]);
}

static inline stp_neighbors stp_within(stp_tile *tile, size_t i, double radius) {
    return stp_find(tile, (stp_query){STP_INPUT, SIZE_MAX, radius, false}, tile->points.x[i],
                    tile->points.y[i], tile->points.z[i]);
}

// Hands over all points in a box, some thousands at a time and in no fixed order.
static inline bool stp_visit(stp_tile *tile, stp_input among, const double min[3], const double max[3],
                             stp_visitor *visit, void *user) {
    return tile->run->host->visit(tile, among, min, max, visit, user);
}

// Something that many tiles share, such as a square of a raster. The host has `make_block` make it when it is
// first asked for in a pass, and again if it had to be forgotten. That may ask for blocks of lower levels. It
// holds until the function that asked returns, and is NULL after a failure.
static inline const void *stp_block(stp_tile *tile, int level, int64_t column, int64_t row) {
    return tile->run->host->block(tile, level, column, row);
}

// The nearest place on the reference's mesh, up to `radius` away, which may be INFINITY.
static inline stp_mesh_place stp_nearest_on_mesh(const stp_run *run, const double position[3],
                                                 double radius) {
    return run->host->nearest_on_mesh(run, position, radius);
}

// Of the heights at which the vertical through a position meets that mesh, the nearest; or NAN.
static inline double stp_mesh_height(const stp_run *run, const double position[3]) {
    return run->host->mesh_height(run, position);
}

// In place, from the coordinates that the input's or the reference's first file is in.
static inline bool stp_to_metres(const stp_run *run, stp_input of, double (*positions)[3], size_t count) {
    return run->host->to_metres(run, of, positions, count);
}

// From `end_pass`: runs a task for each index below `count`, on all threads, and waits for them. Their tiles
// have no points, but take queries.
static inline bool stp_spread(const stp_run *run, size_t count, stp_task *task, void *user) {
    return run->host->spread(run, count, task, user);
}

// Both copy the piece. `tile` is that of `map` or of a task, and NULL in `end_pass`.
static inline bool stp_add(const stp_run *run, const stp_tile *tile, stp_piece piece) {
    return run->host->add(run, tile, &piece);
}

static inline bool stp_add_raster(const stp_run *run, const stp_tile *tile, stp_raster_piece piece) {
    return run->host->add_raster(run, tile, &piece);
}

// The volume's real values at one third index, with the first running fastest; NAN outside the scan.
static inline void stp_read_slice(const stp_run *run, size_t slice, double *values) {
    run->host->read_slice(run, slice, values);
}

// From `begin` or `end_pass`. A name is lower case with underscores, and ends in its unit: "mean_m".
static inline void stp_report(const stp_run *run, const char *name, double value) {
    run->host->report(run, name, &value, 1);
}

// Both take a format as printf does. The second is false.
#define stp_note(run, ...) (run)->host->note(run, __VA_ARGS__)
#define stp_fail(run, ...) (run)->host->fail(run, __VA_ARGS__)

// For a loop that takes more than a moment.
static inline bool stp_stopped(const stp_run *run) {
    return run->host->stopped(run);
}
