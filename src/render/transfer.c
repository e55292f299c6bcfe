#include "render/transfer.h"

#include <stdatomic.h>
#include <string.h>

// Spreads `count` places over the part of a field's range in which either curve changes.
static void fit_places(const voxel_field *voxels, const stp_curve *a, const stp_curve *b, int count,
                       double range[2], float map[2]) {
    range[0] = CLAMP(fmin(a->points[0].value, b->points[0].value), voxels->range[0], voxels->range[1]);
    range[1] = CLAMP(fmax(a->points[a->count - 1].value, b->points[b->count - 1].value), voxels->range[0],
                     voxels->range[1]);
    // A little beyond both ends, so that a step there has a side below it and one above.
    double margin = fmax(range[1] - range[0], (voxels->range[1] - voxels->range[0]) * 1e-3) / (count - 3);
    range[0] -= margin;
    range[1] += margin;
    double factor = (count - 1) / (field_share(voxels, range[1]) - field_share(voxels, range[0]));
    map[0] = (float)factor;
    map[1] = (float)(0.5 - field_share(voxels, range[0]) * factor);
}

static void fill_extinctions(transfer *tables, const voxel_field *voxels, const stp_curve *curve) {
    const double most = 20 / volume_finest_spacing(voxels->volume);
    double range[2], integral = 0;
    fit_places(voxels, curve, curve, TRANSFER_BINS, range, tables->to_bins);
    tables->shown_from = INFINITY;
    for (int bin = 0; bin < TRANSFER_BINS; bin++) {
        double opacity =
            stp_curve_opacity(curve, range[0] + (range[1] - range[0]) * bin / (TRANSFER_BINS - 1));
        float extinction = tables->extinctions[bin][0] =
            opacity < 1e-12 ? 0 : (float)fmin(-log1p(-fmin(opacity, 1)), most);
        tables->extinctions[bin][1] = (float)(integral - (double)extinction * bin);
        if (integral == 0 && extinction > 0)
            tables->shown_from =
                bin == 0 ? -INFINITY : ((float)bin - tables->to_bins[1]) / tables->to_bins[0];
        integral += extinction;
    }
}

static void fill_colors(transfer *tables, const voxel_field *voxels, const stp_volume_look *look) {
    const double least_weight = 3e-3; // or the integrals' differences would be all rounding
    double range[2], sums[4] = {0}, most = 1e-30;
    fit_places(voxels, &look->colors, look->mode == STP_VOLUME_COMPOSITE ? &look->opacity : &look->colors,
               TRANSFER_COLORS, range, tables->to_colors);
    for (size_t i = 0; i < look->opacity.count; i++)
        most = fmax(most, look->opacity.points[i].opacity);
    tables->one_color = look->colors.count == 1 || voxels->kind == FIELD_COLORS;
    for (int bin = 0; bin < TRANSFER_COLORS; bin++) {
        double value = range[0] + (range[1] - range[0]) * bin / (TRANSFER_COLORS - 1);
        uint32_t color = stp_curve_color(&look->colors, value);
        float *own = tables->colors[bin].own;
        own[3] = (float)fmax(stp_curve_opacity(&look->opacity, value) / most, least_weight);
        for (int part = 0; part < 3; part++)
            own[part] = (float)(color >> 8 * part & 255);
        for (int part = 0; part < 4; part++) {
            double weighted = (double)own[3] * (part < 3 ? own[part] : 1);
            tables->colors[bin].sums[part] = (float)(sums[part] - weighted * bin);
            sums[part] += weighted;
        }
    }
}

static int bin_of_level(const transfer *tables, int level) {
    return (int)CLAMP((float)level / (BRICK_LEVELS - 1) * tables->to_bins[0] + tables->to_bins[1], 0,
                      TRANSFER_BINS - 1);
}

// For each of a brick's lowest levels, the highest level up to which nothing shows; or -1.
static void find_empty_levels(const transfer *tables, const voxel_field *voxels, const stp_volume_look *look,
                              int16_t *empty_to) {
    bool by_curve = look->mode == STP_VOLUME_COMPOSITE || look->mode == STP_VOLUME_XRAY;
    double from = field_share(voxels, look->mode == STP_VOLUME_MIP ? fmin(look->window[0], look->window[1])
                                                                   : look->threshold) *
                  (BRICK_LEVELS - 1);
    int shown_bin = TRANSFER_BINS, bin = TRANSFER_BINS, top = BRICK_LEVELS - 1;
    for (int level = BRICK_LEVELS - 1; level >= 0; level--) {
        for (; bin > bin_of_level(tables, level); bin--)
            shown_bin = tables->extinctions[bin - 1][0] > 0 ? bin - 1 : shown_bin;
        while (top >= 0 && (by_curve                       ? bin_of_level(tables, top) >= shown_bin
                            : look->mode == STP_VOLUME_MIP ? top > from
                                                           : top >= from))
            top--;
        empty_to[level] = (int16_t)top;
    }
}

