// Surfaces, curves and X-rays: rays go through all such volumes together, a stretch of a few steps at a time.
// Every step is sampled, and each stretch is lit once, where its opacity is. gl/volume.comp does the same.
#include "render/cpu/ray_lanes.h"

typedef struct {
    volume_rays rays;
    f32x8 value, place, integral; // at the end of the last stretch; the last two are in the table
    int next_stretch;             // the one that those belong to
    bool was_clear;
    float idle_until;
} marcher;

typedef struct {
    f32x8 alpha, distance;
    f32x8 color[3];
} stretch_result;

// e to the minus x, good to 0.02%, and exactly 1 at 0.
ALWAYS_INLINE f32x8 decay(f32x8 x) {
    f32x8 halvings = min_f32(x * 1.442695F, all_f32(30));
    i32x8 whole = to_i32(halvings);
    f32x8 rest = halvings - to_f32(whole);
    return (
        f32x8)((i32x8)(1 + rest * (-0.693147F + rest * (0.2396F + rest * (-0.0533F + rest * 0.006847F)))) -
               (whole << 23));
}

// Returns the extinction at a value.
ALWAYS_INLINE f32x8 look_up(const transfer *tables, f32x8 value, f32x8 *place, f32x8 *integral) {
    *place = value * tables->to_bins[0] + tables->to_bins[1];
    i32x8 bin = to_i32(min_f32(max_f32(*place, all_f32(0)), all_f32(TRANSFER_BINS - 1)));
    f32x8 extinction = (f32x8)gather_at((const uint8_t *)&tables->extinctions[0][0], bin << 3);
    *integral = (f32x8)gather_at((const uint8_t *)&tables->extinctions[0][1], bin << 3) +
                extinction * (*place - to_f32(bin));
    return extinction;
}

ALWAYS_INLINE bool color_stretch(const volume_rays *rays, field_kind kind, f32x8 value, float step,
                                 stretch_result *out) {
    const planned_volume *planned = rays->planned;
    const volume_rule *rule = &planned->rule;
    f32x8 position[3], brightness = all_f32(1), gradient[3], normal[3];
    position_at(rays, out->distance, position);
    cell_lanes cell = locate_cells(&rays->from, kind, position);
    color_lanes color;
    if (rule->mode == STP_VOLUME_XRAY)
        color = unpack((u32x8){0} + rule->ink);
    else if (kind == FIELD_COLORS)
        color = unpack(sample_colors(&rays->from, &cell));
    else
        color = unpack(table_colors(planned->tables, value));
    if (rule->lit) {
        sample_gradient(&rays->from, kind, &cell, gradient);
        for (int axis = 0; axis < 3; axis++)
            normal[axis] = gradient[0] * rule->turn[axis][0] + gradient[1] * rule->turn[axis][1] +
                           gradient[2] * rule->turn[axis][2];
        i32x8 away = gradient[0] * rays->direction[0] + gradient[1] * rays->direction[1] +
                         gradient[2] * rays->direction[2] >
                     0;
        for (int axis = 0; axis < 3; axis++)
            normal[axis] = (f32x8)((i32x8)normal[axis] ^ (away & INT32_MIN));
        f32x8 square = normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2];
        brightness = lerp(all_f32(VOLUME_EVEN_BRIGHTNESS), brightness_of(normal),
                          square / (square + rule->faint_gradient));
        // What a plane has cut open is lit as that plane.
        f32x8 depth = (out->distance - rays->face) *
                      (1 / (step * (rule->mode == STP_VOLUME_SURFACE ? 0.05F : VOLUME_CUT_STEPS)));
        brightness =
            lerp(rays->face_brightness, brightness, min_f32(max_f32(depth - 1, all_f32(0)), all_f32(1)));
    }
    if (kind == FIELD_COLORS && planned->voxels->labels)
        brightness *= 255 / max_f32(color.channels[3], all_f32(1));
    for (int i = 0; i < 3; i++)
        out->color[i] = min_f32(color.channels[i] * brightness, all_f32(255));
    return true;
}

