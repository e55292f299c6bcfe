// Triangles into a tile's depths and ids. Corners are rounded to SUBPIXELS and all tests on them are exact,
// so that each sample along a shared edge belongs to just one triangle. Small triangles are drawn eight at
// a time, and the others row by row.
#include "render/cpu/triangle_frame.h"

enum { SMALL_PIXELS = 7, SOLID_WIRE_PIXELS = 2, MOST_HITS = 1024 };

// In pixels from the middle. Corners beyond the first are clipped, to the second.
static const float FARTHEST_CORNER = 12000, CLIPPING_REACH = 14000;

// x and y in SUBPIXELS, and what is linear between corners: depth, or in a perspective its reciprocal.
// x is NAN where the corner needs clipping.
typedef f32x4 corner;

typedef struct {
    surface_tile *cells;
    const view *looking;
    const visible_patch *seen;
    uint32_t first_id;
    bool peeling;
    corner corners[MOST_PATCH_VERTICES];
    int32_t hit_cells[MOST_HITS + LANES], hit_ids[MOST_HITS + LANES];
    float hit_depths[MOST_HITS + LANES];
    int hit_count;
} patch_work;

typedef struct {
    f32x8 x, y, linear;
} corner_lanes;

ALWAYS_INLINE corner_lanes snap(const view *looking, eye_points eye, float reach) {
    f32x8 shrink = looking->orthographic ? all_f32(1) : 1 / eye.depth, x = eye.x * shrink, y = eye.y * shrink;
    i32x8 inside = (max_f32(x, -x) <= reach) & (max_f32(y, -y) <= reach);
    if (!looking->orthographic)
        inside &= eye.depth >= looking->near;
    x = select_f32(inside, x, all_f32(0)) * SUBPIXELS + ((float)looking->width * SUBPIXELS + 1) / 2;
    y = select_f32(inside, y, all_f32(0)) * SUBPIXELS + ((float)looking->height * SUBPIXELS + 1) / 2;
    return (corner_lanes){select_f32(inside, to_f32(to_i32(x)), all_f32(NAN)), to_f32(to_i32(y)),
                          looking->orthographic ? max_f32(eye.depth, all_f32(looking->near)) : shrink};
}

#define LOW_PAIRS(a, b) __builtin_shufflevector(a, b, 0, 8, 1, 9, 4, 12, 5, 13)
#define HIGH_PAIRS(a, b) __builtin_shufflevector(a, b, 2, 10, 3, 11, 6, 14, 7, 15)

// Within each half, lane i of row j becomes lane j of row i.
ALWAYS_INLINE void transpose_halves(f32x8 rows[4]) {
    f32x8 a = LOW_PAIRS(rows[0], rows[2]), b = LOW_PAIRS(rows[1], rows[3]), c = HIGH_PAIRS(rows[0], rows[2]),
          d = HIGH_PAIRS(rows[1], rows[3]);
    rows[0] = LOW_PAIRS(a, b);
    rows[1] = HIGH_PAIRS(a, b);
    rows[2] = LOW_PAIRS(c, d);
    rows[3] = HIGH_PAIRS(c, d);
}

static void project_vertices(patch_work *work, const patch *source) {
    const view looking = *work->looking;
    const planned_surface planned = *work->seen->planned;
    const int32_t *x = source->coordinates, *y = x + source->vertex_count, *z = y + source->vertex_count;
    for (int i = 0; i < source->vertex_count; i += LANES) {
        corner_lanes snapped = snap(&looking,
                                    surface_to_eye(&planned, looking.orthographic, load_i32x8(x + i),
                                                   load_i32x8(y + i), load_i32x8(z + i)),
                                    FARTHEST_CORNER);
        f32x8 rows[4] = {snapped.x, snapped.y, snapped.linear, snapped.linear};
        transpose_halves(rows);
#pragma GCC unroll 4
        for (int row = 0; row < 4; row++) {
            work->corners[i + row] = __builtin_shufflevector(rows[row], rows[row], 0, 1, 2, 3);
            work->corners[i + row + 4] = __builtin_shufflevector(rows[row], rows[row], 4, 5, 6, 7);
        }
    }
}