static void mark_bricks(transfer *tables, const voxel_field *voxels, const int16_t *empty_to) {
    const int *bricks = voxels->bricks;
    memcpy(tables->first, bricks, sizeof tables->first);
    for (size_t row = 0; row < (size_t)bricks[1] * (size_t)bricks[2]; row++) {
        uint16_t(*ranges)[2] = voxels->brick_ranges + row * (size_t)bricks[0];
        uint8_t *distances = tables->distances + row * (size_t)bricks[0];
        int first = bricks[0], end = 0;
        for (int x = 0, distance = FARTHEST_EMPTY; x < bricks[0]; x++) {
            distance = ranges[x][1] > empty_to[ranges[x][0]] ? 0 : MIN(distance + 1, FARTHEST_EMPTY);
            distances[x] = (uint8_t)distance;
            end = distance == 0 ? x + 1 : end;
        }
        for (int x = end - 1, distance = 0; x >= 0; x--) {
            distances[x] = (uint8_t)(distance = MIN(distances[x], distance + 1));
            first = distance == 0 ? x : first;
        }
        const int firsts[3] = {first, (int)(row % (size_t)bricks[1]), (int)(row / (size_t)bricks[1])};
        for (int axis = 0; end > 0 && axis < 3; axis++) {
            tables->first[axis] = MIN(tables->first[axis], firsts[axis]);
            tables->end[axis] = MAX(tables->end[axis], axis == 0 ? end : firsts[axis] + 1);
        }
    }
}

static void take_nearer(uint8_t *restrict to, const uint8_t *restrict from, size_t count) {
    for (size_t i = 0; i < count; i++)
        to[i] = MIN(to[i], (uint8_t)(from[i] + 1));
}

static void spread_from_row(uint8_t *to, const uint8_t *from, size_t width) {
    take_nearer(to, from, width);
    take_nearer(to + 1, from, width - 1);
    take_nearer(to, from + 1, width - 1);
}

// Along the rows the distances are known. They spread from row to row, and then from slice to slice.
static void spread_distances(uint8_t *distances, const int bricks[3]) {
    const size_t width = (size_t)bricks[0], rows = (size_t)bricks[1], slice = width * rows,
                 slices = (size_t)bricks[2];
    for (uint8_t *first = distances; first < distances + slices * slice; first += slice) {
        for (size_t y = 1; y < rows; y++)
            spread_from_row(first + y * width, first + (y - 1) * width, width);
        for (size_t y = rows - 1; y > 0; y--)
            spread_from_row(first + (y - 1) * width, first + y * width, width);
    }
    for (size_t step = 1; step < 2 * slices - 1; step++) {
        size_t z = step < slices ? step : 2 * slices - 2 - step, before = step < slices ? z - 1 : z + 1;
        for (size_t y = 0; y < rows; y++)
            for (size_t near = y > 0 ? y - 1 : 0; near < MIN(y + 2, rows); near++)
                spread_from_row(distances + z * slice + y * width, distances + before * slice + near * width,
                                width);
    }
}

transfer *transfer_create(const voxel_field *voxels, const stp_volume_look *look) {
    static _Atomic uint64_t last_identity;
    transfer *tables = g_atomic_rc_box_new0(transfer);
    tables->identity = ++last_identity;
    tables->distances = g_try_malloc0(field_brick_count(voxels) + sizeof(uint32_t)); // it is read by the word
    if (!tables->distances) {
        transfer_release(tables);
        return NULL;
    }
    fill_extinctions(tables, voxels, &look->opacity);
    fill_colors(tables, voxels, look);
    memcpy(tables->end, look->mode == STP_VOLUME_SLICES ? voxels->bricks : tables->first, sizeof tables->end);
    if (look->mode == STP_VOLUME_SLICES)
        return tables;
    int16_t empty_to[BRICK_LEVELS];
    find_empty_levels(tables, voxels, look, empty_to);
    mark_bricks(tables, voxels, empty_to);
    spread_distances(tables->distances, voxels->bricks);
    return tables;
}

transfer *transfer_keep(transfer *tables) {
    return g_atomic_rc_box_acquire(tables);
}

static void clear_transfer(void *tables) {
    g_free(((transfer *)tables)->distances);
}

void transfer_release(transfer *tables) {
    if (tables)
        g_atomic_rc_box_release_full(tables, clear_transfer);
}
