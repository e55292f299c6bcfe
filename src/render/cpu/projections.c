// Maximum intensity, and slices. gl/volume.comp does the same.
#include "render/cpu/ray_lanes.h"

ALWAYS_INLINE f32x8 windowed(const volume_rule *rule, f32x8 value) {
    return clamp_f32(value * rule->window[0] + rule->window[1], 0, 1);
}

// Bricks that hold nothing higher than a ray has met are passed over.
ALWAYS_INLINE f32x8 highest_along(const volume_rays *rays, field_kind kind, float step, f32x8 *where) {
    const voxel_field *voxels = rays->planned->voxels;
    const float *window = rays->planned->rule.window, length = step * VOLUME_STRETCH_STEPS,
                black = -window[1] / window[0], white = (1 - window[1]) / window[0],
                enough = MAX(black, white);
    f32x8 highest = all_f32(MIN(black, white));
    i32x8 hits = rays->enter < rays->exit;
    for (int stretch = 0;; stretch++) {
        brick_lanes at = bricks_at(rays, (float)stretch * length, voxels->brick_shift + COARSE_SHIFT,
                                   voxels->coarse_bricks);
        i32x8 lower = (f32x8)gather_at(voxels->coarse_highest, at.index << 2) <= highest;
        f32x8 idle = leave_bricks(rays, &at, lower & 1);
        if (lane_bits(highest <= MIN(black, white)))
            idle = max_f32(idle, empty_until(rays, (float)stretch * length));
        float next = first_to_matter(rays, idle, highest < enough) / length;
        if (!(next < VOLUME_MOST_STRETCHES))
            return highest;
        if ((int)next > stretch) {
            stretch = (int)next - 1;
            continue;
        }
        f32x8 distances[VOLUME_STRETCH_STEPS];
        cell_lanes cells[VOLUME_STRETCH_STEPS];
#pragma GCC unroll 8
        for (int i = 0; i < VOLUME_STRETCH_STEPS; i++) {
            distances[i] = within(rays, ((float)(stretch * VOLUME_STRETCH_STEPS + i) + 0.5F) * step);
            locate_on_rays(rays, kind, distances[i], &cells[i]);
        }
#pragma GCC unroll 8
        for (int i = 0; i < VOLUME_STRETCH_STEPS; i++) {
            f32x8 value = sample_value(&rays->from, kind, &cells[i]);
            i32x8 higher = hits & (value > highest);
            *where = select_f32(higher, distances[i], *where);
            highest = select_f32(higher, value, highest);
        }
    }
}

void SIMD_NAME(find_maxima)(const volume_plan *volumes, const ray_packet *rays, ray_results *results) {
    for (const planned_volume *planned = volumes->volumes; planned < volumes->volumes + volumes->count;
         planned++) {
        volume_rays through;
        if (planned->rule.mode != STP_VOLUME_MIP || !enter_volume(&through, planned, rays))
            continue;
        f32x8 where = all_f32(INFINITY),
              highest = WITH_KIND(planned->voxels->kind, highest_along, &through, volumes->step, &where),
              alpha = (f32x8)((i32x8)(windowed(&planned->rule, highest) * planned->rule.opacity) &
                              (through.enter < through.exit));
        color_lanes color = unpack((u32x8){0} + planned->rule.ink);
        for (int i = 0; i < 4; i++)
            color.channels[i] *= alpha;
        add_behind(&results->color, &color);
        results->distance = min_f32(results->distance, where);
    }
}

ALWAYS_INLINE color_lanes slice_color(const volume_rays *rays, field_kind kind, f32x8 distance) {
    const planned_volume *planned = rays->planned;
    const volume_rule *rule = &planned->rule;
    f32x8 position[3], alpha = all_f32(rule->opacity);
    position_at(rays, confined(rays, distance), position);
    color_lanes color;
    for (int axis = 0; planned->voxels->labels && axis < 3; axis++)
        position[axis] = to_f32(to_i32(position[axis] + 0.499F));
    cell_lanes cell;
    locate_cells(&rays->from, kind, position, &cell);
    if (kind == FIELD_COLORS) {
        color = unpack(sample_colors(&rays->from, &cell));
        if (rule->overlaid)
            alpha *= color.channels[3] * (VOLUME_OVERLAY_OPACITY / 255);
    } else {
        f32x8 value = sample_value(&rays->from, kind, &cell), share = windowed(rule, value);
        color = rule->tinted ? table_colors(planned->tables, value)
                             : (color_lanes){{share * 255, share * 255, share * 255}};
        if (rule->overlaid)
            alpha *= color.channels[3] * VOLUME_OVERLAY_OPACITY;
    }
    color.channels[3] = all_f32(255);
    alpha = (f32x8)((i32x8)alpha & (distance >= rays->enter) & (distance < rays->exit));
    for (int i = 0; i < 4; i++)
        color.channels[i] *= alpha;
    return color;
}

void SIMD_NAME(cut_slices)(const volume_plan *volumes, const ray_packet *rays, ray_results *results) {
    volume_rays through[MOST_VOLUMES];
    size_t count = 0;
    for (size_t i = volumes->count; i-- > 0;)
        count += enter_volume(&through[count], &volumes->volumes[i], rays);
    f32x8 origin[3], direction[3];
    aim_rays(&volumes->slice_rays, rays, origin, direction);
    for (int axis = 0; count > 0 && axis < 3; axis++) {
        if (!(volumes->slices >> axis & 1))
            continue;
        f32x8 distance = min_f32(max_f32(-origin[axis] / direction[axis], all_f32(-1)), all_f32(1e30F));
        color_lanes color = {0};
        for (size_t i = 0; i < count; i++) {
            color_lanes own = WITH_KIND(through[i].planned->voxels->kind, slice_color, &through[i], distance);
            add_behind(&color, &own);
        }
        i32x8 nearer = (color.channels[3] > 0) & (distance < results->distance);
        results->distance = select_f32(nearer, distance, results->distance);
        for (int i = 0; i < 4; i++)
            results->color.channels[i] = select_f32(nearer, color.channels[i], results->color.channels[i]);
    }
}