ALWAYS_INLINE corner_lanes gather_corners(const patch_work *work, const uint16_t (*triangles)[3], int which) {
    f32x8 rows[4];
#pragma GCC unroll 4
    for (int row = 0; row < 4; row++)
        rows[row] =
            join_halves(work->corners[triangles[row][which]], work->corners[triangles[row + 4][which]]);
    transpose_halves(rows);
    return (corner_lanes){rows[0], rows[1], rows[2]};
}

ALWAYS_INLINE void commit_hits_between(patch_work *work, bool peeling) {
    surface_tile *cells = work->cells;
    for (int i = 0; i < work->hit_count; i++) {
        // Positive floats keep their order as integers, with which the choice needs no branch.
        int32_t cell = work->hit_cells[i], depth, old, floor;
        memcpy(&depth, &work->hit_depths[i], sizeof depth);
        memcpy(&old, &cells->depths[cell], sizeof old);
        memcpy(&floor, &cells->floors[cell], sizeof floor);
        int32_t wins = -((depth < old) & (!peeling || depth > floor));
        old ^= (old ^ depth) & wins;
        memcpy(&cells->depths[cell], &old, sizeof old);
        cells->ids[cell] ^= (cells->ids[cell] ^ (uint32_t)work->hit_ids[i]) & (uint32_t)wins;
    }
}

static void commit_hits(patch_work *work) {
    for (int i = 0; !work->looking->orthographic && i < work->hit_count; i += LANES)
        store_x8(work->hit_depths + i, (i32x8)(1 / load_f32x8(work->hit_depths + i)));
    if (work->peeling)
        commit_hits_between(work, true);
    else
        commit_hits_between(work, false);
    work->hit_count = 0;
}

// Eight small triangles, all turned the same way.
typedef struct {
    corner_lanes at[3];
    f32x8 area;
    f32x8 least[3];                 // 0 for an edge that owns the samples on it, and else 1
    f32x8 across[2], down[2];       // how the first two edges change from pixel to pixel
    f32x8 slopes[2];                // of the linear depth, with those two
    i32x8 left, top, right, bottom; // within the tile, in SUBPIXELS
    i32x8 ids, drawn;
} small_triangles;

ALWAYS_INLINE void draw_small_sample(patch_work *work, const small_triangles *set, int sample) {
    const surface_tile *cells = work->cells;
    const int offset_x = sample_offset(cells->samples, sample, 0),
              offset_y = sample_offset(cells->samples, sample, 1);
    i32x8 column = (set->left + (SUBPIXELS - 1 - offset_x)) >> 8,
          row = (set->top + (SUBPIXELS - 1 - offset_y)) >> 8;
    i32x8 columns = ((set->right - offset_x) >> 8) - column, rows = ((set->bottom - offset_y) >> 8) - row;
    rows |= ~set->drawn | columns >> 31; // how many more there are, so negative for none
    f32x8 x = to_f32(column * SUBPIXELS + offset_x), y = to_f32(row * SUBPIXELS + offset_y), first[2];
    for (int i = 0; i < 2; i++) {
        const corner_lanes *from = &set->at[i + 1], *to = &set->at[(i + 2) % 3];
        first[i] = (from->x - x) * (to->y - y) - (from->y - y) * (to->x - x);
    }
    i32x8 first_cell = row * SURFACE_TILE_WIDTH + column +
                       (sample * PLANE_CELLS - cells->top * SURFACE_TILE_WIDTH - cells->left);
    int count = work->hit_count;
    do {
        f32x8 a = first[0], b = first[1];
        i32x8 cell = first_cell, left = columns | rows >> 31;
        do {
            unsigned inside = lane_bits(~left & (a >= set->least[0]) & (b >= set->least[1]) &
                                        (set->area - a - b >= set->least[2]));
            lane_packing packing = packing_of(inside);
            store_packed(work->hit_cells + count, cell, packing);
            store_packed(work->hit_ids + count, set->ids, packing);
            store_packed(work->hit_depths + count,
                         (i32x8)(set->at[2].linear + (a * set->slopes[0] + b * set->slopes[1])), packing);
            count += __builtin_popcount(inside);
            a += set->across[0];
            b += set->across[1];
            cell += 1;
            left -= 1;
        } while (lane_bits(left) != 0xFF);
        first[0] += set->down[0];
        first[1] += set->down[1];
        first_cell += SURFACE_TILE_WIDTH;
        rows -= 1;
    } while (lane_bits(rows) != 0xFF);
    work->hit_count = count;
}

