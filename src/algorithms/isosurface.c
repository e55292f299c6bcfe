// Marching cubes with no table: the surface's outline is traced over the faces of each cube. A face is cut by
// its own four values alone, so the cubes on its two sides agree and leave no crack.
#include "algorithms/isosurface.h"

#include "base/vector.h"

#include <stdlib.h>
#include <string.h>

// Each bit of a corner's number is an axis. An edge's is three times its lower corner's, plus its axis.
enum { CORNERS = 8, EDGE_NUMBERS = 3 * CORNERS, MOST_LOOP = 12, BATCH_CORNERS = 3 << 13, TASK_LAYERS = 4 };

// How near to a voxel a vertex may come. Those of different edges then stay apart, even as floats.
static const double NEAREST_SHARE = 2e-3;

typedef struct {
    double triangles, area, volume;
} measures;

typedef struct {
    double threshold;
    measures *measured; // for each task
} extraction;

typedef struct {
    stp_tile *tile;
    double threshold;
    affine placement;
    bool mirrors, failed;
    measures measured;
    size_t count;
    double corners[BATCH_CORNERS][3];
} marcher;

static void flush(marcher *self) {
    self->failed |= !stp_add(self->tile->run, self->tile,
                             (stp_piece){(const double(*)[3])self->corners, .count = self->count});
    self->count = 0;
}

static void add_triangle(marcher *self, const double a[3], const double b[3], const double c[3]) {
    double(*out)[3] = self->corners + self->count, sides[2][3], normal[3];
    affine_apply(&self->placement, a, out[0]);
    affine_apply(&self->placement, b, out[1 + self->mirrors]);
    affine_apply(&self->placement, c, out[2 - self->mirrors]);
    vector_subtract(sides[0], out[1], out[0]);
    vector_subtract(sides[1], out[2], out[0]);
    vector_cross(normal, sides[0], sides[1]);
    self->measured.triangles++;
    self->measured.area += vector_length(normal) / 2;
    self->measured.volume += vector_dot(normal, out[0]) / 6;
    if ((self->count += 3) == BATCH_CORNERS)
        flush(self);
}

// A long loop may cross a face twice. A diagonal could then lie in that face, and be the neighbour's too.
static void fill_loop(marcher *self, double loop[][3], int count) {
    double middle[3] = {0};
    for (int i = 0; count >= 6 && i < count; i++)
        vector_add_scaled(middle, middle, loop[i], 1.0 / count);
    for (int i = 0; count >= 6 && i < count; i++)
        add_triangle(self, middle, loop[i], loop[(i + 1) % count]);
    for (int i = 2; count < 6 && i < count; i++)
        add_triangle(self, loop[0], loop[i - 1], loop[i]);
}

static int edge_between(int a, int b) {
    return 3 * (a & b) + (a ^ b) / 2;
}

// Anticlockwise around a face as seen from outside, the outline runs from where one enters the inside to
// where one leaves it. Two inside corners on a diagonal are joined if the saddle between them is inside too.
static void link_face(const double values[CORNERS], int axis, int side, int next[EDGE_NUMBERS]) {
    const int base = side << axis, u = 1 << (axis + 2 - side) % 3, v = 1 << (axis + 1 + side) % 3,
              ring[4] = {base, base + u, base + u + v, base + v};
    for (int i = 0; i < 4; i++) {
        const int before = ring[i], first = ring[(i + 1) % 4], second = ring[(i + 2) % 4],
                  third = ring[(i + 3) % 4];
        if (values[before] >= 0 || !(values[first] >= 0))
            continue;
        int *to = &next[edge_between(before, first)];
        if (values[second] >= 0)
            *to = values[third] >= 0 ? edge_between(third, before) : edge_between(second, third);
        else if (values[third] >= 0 && values[first] * values[third] > values[before] * values[second])
            *to = edge_between(third, before);
        else
            *to = edge_between(first, second);
    }
}