// These two are false where all rays pass freely.
ALWAYS_INLINE bool integrate_stretch(marcher *state, field_kind kind, int stretch, float step, i32x8 going,
                                     stretch_result *out) {
    const volume_rays *rays = &state->rays;
    const transfer *tables = rays->planned->tables;
    f32x8 distance = within(rays, (float)(stretch * VOLUME_STRETCH_STEPS) * step);
    if (state->next_stretch != stretch)
        look_up(tables, state->value = value_at(rays, kind, distance), &state->place, &state->integral);
    f32x8 values[VOLUME_STRETCH_STEPS], clear = all_f32(1), distances = {0}, value_sum = {0};
    for (int i = 0; i < VOLUME_STRETCH_STEPS; i++)
        values[i] =
            value_at(rays, kind, within(rays, (float)(stretch * VOLUME_STRETCH_STEPS + i + 1) * step));
    for (int i = 0; i < VOLUME_STRETCH_STEPS; i++) {
        f32x8 next = within(rays, (float)(stretch * VOLUME_STRETCH_STEPS + i + 1) * step),
              length = next - distance, place, integral, last = look_up(tables, values[i], &place, &integral),
              change = place - state->place;
        f32x8 mean =
            max_f32(select_f32(max_f32(change, -change) > 0.5F, (integral - state->integral) / change, last),
                    all_f32(0));
        f32x8 taken = clear * (1 - decay(mean * length * rays->planned->rule.extinction_factor));
        // Where the step's end is denser than its mean, what it takes lies nearer to that end.
        f32x8 back = min_f32(mean / (last + 1e-30F), all_f32(1)) * 0.5F;
        distances += taken * (next - length * back);
        value_sum += taken * lerp(values[i], state->value, back);
        clear -= taken;
        distance = next;
        state->value = values[i];
        state->place = place;
        state->integral = integral;
    }
    state->next_stretch = stretch + 1;
    out->alpha = (f32x8)((i32x8)(1 - clear) & going);
    i32x8 takes = out->alpha > 1e-5F;
    if (!lane_bits(takes))
        return false;
    f32x8 per_alpha = 1 / max_f32(1 - clear, all_f32(1e-20F));
    out->distance = select_f32(
        takes, min_f32(max_f32(distances * per_alpha, distance - step * VOLUME_STRETCH_STEPS), distance),
        distance);
    out->alpha = (f32x8)((i32x8)out->alpha & takes);
    return color_stretch(rays, kind, value_sum * per_alpha, step, out);
}

ALWAYS_INLINE bool find_surface(marcher *state, field_kind kind, int stretch, float step, i32x8 going,
                                stretch_result *out) {
    const volume_rays *rays = &state->rays;
    const volume_rule *rule = &rays->planned->rule;
    const float start = (float)(stretch * VOLUME_STRETCH_STEPS) * step;
    f32x8 near = within(rays, start),
          below = state->next_stretch == stretch ? state->value : value_at(rays, kind, near);
    // A ray that begins inside meets the cut at once.
    i32x8 cut = (below >= rule->threshold) & (rays->enter >= start) &
                (rays->enter < start + step * VOLUME_STRETCH_STEPS) & (rays->enter < rays->exit) &
                (rays->face >= rays->enter),
          found = cut;
    f32x8 far = near, above = below, distance = near;
    state->value = below;
    for (int i = 1; i <= VOLUME_STRETCH_STEPS; i++) {
        f32x8 next = within(rays, (float)(stretch * VOLUME_STRETCH_STEPS + i) * step),
              value = value_at(rays, kind, next);
        near = select_f32(found, near, distance);
        below = select_f32(found, below, state->value);
        far = select_f32(found, far, next);
        above = select_f32(found, above, value);
        found |= (value >= rule->threshold) & (state->value < rule->threshold);
        state->value = value;
        distance = next;
    }
    state->next_stretch = stretch + 1;
    out->alpha = (f32x8)((i32x8)all_f32(rule->opacity) & found & going);
    if (!lane_bits(found & going))
        return false;
    for (int round = 0;; round++) {
        out->distance = lerp(
            near, far, min_f32(max_f32((rule->threshold - below) / (above - below), all_f32(0)), all_f32(1)));
        if (round == VOLUME_REFINEMENTS)
            break;
        f32x8 value = value_at(rays, kind, out->distance);
        i32x8 inside = value >= rule->threshold;
        far = select_f32(inside, out->distance, far);
        above = select_f32(inside, value, above);
        near = select_f32(inside, near, out->distance);
        below = select_f32(inside, below, value);
    }
    return color_stretch(rays, kind,
                         select_f32(cut, above,
                                    all_f32(rule->threshold +
                                            VOLUME_SURFACE_COLOR_BINS / rays->planned->tables->to_colors[0])),
                         step, out);
}

