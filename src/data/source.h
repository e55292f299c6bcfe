// The interface that every reader implements. A source is a list of parts, each of which can be read
// without the others, at any time and on any thread. Reading a part gives runs of points as columns.
#pragma once

#include "base/arena.h"
#include "base/byte_source.h"
#include "data/crs.h"
#include "data/schema.h"
#include "stippel/source.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    MAX_RUN_POINTS = 1 << 16,
    PARTS_AT_A_TIME = 8, // a reader is faster per point when it is given this many in one call
};

typedef struct {
    uint64_t first_record, count;
    // In a file with a hierarchy: the part's box, its depth, and which stretch of an ever finer sample of
    // that box it holds, from 0 to 1.
    box bounds;
    int depth;
    float detail[2];
    bool damaged; // guarded by the source's lock
} source_part;

// A part is cut into runs of this many points, and a last one that may be shorter.
static inline uint32_t part_run_points(const source_part *part) {
    uint64_t runs = (part->count + MAX_RUN_POINTS - 1) / MAX_RUN_POINTS;
    return runs > 0 ? (uint32_t)((part->count + runs - 1) / runs) : 1;
}

static inline size_t part_run_count(const source_part *part) {
    return (size_t)((part->count + part_run_points(part) - 1) / part_run_points(part));
}

// Points in the order of the file. The receiver may change the columns, which hold until it returns.
typedef struct {
    size_t part, index; // which run of which part
    uint64_t first_record;
    uint32_t count;
    void *const *columns; // those that were not asked for may be NULL
} point_run;

typedef struct {
    const column_set *columns;
    arena *scratch;
    // Gets the runs in the order of the parts that were asked for. False stops the read as a failure.
    bool (*receive)(void *user, const point_run *run, stp_error *error);
    void *user;
} read_request;

typedef struct {
    // A damaged part gives no run and is no failure: it is passed to source_mark_damaged.
    bool (*read)(stp_source *source, const size_t *parts, size_t count, const read_request *request,
                 stp_error *error);
    // Optional: the first record of each of these parts, which costs no decoding.
    bool (*peek)(stp_source *source, const size_t *parts, size_t count, uint8_t *records, stp_error *error);
    void (*find_crs)(stp_source *source, crs *out);
    void (*free)(stp_source *source);
} source_methods;

typedef struct {
    char owner[17], description[STP_NAME_SIZE];
    unsigned id;
    bool extended;
    uint64_t position, bytes; // of the payload
} metadata_record;

// A reader's own struct begins with this.
struct stp_source {
    const source_methods *methods;
    atomic_int references;
    stp_context *context;
    stp_source *inner;        // whose points it hands on, with changes; or NULL
    const byte_source *bytes; // NULL for generated data
    bool compressed, has_hierarchy;
    bool filtered; // runs may hold fewer points than their parts count, but never none
    char name[1024], format[64], software[STP_NAME_SIZE];
    schema layout;
    box claimed_bounds;
    double first_point[3]; // a real position, to check the claims against
    source_part *parts;
    size_t part_count;
    uint64_t points;
    metadata_record *metadata;
    size_t metadata_count;

    pthread_mutex_t lock; // for what follows
    bool has_crs;
    bool own_crs, own_height_unit; // the file itself states them
    bool crs_assigned;             // the user's word has changed what it states
    crs reference_system;
    char damage[256];        // found while opening
    uint64_t missing_points; // that the header counts, but no part holds
};

void source_init(stp_source *source, const source_methods *methods, stp_context *context, const char *name);

// As source_init, for one that has the parts, fields and description of `inner`, which it keeps.
void source_init_around(stp_source *source, const source_methods *methods, stp_source *inner);

// One more owner, who also calls stp_source_close.
stp_source *source_keep(stp_source *source);

// False when memory runs out.
bool source_add_part(stp_source *source, uint64_t count);

void source_mark_damaged(stp_source *source, size_t part);

bool source_read(stp_source *source, const size_t *parts, size_t count, const read_request *request,
                 stp_error *error);

// How many of the `left` parts that wait for `threads` threads to take next.
static inline size_t parts_to_take(size_t left, int threads) {
    size_t share = (left + (size_t)threads - 1) / (size_t)threads;
    return MIN(share, PARTS_AT_A_TIME);
}

// Arrays for the wanted columns, NULL for the rest. NULL when memory runs out.
void **take_columns(const schema *layout, const column_set *wanted, size_t points, arena *scratch);

// Hands columns that hold a part's points from run `first_run` on to the receiver, run by run.
bool source_deliver(const stp_source *source, size_t part, size_t first_run, void *const *columns,
                    size_t points, const read_request *request, stp_error *error);

// The header's bounds if they hold a real point, and else just that point.
box source_likely_bounds(const stp_source *source);

// Found when first asked for, since that loads PROJ, and checked against the coordinates.
const crs *source_crs(stp_source *source);

// Fails if writing to `path` would replace one of their files.
bool check_not_a_source(stp_source *const *sources, size_t count, const char *path, stp_error *error);