ALWAYS_INLINE void swap_where(i32x8 condition, f32x8 *a, f32x8 *b) {
    i32x8 difference = ((i32x8)*a ^ (i32x8)*b) & condition;
    *a = (f32x8)((i32x8)*a ^ difference);
    *b = (f32x8)((i32x8)*b ^ difference);
}

ALWAYS_INLINE void draw_small(patch_work *work, small_triangles *set) {
    corner_lanes *at = set->at;
    i32x8 backwards = set->area < 0;
    swap_where(backwards, &at[0].x, &at[1].x);
    swap_where(backwards, &at[0].y, &at[1].y);
    swap_where(backwards, &at[0].linear, &at[1].linear);
    set->area = max_f32(set->area, -set->area);
    f32x8 per_area = 1 / set->area;
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        f32x8 across = (at[(i + 1) % 3].y - at[(i + 2) % 3].y) * SUBPIXELS,
              along = at[(i + 2) % 3].x - at[(i + 1) % 3].x;
        set->least[i] = (f32x8)((across * (2 * SMALL_PIXELS) + along <= 0) & (i32x8)all_f32(1));
        if (i == 2)
            break;
        set->across[i] = across;
        set->down[i] = along * SUBPIXELS;
        set->slopes[i] = (at[i].linear - at[2].linear) * per_area;
    }
    for (int sample = 0; sample < work->cells->samples; sample++) {
        if (UNLIKELY(work->hit_count > MOST_HITS - LANES * (SMALL_PIXELS + 1) * (SMALL_PIXELS + 1)))
            commit_hits(work);
        draw_small_sample(work, set, sample);
    }
}

// A triangle of any size. Doubles hold the products of its coordinates exactly.
typedef struct {
    double edges[3][3];           // factors for x and y in SUBPIXELS, and a constant; not negative inside
    double slope[2], linear;      // of the linear depth, and its value at the picture's corner
    float lowest, highest;        // of the linear depth
    int left, top, right, bottom; // in the tile, both ends included
    uint32_t id;
    const triangle_frame *wire; // the distances from its edges, or NULL
} large_triangle;

ALWAYS_INLINE void fill_span(const patch_work *work, const large_triangle *large, int sample, int y,
                             int first, int last) {
    surface_tile *cells = work->cells;
    double offset_x = sample_offset(cells->samples, sample, 0),
           exact_y = y * SUBPIXELS + sample_offset(cells->samples, sample, 1);
    const float start = (float)(large->linear + large->slope[0] * (cells->left * SUBPIXELS + offset_x) +
                                large->slope[1] * exact_y),
                step = (float)(large->slope[0] * SUBPIXELS);
    const bool orthographic = work->looking->orthographic, peeling = work->peeling;
    const int row = sample * PLANE_CELLS + (y - cells->top) * SURFACE_TILE_WIDTH;
    const large_triangle own = *large;
    for (int x = first & -LANES; x <= last; x += LANES) {
        i32x8 columns = LANE_INDICES + x;
        f32x8 linear =
            min_f32(max_f32(start + to_f32(columns) * step, all_f32(own.lowest)), all_f32(own.highest));
        f32x8 depth = orthographic ? linear : 1 / linear, old = load_f32x8(cells->depths + row + x);
        i32x8 wins = (columns >= first) & (columns <= last) & (depth < old);
        if (peeling)
            wins &= depth > load_f32x8(cells->floors + row + x);
        if (own.wire)
            wins &= nearest_edge(own.wire, to_f32(columns + cells->left) + (float)offset_x / SUBPIXELS,
                                 (float)exact_y / SUBPIXELS) < work->seen->planned->edge_reach;
        store_x8(cells->depths + row + x, (i32x8)select_f32(wins, depth, old));
        store_x8(cells->ids + row + x,
                 select_i32(wins, (i32x8){0} + (int32_t)own.id, load_i32x8(cells->ids + row + x)));
    }
}

