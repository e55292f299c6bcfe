#include "data/space_cuts.h"

#include <string.h>

enum { MOST_DEPTH = 48 };

typedef struct {
    space_cuts out;
    size_t most_in_cell;
    bool as_floats;
} cutting;

static size_t partition(double (*samples)[3], size_t count, const space_cut *cut) {
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        double sample[3];
        memcpy(sample, samples[i], sizeof sample);
        memmove(samples[i], samples[below], sizeof sample);
        memcpy(samples[below], sample, sizeof sample);
        below += sample[cut->axis] < cut->limit;
    }
    return below;
}

static void cut_space(cutting *job, double (*samples)[3], size_t count, box space, int depth) {
    box bounds = box_empty();
    for (size_t i = 0; i < count; i++)
        box_add(&bounds, samples[i]);
    const int axis = box_longest_axis(&bounds);
    const double middle = count > 0 ? (bounds.min[axis] + bounds.max[axis]) / 2 : 0;
    const space_cut made = {job->as_floats ? (float)middle : middle, axis, 0, job->out.cells->len};
    const size_t index = job->out.cuts->len, below = partition(samples, count, &made);
    g_array_append_val(job->out.cuts, made);
    if (count <= job->most_in_cell || below == 0 || below == count || depth == MOST_DEPTH) {
        g_array_append_val(job->out.cells, space);
        return;
    }
    box upper = space;
    space.max[axis] = upper.min[axis] = made.limit;
    cut_space(job, samples, below, space, depth + 1);
    g_array_index(job->out.cuts, space_cut, index).second = job->out.cuts->len;
    cut_space(job, samples + below, count - below, upper, depth + 1);
}

space_cuts space_cuts_make(double (*samples)[3], size_t count, size_t most_in_cell, bool as_floats) {
    cutting job = {{g_array_new(FALSE, FALSE, sizeof(space_cut)), g_array_new(FALSE, FALSE, sizeof(box))},
                   most_in_cell,
                   as_floats};
    cut_space(&job, samples, count, (box){{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}},
              0);
    return job.out;
}

void space_cuts_free(space_cuts *space) {
    g_clear_pointer(&space->cuts, g_array_unref);
    g_clear_pointer(&space->cells, g_array_unref);
}

static void add_cells(const space_cuts *space, const space_cut *cut, const box *bounds, GArray *cells) {
    if (!cut->second) {
        g_array_append_val(cells, cut->cell);
        return;
    }
    if (bounds->min[cut->axis] < cut->limit)
        add_cells(space, cut + 1, bounds, cells);
    if (bounds->max[cut->axis] >= cut->limit)
        add_cells(space, space_cut_at(space, cut->second), bounds, cells);
}

void space_cells_in(const space_cuts *space, const box *bounds, GArray *cells) {
    add_cells(space, space_cut_at(space, 0), bounds, cells);
}
