// The nearest points to a place. Floats find the candidates, and doubles rank them, so the answer is the same
// however the points are cut into cells.
#include "jobs/run/searcher.h"

#include "data/point_split.h"

#include <float.h>
#include <stdlib.h>

enum {
    LEAF_POINTS = 32,
    MOST_RANKED_BY_COUNTING = 128,
    MOST_OPEN_CELLS = 24,
    STACK_SIZE = 7 * 2 * MOST_SPLIT_DEPTH
};

// How much farther than the last one's a search looks first, and the least that it looks in metres.
static const double FIRST_TRY = 1.25, LEAST_TRY = 1e-6;

static void split(const split_columns *points, const stretch *whole, int depth, tree_store *store,
                  bough *out) {
    if (whole->count <= LEAF_POINTS || !(largest(whole->max - whole->min) > 0)) {
        *out = bough_of_leaf((uintptr_t)whole->first << 32 | whole->count << 2, whole->min, whole->max);
        return;
    }
    stretch halves[2];
    bough second;
    halve(points, whole, depth, halves);
    split(points, &halves[0], depth + 1, store, out);
    split(points, &halves[1], depth + 1, store, &second);
    bough_join(out, &second, store);
}

static bool grow_tree(cell_tree *tree, const stp_points *points) {
    const size_t room = split_room(points->count);
    g_autofree float *spare = g_try_new(float, COLUMNS *room);
    if (!spare)
        return false;
    split_columns all;
    memcpy(all.columns, tree->columns, sizeof all.columns);
    lay_out_columns(all.spare, spare, room);
    const double *const axes[3] = {points->x, points->y, points->z};
    for (int axis = 0; axis < 3; axis++) {
        const double origin = tree->origin[axis] = axes[axis][points->count / 2];
        for (size_t i = 0; i < points->count; i++)
            all.columns[axis][i] = (float)(axes[axis][i] - origin);
    }
    for (uint32_t i = 0; i < points->count; i++)
        ((uint32_t *)all.columns[3])[i] = i;
    const stretch whole = measure(&all, 0, points->count);
    bough top;
    split(&all, &whole, 0, &tree->store, &top);
    tree->root = bough_seal(&top, &tree->store).link;
    return !tree->store.failed;
}

typedef struct {
    searcher *self;
    const double *place;
    double upright; // 0 where heights do not count, and else 1
    size_t most, count;
    size_t enough; // candidates, for it to be worth narrowing the search
    double square; // of the radius
} search;

static int compare_candidates(const void *first, const void *second) {
    const candidate *a = first, *b = second;
    const double own[] = {a->square, a->points->x[a->index], a->points->y[a->index], a->points->z[a->index]},
                 other[] = {b->square, b->points->x[b->index], b->points->y[b->index],
                            b->points->z[b->index]};
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        if (own[i] != other[i])
            return own[i] < other[i] ? -1 : 1;
    return (a->points->ids[a->index] > b->points->ids[b->index]) -
           (a->points->ids[a->index] < b->points->ids[b->index]);
}

// A candidate's rank is the number of those before it, which takes no branch to find.
static void rank_by_counting(searcher *self, size_t count) {
    const candidate *candidates = self->candidates;
    float *keys = self->keys;
    for (size_t i = 0; i < count; i++)
        keys[i] = (float)candidates[i].square;
    for (size_t first = 0; first < count; first += LANES) {
        const f32x8 own = load_f32x8(keys + first);
        i32x8 ranks = {0}, equals = {0};
        for (size_t other = 0; other < count; other++) {
            ranks -= keys[other] < own;
            equals -= keys[other] == own;
        }
        store_x8(self->pending + first, ranks);
        for (unsigned tied = lane_bits((equals > 1) & (LANE_INDICES < (int32_t)(count - first))); tied;
             tied &= tied - 1) {
            const size_t i = first + (size_t)__builtin_ctz(tied);
            for (size_t other = 0; other < count; other++)
                self->pending[i] +=
                    keys[other] == keys[i] && compare_candidates(&candidates[other], &candidates[i]) < 0;
        }
    }
    for (size_t i = 0; i < count; i++)
        self->ranked[self->pending[i]] = candidates[i];
    self->candidates = self->ranked;
    self->ranked = (candidate *)candidates;
}

static void keep_nearest(search *job) {
    if (job->count <= MOST_RANKED_BY_COUNTING)
        rank_by_counting(job->self, job->count);
    else
        qsort(job->self->candidates, job->count, sizeof(candidate), compare_candidates);
    job->count = MIN(job->count, job->most);
    job->square = job->count == job->most ? job->self->candidates[job->most - 1].square : job->square;
}