static void fill_rows(const patch_work *work, const large_triangle *large, int sample) {
    const surface_tile *cells = work->cells;
    double values[3]; // at the row's first sample in the tile
    for (int i = 0; i < 3; i++)
        values[i] =
            large->edges[i][0] * (cells->left * SUBPIXELS + sample_offset(cells->samples, sample, 0)) +
            large->edges[i][1] * (large->top * SUBPIXELS + sample_offset(cells->samples, sample, 1)) +
            large->edges[i][2];
    for (int y = large->top; y <= large->bottom; y++) {
        double first = large->left - cells->left, last = large->right - cells->left;
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++) {
            double step = large->edges[i][0] * SUBPIXELS, crossing = -values[i] / step;
            if (step > 0)
                first = MAX(first, crossing);
            else
                last = step < 0 ? MIN(last, crossing) : values[i] < 0 ? -1 : last;
            values[i] += large->edges[i][1] * SUBPIXELS;
        }
        if (first <= last)
            fill_span(work, large, sample, y, (int)first + ((int)first < first), (int)last);
    }
}

static void draw_large(const patch_work *work, corner a, corner b, corner c, uint32_t id,
                       const triangle_frame *wire) {
    const surface_tile *cells = work->cells;
    double area =
        ((double)b[0] - a[0]) * ((double)c[1] - a[1]) - ((double)b[1] - a[1]) * ((double)c[0] - a[0]);
    if (!(fabs(area) > 0))
        return;
    const corner at[3] = {a, area > 0 ? b : c, area > 0 ? c : b};
    const double depths[3] = {a[2], area > 0 ? b[2] : c[2], area > 0 ? c[2] : b[2]};
    large_triangle large = {.lowest = MIN(MIN(a[2], b[2]), c[2]),
                            .highest = MAX(MAX(a[2], b[2]), c[2]),
                            .left = MAX((int)MIN(MIN(a[0], b[0]), c[0]) >> 8, cells->left),
                            .top = MAX((int)MIN(MIN(a[1], b[1]), c[1]) >> 8, cells->top),
                            .right = MIN((int)MAX(MAX(a[0], b[0]), c[0]) >> 8, cells->right - 1),
                            .bottom = MIN((int)MAX(MAX(a[1], b[1]), c[1]) >> 8, cells->bottom - 1),
                            .id = id,
                            .wire = wire};
    for (int i = 0; i < 3; i++) {
        const corner from = at[(i + 1) % 3], to = at[(i + 2) % 3];
        double *edge = large.edges[i], weight = (depths[i] - a[2]) / fabs(area);
        edge[0] = (double)from[1] - to[1];
        edge[1] = (double)to[0] - from[0];
        edge[2] = (double)from[0] * to[1] - (double)from[1] * to[0] -
                  !(edge[0] > 0 || (edge[0] == 0 && edge[1] > 0));
        large.slope[0] += edge[0] * weight;
        large.slope[1] += edge[1] * weight;
        // A long thin triangle misses most of the tiles that its box touches.
        if (edge[0] * SUBPIXELS * (edge[0] > 0 ? large.right + 1 : large.left) +
                edge[1] * SUBPIXELS * (edge[1] > 0 ? large.bottom + 1 : large.top) + edge[2] <
            0)
            return;
    }
    large.linear = a[2] - large.slope[0] * a[0] - large.slope[1] * a[1];
    for (int sample = 0; sample < cells->samples; sample++)
        fill_rows(work, &large, sample);
}

static double inside_by(const view *looking, const double eye[3], int side) {
    if (side == 4)
        return looking->orthographic ? 1 : eye[2] - looking->near;
    return CLIPPING_REACH * (looking->orthographic ? 1 : eye[2]) +
           (side % 2 ? eye[side / 2] : -eye[side / 2]);
}

