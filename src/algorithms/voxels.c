#include "algorithms/voxels.h"

#include <stdlib.h>

enum { FIRST_SLOT_BITS = 14, SLOTS_PER_VOXEL = 4 };

double random_at(const double at[3], uint64_t seed) {
    // Steps of 10 micrometres hide how the file's units were rounded.
    const grid fine = {1e-5, 1e5, 5e-6};
    const int64_t place[3] = {grid_cell(&fine, at[0]), grid_cell(&fine, at[1]), grid_cell(&fine, at[2])};
    const uint64_t hash = grid_hash(place);
    return (double)(grid_hash((int64_t[3]){(int64_t)(hash >> 32), (int64_t)hash, (int64_t)seed}) >> 11) *
           0x1p-53;
}

int voxel_compare(const void *a, const void *b) {
    const voxel *one = a, *other = b;
    if (one->rank != other->rank)
        return one->rank < other->rank ? -1 : 1;
    for (int axis = 0; axis < 3; axis++)
        if (one->at[axis] != other->at[axis])
            return one->at[axis] < other->at[axis] ? -1 : 1;
    return (one->id > other->id) - (one->id < other->id);
}

box voxels_around(const voxel_rule *rule, const box *bounds) {
    box around = {{0, 0, -INFINITY}, {0, 0, INFINITY}};
    for (int axis = 0; axis < 3 - rule->columns; axis++) {
        around.min[axis] = grid_before(&rule->cells, grid_cell(&rule->cells, bounds->min[axis]));
        around.max[axis] = grid_after(&rule->cells, grid_cell(&rule->cells, bounds->max[axis]));
    }
    return around;
}

static inline double rank_of(const voxel_rule *rule, const double at[3], const int64_t place[3]) {
    if (rule->pick != PICK_MIDDLE)
        return rule->pick == PICK_LOWEST    ? at[2]
               : rule->pick == PICK_HIGHEST ? -at[2]
                                            : random_at(at, rule->seed);
    const double side = rule->cells.side, x = at[0] - ((double)place[0] + 0.5) * side,
                 y = at[1] - ((double)place[1] + 0.5) * side,
                 z = rule->columns ? 0 : at[2] - ((double)place[2] + 0.5) * side;
    return x * x + y * y + z * z;
}

static inline uint32_t *slot_of(const voxel_table *table, const int64_t place[3]) {
    size_t slot = grid_hash(place) >> (64 - table->slot_bits);
    while (table->slots[slot] && !same_place(table->voxels[table->slots[slot] - 1].place, place))
        slot = (slot + 1) & (((size_t)1 << table->slot_bits) - 1);
    return &table->slots[slot];
}

static bool grow(voxel_table *table) {
    table->slot_bits = table->room ? table->slot_bits + 1 : FIRST_SLOT_BITS;
    table->room = ((size_t)1 << table->slot_bits) / SLOTS_PER_VOXEL;
    table->too_many = table->count >= table->most;
    voxel *grown = table->too_many ? NULL : realloc(table->voxels, table->room * sizeof *grown);
    table->voxels = grown ? grown : table->voxels;
    free(table->slots);
    table->slots = grown ? calloc(table->room * SLOTS_PER_VOXEL, sizeof *table->slots) : NULL;
    for (size_t i = 0; table->slots && i < table->count; i++)
        *slot_of(table, table->voxels[i].place) = (uint32_t)i + 1;
    return table->slots != NULL;
}

typedef struct {
    voxel_table *table;
    box within;
    bool adds;               // voxels that the table lacks
    const stp_points *known; // these have been offered
    uint32_t *indices;       // or NULL
} offering;

static bool offer(void *user, const stp_points *points) {
    const offering job = *(const offering *)user;
    voxel_table *table = job.table;
    const voxel_rule rule = table->rule;
    if (job.known && points->ids == job.known->ids)
        return true;
    for (size_t i = 0; i < points->count; i++) {
        const double at[3] = {points->x[i], points->y[i], points->z[i]};
        if (!box_contains(&job.within, at))
            continue;
        if (table->count == table->room && !grow(table))
            return false;
        int64_t place[3];
        voxel_place(&rule, at, place);
        uint32_t *slot = slot_of(table, place);
        if (!*slot && !job.adds)
            continue;
        const double rank = rank_of(&rule, at, place);
        if (!*slot || rank <= table->voxels[*slot - 1].rank) {
            const voxel offered = {
                {place[0], place[1], place[2]}, rank, {at[0], at[1], at[2]}, points->ids[i]};
            if (!*slot)
                table->voxels[(*slot = (uint32_t)++table->count) - 1] = offered;
            else if (voxel_compare(&offered, &table->voxels[*slot - 1]) < 0)
                table->voxels[*slot - 1] = offered;
        }
        if (job.indices)
            job.indices[i] = *slot - 1;
    }
    return true;
}

bool voxels_of_tile(voxel_table *table, stp_tile *tile, uint32_t *indices) {
    const box own = bounds_of(&tile->points), around = voxels_around(&table->rule, &own);
    return offer(&(offering){table, around, true, NULL, indices}, &tile->points) &&
           stp_visit(tile, STP_INPUT, around.min, around.max, offer,
                     &(offering){table, around, false, &tile->points, NULL});
}

bool voxels_of_box(voxel_table *table, stp_tile *tile, const box *bounds) {
    return stp_visit(tile, STP_INPUT, bounds->min, bounds->max, offer,
                     &(offering){table, *bounds, true, NULL, NULL});
}

void voxels_free(voxel_table *table) {
    free(table->voxels);
    free(table->slots);
}