static bool march_stretch(marcher *state, int stretch, float step, i32x8 going, stretch_result *out) {
    field_kind kind = state->rays.planned->voxels->kind;
    return state->rays.planned->rule.mode == STP_VOLUME_SURFACE
               ? WITH_KIND(kind, find_surface, state, stretch, step, going, out)
               : WITH_KIND(kind, integrate_stretch, state, stretch, step, going, out);
}

// Of two volumes in one stretch, the nearer covers the other, and those at the same place mix.
ALWAYS_INLINE void join_stretches(stretch_result *first, const stretch_result *second, float step) {
    f32x8 in_front =
              min_f32(max_f32((second->distance - first->distance) / step + 0.5F, all_f32(0)), all_f32(1)),
          both = first->alpha * second->alpha, alpha = first->alpha + second->alpha - both,
          share = (second->alpha - both * in_front) / max_f32(alpha, all_f32(1e-20F));
    for (int i = 0; i < 3; i++)
        first->color[i] = lerp(first->color[i], second->color[i], share);
    first->distance = lerp(first->distance, second->distance, share);
    first->alpha = alpha;
}

void SIMD_NAME(march_through)(const volume_plan *volumes, const ray_packet *rays, ray_results *results) {
    marcher states[MOST_VOLUMES], *end = states;
    for (const planned_volume *planned = volumes->volumes; planned < volumes->volumes + volumes->count;
         planned++) {
        if (planned->rule.mode == STP_VOLUME_MIP || !enter_volume(&end->rays, planned, rays))
            continue;
        end->next_stretch = -1;
        end->was_clear = true;
        end++->idle_until = 0;
    }
    const float step = volumes->step, length = step * VOLUME_STRETCH_STEPS;
    f32x8 clear = all_f32(1), color[3] = {{0}};
    i32x8 going = (i32x8){0} - 1;
    for (int stretch = 0; lane_bits(going); stretch++) {
        float next = INFINITY;
        for (marcher *state = states; state < end; state++) {
            if (state->idle_until < (float)(stretch + 1) * length)
                state->idle_until =
                    first_to_matter(&state->rays,
                                    state->was_clear ? empty_until(&state->rays, (float)stretch * length)
                                                     : within(&state->rays, (float)stretch * length),
                                    going);
            next = MIN(next, state->idle_until);
        }
        if (!(next / length < VOLUME_MOST_STRETCHES))
            break;
        if ((int)(next / length) > stretch) {
            stretch = (int)(next / length) - 1;
            for (marcher *state = states; state < end; state++)
                state->idle_until = state->idle_until < (float)(stretch + 3) * length ? 0 : state->idle_until;
            continue;
        }
        stretch_result found, more;
        bool any = false;
        for (marcher *state = states; state < end; state++) {
            if (state->idle_until / length >= (float)(stretch + 1))
                continue;
            state->was_clear = !march_stretch(state, stretch, step, going, any ? &more : &found);
            state->idle_until = 0;
            if (any && !state->was_clear)
                join_stretches(&found, &more, step);
            any |= !state->was_clear;
        }
        if (!any)
            continue;
        // A ray that is nearly stopped gives the rest of its light to the same place.
        going &= clear * (1 - found.alpha) > VOLUME_NEARLY_STOPPED;
        f32x8 taken = select_f32(going, clear * found.alpha, clear);
        for (int i = 0; i < 3; i++)
            color[i] += taken * found.color[i];
        results->distance =
            select_f32((clear > 0.5F) & (clear - taken <= 0.5F), found.distance, results->distance);
        clear -= taken;
    }
    add_behind(&results->color, &(color_lanes){{color[0], color[1], color[2], 255 * (1 - clear)}});
}
