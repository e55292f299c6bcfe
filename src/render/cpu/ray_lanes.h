// Eight rays through one volume. Distances along them are from depth 0, in scene units. Only kernels include
// this.
#pragma once

#include "render/cpu/field_lanes.h"
#include "render/plan.h"

typedef struct {
    f32x8 x, y;     // in the picture
    f32x8 stretch;  // distance for each unit of depth
    f32x8 from, to; // distances
} ray_packet;

typedef struct {
    f32x8 start[3], direction[3], per_direction[3]; // in the field, from where they enter
    f32x8 enter, exit;                              // equal where a ray misses
    f32x8 face, face_brightness;                    // where it passes into the volume's own planes
    const planned_volume *planned;
    sampler from;
} volume_rays;

ALWAYS_INLINE void aim_rays(const ray_frame *frame, const ray_packet *rays, f32x8 origin[3],
                            f32x8 direction[3]) {
    f32x8 shrink = 1 / rays->stretch;
    for (int axis = 0; axis < 3; axis++) {
        origin[axis] =
            frame->origins[0][axis] + rays->x * frame->origins[1][axis] + rays->y * frame->origins[2][axis];
        direction[axis] = (frame->directions[0][axis] + rays->x * frame->directions[1][axis] +
                           rays->y * frame->directions[2][axis]) *
                          shrink;
    }
}

// False if all of them miss it.
ALWAYS_INLINE bool enter_volume(volume_rays *out, const planned_volume *planned, const ray_packet *rays) {
    const volume_rule *rule = &planned->rule;
    f32x8 origin[3];
    aim_rays(&rule->rays, rays, origin, out->direction);
    f32x8 face = all_f32(-INFINITY), brightness = all_f32(1), exit = rays->to;
    for (int i = 0; i < rule->plane_count; i++) {
        const float *plane = rule->planes[i];
        f32x8 outside = origin[0] * plane[0] + origin[1] * plane[1] + (origin[2] * plane[2] + plane[3]),
              rate = out->direction[0] * plane[0] + out->direction[1] * plane[1] +
                     (out->direction[2] * plane[2] + 1e-30F),
              crossing = -outside / rate;
        i32x8 enters = (rate < 0) & (crossing > face);
        face = select_f32(enters, crossing, face);
        brightness = select_f32(enters, all_f32(rule->cut_brightness[i]), brightness);
        exit = select_f32(rate < 0, exit, min_f32(crossing, exit));
    }
    out->enter = max_f32(face, rays->from);
    i32x8 hits = (out->enter < exit) & (exit < INFINITY);
    if (!lane_bits(hits))
        return false;
    // Those that miss wait where the others begin, so that they read nothing from far away.
    f32x8 first = all_f32(least_lane(select_f32(hits, out->enter, all_f32(INFINITY))));
    out->enter = select_f32(hits, out->enter, first);
    out->exit = select_f32(hits, exit, first);
    out->face = face;
    out->face_brightness = brightness;
    // Both ends are put inside, whatever rounding has done, so that nothing between them needs a test.
    f32x8 per_length = (f32x8)((i32x8)(1 / (out->exit - out->enter + 1e-30F)) & hits);
    for (int axis = 0; axis < 3; axis++) {
        const float highest = (float)planned->voxels->grid->dims[axis] + 0.5F;
        f32x8 end = clamp_f32(origin[axis] + out->direction[axis] * out->exit, 0.5F, highest);
        out->start[axis] = clamp_f32(origin[axis] + out->direction[axis] * out->enter, 0.5F, highest);
        out->direction[axis] = (end - out->start[axis]) * per_length;
        out->per_direction[axis] =
            1 / select_f32(out->direction[axis] == 0, all_f32(-1e-30F), out->direction[axis]);
    }
    out->planned = planned;
    out->from = planned->voxels->from;
    return true;
}

ALWAYS_INLINE f32x8 confined(const volume_rays *rays, f32x8 distance) {
    return min_f32(max_f32(distance, rays->enter), rays->exit);
}

ALWAYS_INLINE f32x8 within(const volume_rays *rays, float distance) {
    return confined(rays, all_f32(distance));
}

// This and the next two take distances from one of those.
ALWAYS_INLINE void position_at(const volume_rays *rays, f32x8 distance, f32x8 out[3]) {
    f32x8 way = distance - rays->enter;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++)
        out[axis] = multiply_add(rays->direction[axis], way, rays->start[axis]);
}

