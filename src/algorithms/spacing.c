// The points take turns in a random order, and each stays unless an earlier one that stayed is too close. A
// tile plays that through for its surroundings, and looks farther if what lies beyond could change its share.
// Only the first point of each small voxel takes part, which bounds the work at any density.
#include "algorithms/spacing.h"

#include "algorithms/voxels.h"

#include <stdlib.h>

enum { VOXELS_PER_SPACING = 8, USUAL_MOST_VOXELS = 1 << 18 };
typedef enum { KEPT, UNSURE, DROPPED } fate;

// The points that may have stayed, chained by the hash of a cell two spacings wide.
typedef struct {
    const voxel *points;
    double spacing;
    grid cells;
    int bucket_bits;
    uint32_t (*first)[2], *next; // indices plus 1; `first` is by bucket and fate
} earlier_points;

static uint32_t *bucket_of(const earlier_points *earlier, const int64_t place[3]) {
    return earlier->first[grid_hash(place) >> (64 - earlier->bucket_bits)];
}

static bool any_too_close(const earlier_points *earlier, const double at[3], fate which) {
    int64_t own[3], beside[3];
    for (int axis = 0; axis < 3; axis++) {
        own[axis] = grid_cell(&earlier->cells, at[axis]);
        beside[axis] =
            own[axis] + (grid_cell(&earlier->cells, at[axis] + earlier->spacing) > own[axis] ? 1 : -1);
    }
    // Points that the file has exactly one spacing apart stay, however the host has rounded them.
    const double limit = earlier->spacing - earlier->cells.nudge;
    for (int corner = 0; corner < 8; corner++) {
        const int64_t place[3] = {(corner & 1 ? beside : own)[0], (corner & 2 ? beside : own)[1],
                                  (corner & 4 ? beside : own)[2]};
        for (uint32_t link = bucket_of(earlier, place)[which]; link; link = earlier->next[link - 1]) {
            double apart[3];
            vector_subtract(apart, earlier->points[link - 1].at, at);
            if (vector_dot(apart, apart) < limit * limit)
                return true;
        }
    }
    return false;
}

// All rivals of a point within `sure` are known.
static fate take_turn(earlier_points *earlier, uint32_t index, const box *sure) {
    const double *at = earlier->points[index].at;
    if (any_too_close(earlier, at, KEPT))
        return DROPPED;
    const fate found = !box_contains(sure, at) || any_too_close(earlier, at, UNSURE) ? UNSURE : KEPT;
    int64_t place[3];
    voxel_place(&(voxel_rule){.cells = earlier->cells}, at, place);
    uint32_t *first = &bucket_of(earlier, place)[found];
    earlier->next[index] = *first;
    *first = index + 1;
    return found;
}

static int compare_ids(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

typedef enum { SETTLED, NEEDS_MORE, FAILED } outcome;

static outcome play(stp_tile *tile, voxel_table *table, const box *part, double spacing, double margin) {
    const size_t count = table->count;
    const int bits = ilogb((double)count + 1) + 2;
    earlier_points earlier = {table->voxels,
                              spacing,
                              grid_of(2 * spacing),
                              bits,
                              calloc((size_t)1 << bits, sizeof *earlier.first),
                              malloc((count + 1) * sizeof *earlier.next)};
    uint64_t *kept = malloc((count + 1) * sizeof *kept);
    size_t kept_count = 0;
    outcome result = earlier.first && earlier.next && kept ? SETTLED : FAILED;
    const box sure = box_grown(part, margin - spacing * (1 + 2.0 / VOXELS_PER_SPACING));
    qsort(table->voxels, count, sizeof *table->voxels, voxel_compare);
    for (uint32_t i = 0; result == SETTLED && i < count; i++) {
        const fate found = take_turn(&earlier, i, &sure);
        if (found == DROPPED || !box_contains(part, table->voxels[i].at))
            continue;
        kept[kept_count++] = table->voxels[i].id;
        result = found == KEPT ? SETTLED : NEEDS_MORE;
    }
    const stp_points *points = &tile->points;
    if (result == SETTLED)
        qsort(kept, kept_count, sizeof *kept, compare_ids);
    for (size_t i = 0; result == SETTLED && i < points->count; i++)
        if (box_contains(part, (double[3]){points->x[i], points->y[i], points->z[i]}))
            tile->drop[i] = !bsearch(&points->ids[i], kept, kept_count, sizeof *kept, compare_ids);
    free(earlier.first);
    free(earlier.next);
    free(kept);
    return result;
}

static box shrunk_to_points(const box *bounds, const stp_points *points) {
    box shrunk = box_empty();
    for (size_t i = 0; i < points->count; i++) {
        const double at[3] = {points->x[i], points->y[i], points->z[i]};
        if (box_contains(bounds, at))
            box_add(&shrunk, at);
    }
    return shrunk;
}

// A sparse tile can span any number of other files' points, and is then taken in halves.
static bool settle(stp_tile *tile, const box *bounds, double spacing, uint64_t seed) {
    const box part = shrunk_to_points(bounds, &tile->points);
    outcome result = box_is_empty(&part) ? SETTLED : NEEDS_MORE;
    for (int spacings = SPACING_MARGIN; result == NEEDS_MORE; spacings += spacings / 2) {
        const double margin = spacings * spacing;
        voxel_table table = {{grid_of(spacing / VOXELS_PER_SPACING), false, PICK_RANDOM, seed},
                             .most = box_longest_side(&part) > margin ? USUAL_MOST_VOXELS : INT32_MAX};
        const box around = box_grown(&part, margin);
        result = voxels_of_box(&table, tile, &around) && table.count > 0
                     ? play(tile, &table, &part, spacing, margin)
                     : FAILED;
        voxels_free(&table);
        if (table.too_many && table.most == USUAL_MOST_VOXELS) {
            const int axis = box_longest_axis(&part);
            box lower = part, upper = part;
            lower.max[axis] = upper.min[axis] = (part.min[axis] + part.max[axis]) / 2;
            return settle(tile, &lower, spacing, seed) && settle(tile, &upper, spacing, seed);
        }
    }
    return result == SETTLED;
}

bool drop_by_spacing(stp_tile *tile, double spacing, uint64_t seed) {
    const box bounds = bounds_of(&tile->points);
    return settle(tile, &bounds, spacing, seed);
}