ALWAYS_INLINE void measure_pending(search *job, const stp_points *points, size_t pending) {
    candidate *candidates = job->self->candidates + job->count;
    size_t kept = 0;
    for (size_t i = 0; i < pending; i++) {
        const size_t index = job->self->pending[i];
        const double x = points->x[index] - job->place[0], y = points->y[index] - job->place[1],
                     z = (points->z[index] - job->place[2]) * job->upright;
        candidates[i] = (candidate){x * x + y * y + z * z, points, index};
        kept += candidates[i].square <= job->square;
    }
    // Only rounding lets one through that is too far.
    for (size_t i = 0, next = 0; UNLIKELY(kept < pending) && i < pending; i++)
        if (candidates[i].square <= job->square)
            candidates[next++] = candidates[i];
    job->count += kept;
}

// A little more than the radius, for what floats round away at that place.
static float float_limit(const search *job, vec place) {
    const float radius =
        sqrtf((float)job->square) * 1.000002F + (fabsf(place[0]) + fabsf(place[1]) + fabsf(place[2])) * 4e-7F;
    return radius * radius;
}

typedef struct {
    tree_link link;
    float square;
} waiting_box;

ALWAYS_INLINE waiting_box *stack_children(const tree_node *node, const f32x8 place[3], float upright,
                                          float limit, waiting_box *top) {
    f32x8 squares = {0};
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        const f32x8 gap = max_f32(max_f32(load_f32x8(node->planes[axis][0]) - place[axis],
                                          place[axis] - load_f32x8(node->planes[axis][1])),
                                  all_f32(0));
        squares += axis < 2 ? gap * gap : min_f32(gap * gap, all_f32(FLT_MAX)) * upright;
    }
    const waiting_box *first = top;
    for (unsigned bits = lane_bits((squares <= limit) & (squares < INFINITY)); bits; bits &= bits - 1) {
        const int lane = __builtin_ctz(bits);
        const waiting_box child = {node->links[0][lane] | (uint64_t)node->links[1][lane] << 32,
                                   squares[lane]};
        // The nearest stays on top.
        const bool under = top > first && top[-1].square < child.square;
        top[0] = top[-1];
        top[-under] = child;
        top++;
    }
    return top;
}

ALWAYS_INLINE size_t scan_leaf(const cell_tree *tree, size_t first, size_t count, const f32x8 place[3],
                               float upright, float limit, uint32_t *out) {
    size_t found = 0;
    for (size_t i = 0; i < count; i += LANES) {
        const f32x8 x = load_f32x8(tree->columns[0] + first + i) - place[0],
                    y = load_f32x8(tree->columns[1] + first + i) - place[1],
                    z = (load_f32x8(tree->columns[2] + first + i) - place[2]) * upright;
        const unsigned bits =
            lane_bits((x * x + y * y + z * z <= limit) & (LANE_INDICES < (int32_t)(count - i)));
        store_packed(out + found, load_i32x8(tree->columns[3] + first + i), packing_of(bits));
        found += (size_t)__builtin_popcount(bits);
    }
    return found;
}

static bool search_cell(search *job, const nearby_cell *cell) {
    searcher *self = job->self;
    const cell_tree *tree = cell->tree;
    const vec own = to_vec((double[3]){job->place[0] - tree->origin[0], job->place[1] - tree->origin[1],
                                       (job->place[2] - tree->origin[2]) * job->upright});
    const f32x8 place[3] = {all_f32(own[0]), all_f32(own[1]), all_f32(own[2])};
    const float upright = (float)job->upright;
    float limit = float_limit(job, own);
    waiting_box stack[STACK_SIZE], *top = stack + 1;
    size_t pending = 0;
    stack[0] = *top++ = (waiting_box){tree->root, 0};
    while (--top > stack) {
        if (top->square > limit)
            continue;
        if (!(top->link & LEAF_TAG)) {
            top = stack_children((const tree_node *)top->link, place, upright, limit,
                                 top); // NOLINT(performance-no-int-to-ptr)
            continue;
        }
        // The points of a larger leaf all lie in one place, and the first have the lowest ids.
        const size_t count = MIN((uint32_t)top->link >> 2, MAX(job->most, LEAF_POINTS));
        if (UNLIKELY(job->count + pending + count + LANES > self->room) &&
            !searcher_make_room(self, job->count + pending + count))
            return false;
        pending += scan_leaf(tree, top->link >> 32, count, place, upright, limit, self->pending + pending);
        if (job->count + pending < job->enough)
            continue;
        measure_pending(job, cell->points, pending);
        keep_nearest(job);
        pending = 0;
        limit = float_limit(job, own);
    }
    measure_pending(job, cell->points, pending);
    return true;
}