// `values` are less the threshold. Towards a voxel with none, the surface lies on the face between them.
static void march_cube(marcher *self, const double values[CORNERS], const double lowest[3]) {
    int next[EDGE_NUMBERS];
    memset(next, -1, sizeof next);
    for (int face = 0; face < 6; face++)
        link_face(values, face / 2, face % 2, next);
    for (int start = 0; start < EDGE_NUMBERS; start++) {
        double loop[MOST_LOOP][3];
        int count = 0;
        for (int edge = start, following; (following = next[edge]) >= 0; edge = following, count++) {
            const int corner = edge / 3, along = edge % 3;
            const double from = values[corner], to = values[corner + (1 << along)],
                         share = isfinite(from - to) ? from / (from - to) : 0.5;
            for (int axis = 0; axis < 3; axis++)
                loop[count][axis] = lowest[axis] + (corner >> axis & 1);
            loop[count][along] += fmin(fmax(share, NEAREST_SHARE), 1 - NEAREST_SHARE);
            next[edge] = -1;
        }
        fill_loop(self, loop, count);
    }
}

// Less the threshold, and with a border of no values, which is also all that lies beyond the first and last.
static void read_padded(const marcher *self, size_t padded_index, double *plain, double *out) {
    const size_t *dims = self->tile->run->volume->dims;
    for (size_t i = 0; i < (dims[0] + 2) * (dims[1] + 2); i++)
        out[i] = NAN;
    if (padded_index == 0 || padded_index > dims[2])
        return;
    stp_read_slice(self->tile->run, padded_index - 1, plain);
    for (size_t y = 0; y < dims[1]; y++)
        for (size_t x = 0; x < dims[0]; x++)
            out[(y + 1) * (dims[0] + 2) + x + 1] = *plain++ - self->threshold;
}

static void march_layer(marcher *self, const double *below, const double *above, size_t layer) {
    const size_t *dims = self->tile->run->volume->dims, stride = dims[0] + 2;
    for (size_t y = 0; y <= dims[1]; y++) {
        const double *rows[4] = {below + y * stride, below + (y + 1) * stride, above + y * stride,
                                 above + (y + 1) * stride};
        for (size_t x = 0, left = 0, right; x <= dims[0]; x++, left = right) {
            right = (size_t)(rows[0][x + 1] >= 0) + (rows[1][x + 1] >= 0) + (rows[2][x + 1] >= 0) +
                    (rows[3][x + 1] >= 0);
            if ((left + right) % CORNERS == 0)
                continue;
            double values[CORNERS];
            for (size_t corner = 0; corner < CORNERS; corner++)
                values[corner] = rows[corner / 2][x + corner % 2];
            march_cube(self, values, (double[3]){(double)x - 1, (double)y - 1, (double)layer - 1});
        }
    }
}

static bool march_layers(stp_tile *tile, size_t task, void *user) {
    const extraction *job = user;
    const stp_voxels *volume = tile->run->volume;
    const size_t area = (volume->dims[0] + 2) * (volume->dims[1] + 2), first = task * TASK_LAYERS;
    marcher *self = calloc(1, sizeof *self);
    double *slices = calloc(3 * area, sizeof *slices), cofactors[3][3];
    bool done = self && slices;
    if (done) {
        self->tile = tile;
        self->threshold = job->threshold;
        memcpy(self->placement.rows, volume->placement, sizeof volume->placement);
        self->mirrors = affine_cofactors(&self->placement, cofactors) < 0;
        read_padded(self, first, slices + 2 * area, slices + first % 2 * area);
        for (size_t layer = first; layer < first + TASK_LAYERS && layer <= volume->dims[2]; layer++) {
            double *above = slices + (layer + 1) % 2 * area;
            read_padded(self, layer + 1, slices + 2 * area, above);
            march_layer(self, slices + layer % 2 * area, above, layer);
        }
        flush(self);
        job->measured[task] = self->measured;
        done = !self->failed;
    }
    free(self);
    free(slices);
    return done || stp_fail(tile->run, "not enough memory");
}

bool add_isosurface(const stp_run *run, double threshold) {
    const size_t tasks = run->volume->dims[2] / TASK_LAYERS + 1;
    extraction job = {threshold, calloc(tasks, sizeof *job.measured)};
    if (!job.measured)
        return stp_fail(run, "not enough memory");
    const bool done = stp_spread(run, tasks, march_layers, &job);
    measures all = {0};
    for (const measures *each = job.measured; each < job.measured + tasks; each++)
        all = (measures){all.triangles + each->triangles, all.area + each->area, all.volume + each->volume};
    free(job.measured);
    stp_report(run, "threshold", threshold);
    stp_report(run, "triangles", all.triangles);
    stp_report(run, "area_mm2", all.area);
    stp_report(run, "volume_mm3", all.volume);
    return done && (all.triangles > 0 || stp_fail(run, "no voxel reaches the threshold of %g", threshold));
}
