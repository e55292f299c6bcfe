// The grid is made in square blocks, each by the tile that holds the point nearest to its middle. A height
// depends on its place alone, so blocks meet exactly.
#include "algorithms/terrain_mesh.h"

#include "algorithms/triangulated.h"

#include <string.h>

enum { BLOCK = 16 };

typedef struct {
    stp_tile *tile;
    double cell, max_gap, triangles;
} mesher;

// Of a cell with three corners, the half between them is kept.
static size_t add_cell(const double *const ring[4], double out[][3]) {
    const double *known[4];
    size_t count = 0, written = 0;
    for (int i = 0; i < 4; i++)
        if (!isnan(ring[i][2]))
            known[count++] = ring[i];
    for (size_t last = 2; last < count; last++) {
        memcpy(out[written++], known[0], sizeof *out);
        memcpy(out[written++], known[last - 1], sizeof *out);
        memcpy(out[written++], known[last], sizeof *out);
    }
    return written;
}

static bool add_block(mesher *self, int64_t column, int64_t row) {
    double nodes[BLOCK + 1][BLOCK + 1][3], corners[6 * BLOCK * BLOCK][3];
    size_t count = 0;
    for (int y = 0; y <= BLOCK; y++) {
        for (int x = 0; x <= BLOCK; x++) {
            double *node = nodes[y][x];
            node[0] = (double)(column * BLOCK + x) * self->cell;
            node[1] = (double)(row * BLOCK + y) * self->cell;
            node[2] = triangulated_height(self->tile, STP_INPUT, node[0], node[1], self->max_gap);
            if (x > 0 && y > 0)
                count +=
                    add_cell((const double *[]){nodes[y - 1][x - 1], nodes[y - 1][x], node, nodes[y][x - 1]},
                             corners + count);
        }
    }
    self->triangles += (double)count / 3;
    return stp_add(self->tile->run, self->tile,
                   (stp_piece){(const double(*)[3])corners, count,
                               .order = (int64_t)(((uint64_t)row << 32) + (uint64_t)column)});
}

static bool holds(const stp_points *points, const stp_neighbor *point) {
    if (point->x < points->min[0] || point->x > points->max[0] || point->y < points->min[1] ||
        point->y > points->max[1])
        return false;
    const uint64_t id = point->points->ids[point->index];
    for (size_t i = 0; i < points->count; i++)
        if (points->ids[i] == id)
            return true;
    return false;
}

// The blocks from `first` to `last` are halved until they are one, or far from any point.
static bool add_blocks(mesher *self, const int64_t first[2], const int64_t last[2]) {
    const double side = BLOCK * self->cell,
                 reach =
                     hypot((double)(last[0] - first[0] + 1), (double)(last[1] - first[1] + 1)) * side / 2 +
                     self->max_gap;
    const stp_neighbors near =
        stp_find(self->tile, (stp_query){STP_INPUT, 1, reach, true},
                 (double)(first[0] + last[0] + 1) * side / 2, (double)(first[1] + last[1] + 1) * side / 2, 0);
    if (near.count == 0)
        return true;
    const int axis = last[1] - first[1] > last[0] - first[0];
    if (last[axis] == first[axis])
        return !holds(&self->tile->points, near.at) || add_block(self, first[0], first[1]);
    int64_t before[2] = {last[0], last[1]}, after[2] = {first[0], first[1]};
    before[axis] = first[axis] + (last[axis] - first[axis]) / 2;
    after[axis] = before[axis] + 1;
    return add_blocks(self, first, before) && add_blocks(self, after, last);
}

bool add_terrain_mesh(stp_tile *tile, double cell, double max_gap, double *triangles) {
    mesher self = {tile, cell, max_gap, 0};
    int64_t first[2], last[2];
    for (int axis = 0; axis < 2; axis++) {
        const double low = (tile->points.min[axis] - max_gap) / (BLOCK * cell),
                     high = (tile->points.max[axis] + max_gap) / (BLOCK * cell);
        if (!(fmax(-low, high) < 1e14))
            return stp_fail(tile->run, "the points lie too far out for a cell of %g m", cell);
        first[axis] = (int64_t)floor(low) - 1;
        last[axis] = (int64_t)floor(high) + 1;
    }
    const bool added = add_blocks(&self, first, last);
    *triangles = self.triangles;
    return added;
}