// An edge is always cut from its inner end, so that both of its triangles get the same point.
static int clip_polygon(const view *looking, double (*polygon)[3], int count, int side) {
    double kept[LANES + 1][3] = {0};
    int kept_count = 0;
    for (int i = 0; i < count && kept_count < LANES; i++) {
        const double *ends[2] = {polygon[i], polygon[(i + 1) % count]};
        double by[2] = {inside_by(looking, ends[0], side), inside_by(looking, ends[1], side)};
        int inner = by[0] < 0;
        if (by[0] >= 0)
            memcpy(kept[kept_count++], ends[0], sizeof *kept);
        if ((by[0] < 0) == (by[1] < 0))
            continue;
        double way[3];
        vector_subtract(way, ends[!inner], ends[inner]);
        vector_add_scaled(kept[kept_count], ends[inner], way, by[inner] / (by[inner] - by[!inner]));
        if (side == 4)
            kept[kept_count][2] = looking->near;
        kept_count++;
    }
    kept_count = MIN(kept_count, LANES);
    memcpy(polygon, kept, (size_t)kept_count * sizeof *kept);
    return kept_count;
}

static void draw_clipped(const patch_work *work, const eye_points *eye, uint32_t id,
                         const triangle_frame *wire) {
    double polygon[LANES][3] = {0};
    int count = 3;
    for (int i = 0; i < 3; i++)
        memcpy(polygon[i], (double[3]){eye->x[i], eye->y[i], eye->depth[i]}, sizeof *polygon);
    for (int side = 4; side >= 0; side--)
        count = clip_polygon(work->looking, polygon, count, side);
    eye_points clipped = {0};
    for (int i = 0; i < count; i++) {
        clipped.x[i] = (float)polygon[i][0];
        clipped.y[i] = (float)polygon[i][1];
        clipped.depth[i] = (float)polygon[i][2];
    }
    corner_lanes at = snap(work->looking, clipped, 1.1F * CLIPPING_REACH);
    for (int i = 2; i < count; i++)
        draw_large(work, (corner){at.x[0], at.y[0], at.linear[0]},
                   (corner){at.x[i - 1], at.y[i - 1], at.linear[i - 1]},
                   (corner){at.x[i], at.y[i], at.linear[i]}, id, wire);
}

static void draw_one(const patch_work *work, const uint16_t vertices[3], size_t triangle) {
    const planned_surface *planned = work->seen->planned;
    const corner a = work->corners[vertices[0]], b = work->corners[vertices[1]],
                 c = work->corners[vertices[2]];
    uint32_t id = work->first_id + (uint32_t)triangle;
    bool clips = isnan(a[0] + b[0] + c[0]);
    if (!clips && !planned->wireframe) {
        draw_large(work, a, b, c, id, NULL);
        return;
    }
    eye_points eye = triangle_corners(work->looking, work->seen, triangle);
    triangle_frame wire;
    if (planned->wireframe)
        wire = edge_distances(
            frame_triangle(work->looking, &eye),
            hidden_edges(planned->shape, (size_t)work->seen->index * PATCH_TRIANGLES + triangle));
    if (clips)
        draw_clipped(work, &eye, id, planned->wireframe ? &wire : NULL);
    else
        draw_large(work, a, b, c, id, &wire);
}