ALWAYS_INLINE void locate_on_rays(const volume_rays *rays, field_kind kind, f32x8 distance,
                                  cell_lanes *cell) {
    f32x8 position[3];
    position_at(rays, distance, position);
    locate_cells(&rays->from, kind, position, cell);
}

ALWAYS_INLINE f32x8 value_at(const volume_rays *rays, field_kind kind, f32x8 distance) {
    cell_lanes cell;
    locate_on_rays(rays, kind, distance, &cell);
    return sample_value(&rays->from, kind, &cell);
}

ALWAYS_INLINE lane_offsets color_offsets(f32x8 place) {
    return offsets_of(to_i32(clamp_f32(place, 0, TRANSFER_COLORS - 1)) * (int)sizeof(color_bin));
}

// The last channel is the weight, from 0 to 1.
ALWAYS_INLINE color_lanes table_colors(const transfer *tables, f32x8 value) {
    const lane_offsets at = color_offsets(value * tables->to_colors[0] + tables->to_colors[1]);
    color_lanes color;
    load_quads(tables->colors->own, &at, color.channels);
    return color;
}

// The bricks of some size that the rays are in.
typedef struct {
    f32x8 distance, position[3];
    i32x8 bricks[3], index;
    int shift;
} brick_lanes;

ALWAYS_INLINE brick_lanes bricks_at(const volume_rays *rays, float distance, int shift, const int counts[3]) {
    brick_lanes at = {.distance = within(rays, distance), .shift = shift};
    position_at(rays, at.distance, at.position);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++)
        at.bricks[axis] = to_i32(at.position[axis]) >> shift;
    at.index = (at.bricks[2] * counts[1] + at.bricks[1]) * counts[0] + at.bricks[0];
    return at;
}

// Where each ray leaves the bricks that are fewer than `reach` from its own.
ALWAYS_INLINE f32x8 leave_bricks(const volume_rays *rays, const brick_lanes *at, i32x8 reach) {
    f32x8 way = all_f32(INFINITY);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        i32x8 border = at->bricks[axis] + select_i32(rays->direction[axis] > 0, reach, 1 - reach);
        way = min_f32(way, (to_f32(border) * (float)(1 << at->shift) - at->position[axis]) *
                               rays->per_direction[axis]);
    }
    return at->distance + (f32x8)((i32x8)way & (reach > 0));
}

// How far each ray is sure to meet nothing.
ALWAYS_INLINE f32x8 empty_until(const volume_rays *rays, float distance) {
    const voxel_field *voxels = rays->planned->voxels;
    brick_lanes at = bricks_at(rays, distance, voxels->brick_shift, voxels->bricks);
    return leave_bricks(rays, &at, (i32x8)gather_at(rays->planned->tables->distances, at.index) & 255);
}

// The least of those distances that belong to rays with some way to go. INFINITY if there is none.
ALWAYS_INLINE float first_to_matter(const volume_rays *rays, f32x8 distances, i32x8 going) {
    return least_lane(select_f32(going & (distances < rays->exit), distances, all_f32(INFINITY)));
}

// Calls `function` with the field's kind as a constant, after `first`.
#define WITH_KIND(kind, function, first, ...)                                                                \
    ((kind) == FIELD_BYTES    ? function(first, FIELD_BYTES, __VA_ARGS__)                                    \
     : (kind) == FIELD_SHORTS ? function(first, FIELD_SHORTS, __VA_ARGS__)                                   \
     : (kind) == FIELD_FLOATS ? function(first, FIELD_FLOATS, __VA_ARGS__)                                   \
                              : function(first, FIELD_COLORS, __VA_ARGS__))

// Premultiplied colours from 0 to 255, and the distance at which each ray is half stopped. For one that never
// is, that is where it loses most, or INFINITY if it ends on something.
typedef struct {
    color_lanes color;
    f32x8 distance;
} ray_results;

// Each adds what it finds behind what the results hold.
void SIMD_NAME(march_through)(const volume_plan *volumes, const ray_packet *rays, ray_results *results);
void SIMD_NAME(find_maxima)(const volume_plan *volumes, const ray_packet *rays, ray_results *results);
void SIMD_NAME(cut_slices)(const volume_plan *volumes, const ray_packet *rays, ray_results *results);