static double square_to(const search *job, const box *bounds) {
    double gaps[3];
    for (int axis = 0; axis < 3; axis++)
        gaps[axis] = job->place[axis] - MIN(MAX(job->place[axis], bounds->min[axis]), bounds->max[axis]);
    return gaps[0] * gaps[0] + gaps[1] * gaps[1] + gaps[2] * gaps[2] * job->upright;
}

static box box_around(const search *job, double radius) {
    const double *place = job->place, height = job->upright > 0 ? radius : INFINITY;
    return (box){{place[0] - radius, place[1] - radius, place[2] - height},
                 {place[0] + radius, place[1] + radius, place[2] + height}};
}

// The nearest cell comes first, so that it may spare opening the others.
static bool search_within(search *job, double radius) {
    searcher *self = job->self;
    const box needed = box_around(job, radius);
    if (UNLIKELY(!box_contains(&self->reach, needed.min) || !box_contains(&self->reach, needed.max) ||
                 self->open_count > MOST_OPEN_CELLS ||
                 self->reach_margin > MAX(self->usual_margin, radius)) &&
        !searcher_reach(self, &needed, radius))
        return false;
    job->count = 0;
    job->square = radius * radius;
    nearby_cell *cells = (nearby_cell *)(void *)self->nearby->data;
    size_t nearest = 0, reached = 0;
    double least = INFINITY;
    for (size_t i = 0; i < self->nearby->len; i++) {
        const double square = square_to(job, &cells[i].bounds);
        reached += square <= job->square;
        nearest = square < least ? i : nearest;
        least = MIN(least, square);
    }
    for (size_t i = 0, turns = reached > 1 ? self->nearby->len : reached; i < turns; i++) {
        nearby_cell *cell = &cells[i == 0 ? nearest : i == nearest ? 0 : i];
        if (i > 0 && square_to(job, &cell->bounds) > job->square)
            continue;
        if ((UNLIKELY(!cell->tree) && !searcher_open(self, cell)) || !search_cell(job, cell))
            return false;
    }
    return true;
}

static stp_neighbors find(searcher *self, const stp_query *query, const double place[3]) {
    search job = {self, place, query->flat ? 0 : 1, query->most,
                  .enough = query->most < SIZE_MAX / 4 ? 3 * query->most + LANES : SIZE_MAX};
    const double apart[3] = {place[0] - self->last_place[0], place[1] - self->last_place[1],
                             (place[2] - self->last_place[2]) * job.upright};
    const bool follows = self->last_query.most == query->most && self->last_query.flat == query->flat &&
                         !isnan(self->last_distance);
    // The last one's neighbours lie within this.
    const double sure = follows ? (self->last_distance + vector_length(apart)) * (1 + 1e-12) : INFINITY;
    double radius = follows                   ? MIN(self->last_distance * FIRST_TRY, sure)
                    : isfinite(query->radius) ? query->radius
                                              : self->usual_margin / 32;
    for (bool last = false; !last && job.count < job.most;) {
        radius = MIN(MAX(radius, LEAST_TRY), query->radius);
        if (!search_within(&job, radius))
            return (stp_neighbors){0};
        // A sphere holds the cube whose side is its radius.
        const box inner = box_around(&job, radius / 2);
        last = radius >= query->radius || !(radius < 1e18) ||
               (job.count < job.most && radius > 4 * self->usual_margin && searcher_covers_all(self, &inner));
        radius = radius < sure ? MIN(MAX(2 * radius, self->usual_margin / 256), sure) : 2 * radius;
    }
    keep_nearest(&job);
    for (size_t i = 0; i < job.count; i++) {
        const candidate *each = &self->candidates[i];
        self->found[i] = (stp_neighbor){each->points->x[each->index],
                                        each->points->y[each->index],
                                        each->points->z[each->index],
                                        sqrt(each->square),
                                        each->points,
                                        each->index};
    }
    self->last_query = *query;
    self->last_distance = job.count == job.most ? self->found[job.count - 1].distance : NAN;
    memcpy(self->last_place, place, sizeof self->last_place);
    return (stp_neighbors){job.count, self->found};
}

const neighbor_kernels SIMD_NAME(neighbor_kernel_table) = {find, grow_tree};