static void draw_patch(patch_work *work) {
    const surface_tile *cells = work->cells;
    const surface *shape = work->seen->planned->shape;
    const patch *source = &shape->patches[work->seen->index];
    const uint16_t(*triangles)[3] =
        (const uint16_t(*)[3])shape->corners + (size_t)work->seen->index * PATCH_TRIANGLES;
    const float small = SUBPIXELS * (work->seen->planned->wireframe ? SOLID_WIRE_PIXELS : SMALL_PIXELS);
    const f32x8 tile_left = all_f32((float)cells->left * SUBPIXELS),
                tile_right = all_f32((float)cells->right * SUBPIXELS - 1),
                tile_top = all_f32((float)cells->top * SUBPIXELS),
                tile_bottom = all_f32((float)cells->bottom * SUBPIXELS - 1);
    for (size_t at = 0; at < PATCH_TRIANGLES; at += 16) // for shading
        __builtin_prefetch(shape->face_normals + (size_t)work->seen->index * PATCH_TRIANGLES + at, 0, 2);
    project_vertices(work, source);
    for (int first = 0; first < source->triangle_count; first += LANES) {
        small_triangles set;
        const corner_lanes *at = set.at;
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++)
            set.at[i] = gather_corners(work, triangles + first, i);
        f32x8 left = min_f32(min_f32(at[0].x, at[1].x), at[2].x),
              right = max_f32(max_f32(at[0].x, at[1].x), at[2].x),
              top = min_f32(min_f32(at[0].y, at[1].y), at[2].y),
              bottom = max_f32(max_f32(at[0].y, at[1].y), at[2].y);
        set.area = (at[1].x - at[0].x) * (at[2].y - at[0].y) - (at[1].y - at[0].y) * (at[2].x - at[0].x);
        i32x8 clips = ~(set.area < INFINITY), is_small = max_f32(right - left, bottom - top) <= small;
        set.left = to_i32(max_f32(left, tile_left));
        set.right = to_i32(min_f32(right, tile_right));
        set.top = to_i32(max_f32(top, tile_top));
        set.bottom = to_i32(min_f32(bottom, tile_bottom));
        i32x8 in_tile = ~clips & (set.left <= set.right) & (set.top <= set.bottom);
        set.drawn = in_tile & is_small & (set.area != 0);
        set.ids = (i32x8)((u32x8)LANE_INDICES + (work->first_id + (uint32_t)first));
        if (lane_bits(set.drawn))
            draw_small(work, &set);
        for (unsigned others =
                 lane_bits((clips | (in_tile & ~is_small)) & (LANE_INDICES < source->triangle_count - first));
             UNLIKELY(others); others &= others - 1)
            draw_one(work, triangles[first + __builtin_ctz(others)],
                     (size_t)first + (size_t)__builtin_ctz(others));
    }
    commit_hits(work);
}

// The patches come nearest first, so the far side of a mesh mostly finds itself covered.
static bool is_hidden(const surface_tile *cells, const visible_patch *seen) {
    int left = MAX(seen->left, cells->left) - cells->left,
        right = MIN(seen->right, cells->right - 1) - cells->left,
        top = MAX(seen->top, cells->top) - cells->top,
        bottom = MIN(seen->bottom, cells->bottom - 1) - cells->top;
    for (int y = top; y <= bottom; y++) {
        for (int x = left; x <= right; x += LANES) {
            i32x8 open = {0};
            for (int sample = 0; sample < cells->samples; sample++)
                open |= load_f32x8(cells->depths + (sample * PLANE_CELLS + y * SURFACE_TILE_WIDTH + x)) >
                        seen->nearest;
            if (lane_bits(open & (LANE_INDICES <= right - x)))
                return false;
        }
    }
    return true;
}

static void prefetch_patch(const visible_patch *seen) {
    const surface *shape = seen->planned->shape;
    const patch *source = &shape->patches[seen->index];
    for (size_t at = 0; at < 3 * (size_t)source->vertex_count; at += 16)
        __builtin_prefetch(source->coordinates + at);
    for (size_t at = 0; at < PATCH_TRIANGLES; at += 10)
        __builtin_prefetch(shape->corners + (size_t)seen->index * PATCH_TRIANGLES + at);
}

static void draw(surface_tile *cells, const uint32_t *patches, size_t count, bool peeling) {
    patch_work work;
    work.cells = cells;
    work.looking = &cells->drawn->looking;
    work.peeling = peeling;
    work.hit_count = 0;
    memset(work.hit_depths, 0, sizeof work.hit_depths);
    for (size_t i = 0; i < count; i++) {
        work.seen = &cells->patches[patches[i]];
        work.first_id = patches[i] * PATCH_TRIANGLES;
        const visible_patch *soon = &cells->patches[patches[MIN(i + 3, count - 1)]];
        __builtin_prefetch(&soon->planned->shape->patches[soon->index]);
        __builtin_prefetch(&cells->patches[patches[MIN(i + 6, count - 1)]]);
        if (is_hidden(cells, work.seen))
            continue;
        prefetch_patch(&cells->patches[patches[MIN(i + 1, count - 1)]]);
        draw_patch(&work);
    }
}

const triangle_kernels SIMD_NAME(triangle_kernel_table) = {draw};
