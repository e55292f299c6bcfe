// Eight trilinear samples of a field at a time. Only kernels include this.
#pragma once

#include "render/cpu/color_lanes.h"
#include "render/voxel_field.h"

// The voxels around eight positions.
typedef struct {
    const uint8_t *base;
    lane_offsets own_offsets;
    const lane_offsets *offsets; // those
    f32x8 shares[3];
    i32x8 weights; // along x, as two shorts
} cell_lanes;

// The positions have to lie within the field.
ALWAYS_INLINE void locate_cells(const sampler *from, field_kind kind, const f32x8 position[3],
                                cell_lanes *cell) {
    i32x8 whole[3];
    cell->base = from->origin;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        whole[axis] = to_i32(position[axis]);
        cell->shares[axis] = position[axis] - to_f32(whole[axis]);
    }
    if (UNLIKELY(from->reach)) {
        int32_t middle = (int32_t)(least_lane(to_f32(whole[2])) - least_lane(-to_f32(whole[2]))) / 2;
        cell->base += (size_t)middle * (size_t)from->slice_bytes;
        whole[2] = to_i32(min_f32(max_f32(to_f32(whole[2] - middle), all_f32((float)-from->reach)),
                                  all_f32((float)from->reach)));
    }
    cell->own_offsets = offsets_of((whole[0] << MIN(kind, FIELD_FLOATS)) + whole[1] * from->row_bytes +
                                   whole[2] * from->slice_bytes);
    cell->offsets = in_memory(&cell->own_offsets);
    i32x8 weight = to_i32(cell->shares[0] * (1 << WEIGHT_BITS));
    cell->weights = (weight << 16) + ((1 << WEIGHT_BITS) - weight);
}

ALWAYS_INLINE f32x8 lerp(f32x8 a, f32x8 b, f32x8 share) {
    return multiply_add(b - a, share, a);
}

ALWAYS_INLINE const uint8_t *row_of(const sampler *from, const cell_lanes *cell, int y, int z) {
    return cell->base + (ptrdiff_t)y * from->row_bytes + (ptrdiff_t)z * from->slice_bytes;
}

// Interpolated along x only, that many voxels from the cells' first corners, before gain and bias. One word
// holds all the bytes that a row's three places need.
ALWAYS_INLINE f32x8 sample_row(const sampler *from, field_kind kind, const cell_lanes *cell, int x, int y,
                               int z) {
    const uint8_t *row = row_of(from, cell, y, z);
    if (kind == FIELD_BYTES)
        return to_f32(
            multiply_pairs(widen_byte_pair(load_words(row - 1, cell->offsets), x + 1), cell->weights));
    if (kind == FIELD_SHORTS)
        return to_f32(multiply_pairs((i32x8)load_words(row + 2 * (ptrdiff_t)x, cell->offsets) ^ from->flip,
                                     cell->weights));
    u32x8 first = load_words(row + 4 * (ptrdiff_t)x, cell->offsets),
          second = load_words(row + 4 * (ptrdiff_t)x + 4, cell->offsets);
    if (kind == FIELD_COLORS)
        return lerp(to_f32((i32x8)(first >> 24)), to_f32((i32x8)(second >> 24)), cell->shares[0]);
    return lerp(clamp_f32((f32x8)first, from->limits[0], from->limits[1]),
                clamp_f32((f32x8)second, from->limits[0], from->limits[1]), cell->shares[0]);
}

ALWAYS_INLINE f32x8 across_rows(const cell_lanes *cell, f32x8 first, f32x8 up, f32x8 behind, f32x8 both) {
    return lerp(lerp(first, up, cell->shares[1]), lerp(behind, both, cell->shares[1]), cell->shares[2]);
}

ALWAYS_INLINE f32x8 sample_beside(const sampler *from, field_kind kind, const cell_lanes *cell, int x, int y,
                                  int z) {
    return across_rows(cell, sample_row(from, kind, cell, x, y, z), sample_row(from, kind, cell, x, y + 1, z),
                       sample_row(from, kind, cell, x, y, z + 1),
                       sample_row(from, kind, cell, x, y + 1, z + 1));
}

ALWAYS_INLINE f32x8 sample_value(const sampler *from, field_kind kind, const cell_lanes *cell) {
    return multiply_add(sample_beside(from, kind, cell, 0, 0, 0), all_f32(from->gain), all_f32(from->bias));
}

// By central differences, over two voxels.
ALWAYS_INLINE void sample_gradient(const sampler *from, field_kind kind, const cell_lanes *cell,
                                   f32x8 out[3]) {
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++)
        out[axis] = (sample_beside(from, kind, cell, axis == 0, axis == 1, axis == 2) -
                     sample_beside(from, kind, cell, -(axis == 0), -(axis == 1), -(axis == 2))) *
                    from->gain;
}

ALWAYS_INLINE u32x8 sample_colors(const sampler *from, const cell_lanes *cell) {
    u32x8 rows[4], shares[3];
    for (int axis = 0; axis < 3; axis++)
        shares[axis] = (u32x8)to_i32(cell->shares[axis] * 256 + 0.5F);
    for (int i = 0; i < 4; i++) {
        const uint8_t *row = row_of(from, cell, i % 2, i / 2);
        rows[i] = mix_pixels(load_words(row, cell->offsets), load_words(row + 4, cell->offsets), shares[0]);
    }
    return mix_pixels(mix_pixels(rows[0], rows[1], shares[1]), mix_pixels(rows[2], rows[3], shares[1]),
                      shares[2]);
}
