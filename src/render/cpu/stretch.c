// What a stretch of a ray takes from one volume. gl/volume.comp does the same. The work goes stage by stage
// over all steps, so that their waits overlap.
#include "render/cpu/stretch.h"

enum { STEPS = VOLUME_STRETCH_STEPS };

// The ends of the steps.
typedef struct {
    f32x8 distances[STEPS + 1], values[STEPS + 1];
} stretch_samples;

ALWAYS_INLINE void sample_stretch(marcher *state, field_kind kind, int stretch, float step,
                                  stretch_samples *out) {
    const volume_rays *rays = &state->rays;
    cell_lanes cells[STEPS + 1];
#pragma GCC unroll 8
    for (int i = 0; i < STEPS + 1; i++)
        out->distances[i] = within(rays, (float)(stretch * STEPS + i) * step);
#pragma GCC unroll 8
    for (int i = 1; i < STEPS + 1; i++)
        locate_on_rays(rays, kind, out->distances[i], &cells[i]);
    out->values[0] = state->next_stretch == stretch ? state->value : value_at(rays, kind, out->distances[0]);
#pragma GCC unroll 8
    for (int i = 1; i < STEPS + 1; i++)
        out->values[i] = sample_value(&rays->from, kind, &cells[i]);
    state->value = out->values[STEPS];
    state->next_stretch = stretch + 1;
}

// e to the minus x, good to 0.02%, and exactly 1 at 0.
ALWAYS_INLINE f32x8 decay(f32x8 x) {
    f32x8 halvings = min_f32(x * 1.442695F, all_f32(30));
    i32x8 whole = to_i32(halvings);
    f32x8 rest = halvings - to_f32(whole), first = multiply_add(rest, all_f32(-0.693147F), all_f32(1)),
          later =
              multiply_add(rest, multiply_add(rest, all_f32(0.006847F), all_f32(-0.0533F)), all_f32(0.2396F));
    return (f32x8)((i32x8)multiply_add(rest * rest, later, first) - (whole << 23));
}

ALWAYS_INLINE f32x8 brightness_at(const volume_rays *rays, field_kind kind, const cell_lanes *cell,
                                  f32x8 distance, float cut_depth) {
    const volume_rule *rule = &rays->planned->rule;
    f32x8 gradient[3], normal[3];
    sample_gradient(&rays->from, kind, cell, gradient);
#pragma GCC unroll 8
    for (int axis = 0; axis < 3; axis++)
        normal[axis] = gradient[0] * rule->turn[axis][0] + gradient[1] * rule->turn[axis][1] +
                       gradient[2] * rule->turn[axis][2];
    f32x8 square = normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2],
          shrink = 1 / sqrt_f32(square + 1e-20F),
          rise = gradient[0] * rays->direction[0] + gradient[1] * rays->direction[1] +
                 gradient[2] * rays->direction[2],
          behind = clamp_f32(rise * shrink * rule->turning + 0.5F, 0, 1),
          key = toward_key_lamp(normal) * shrink, head = -normal[2] * shrink,
          brightness = lerp(
              all_f32(VOLUME_EVEN_BRIGHTNESS),
              lamp_light(max_f32(key, all_f32(0)) - key * behind, max_f32(head, all_f32(0)) - head * behind),
              square / (square + rule->faint_gradient));
    // What a plane has cut open is lit as that plane.
    return lerp(rays->face_brightness, brightness,
                clamp_f32((distance - rays->face) * (1 / cut_depth) - 1, 0, 1));
}

// Adds `color`, lit as it is at that distance. A field of colours has its own.
ALWAYS_INLINE void add_lit(marcher *state, field_kind kind, f32x8 distance, float cut_depth, i32x8 takes,
                           f32x8 weight, const f32x8 color[3], f32x8 sum[3]) {
    const volume_rays *rays = &state->rays;
    const planned_volume *planned = rays->planned;
    const bool own_colors = kind == FIELD_COLORS && planned->rule.mode != STP_VOLUME_XRAY;
    cell_lanes cell;
    locate_on_rays(rays, kind, confined(rays, distance), &cell);
    if (planned->rule.lit && lane_bits(takes))
        state->brightness =
            select_f32(takes, brightness_at(rays, kind, &cell, distance, cut_depth), state->brightness);
    weight *= state->brightness;
    color_lanes own = own_colors ? unpack(sample_colors(&rays->from, &cell))
                                 : (color_lanes){{color[0], color[1], color[2]}};
    if (own_colors && planned->voxels->labels)
        weight *= 255 / max_f32(own.channels[3], all_f32(1));
#pragma GCC unroll 8
    for (int i = 0; i < 3; i++)
        sum[i] += own.channels[i] * weight;
}

// The optical depth of each step, and the share of it that lies behind the middle of what it takes.
ALWAYS_INLINE void weigh_steps(marcher *state, int stretch, const stretch_samples *ends, f32x8 depths[STEPS],
                               f32x8 backs[STEPS]) {
    const planned_volume *planned = state->rays.planned;
    const transfer *tables = planned->tables;
    f32x8 places[STEPS + 1], found[STEPS + 1][4];
    lane_offsets bins[STEPS + 1];
#pragma GCC unroll 8
    for (int i = 0; i < STEPS + 1; i++) {
        places[i] = multiply_add(ends->values[i], all_f32(tables->to_bins[0]), all_f32(tables->to_bins[1]));
        bins[i] =
            offsets_of(to_i32(clamp_f32(places[i], 0, TRANSFER_BINS - 1)) * (int)sizeof *tables->extinctions);
    }
    found[0][1] = state->integral;
#pragma GCC unroll 8
    for (int i = 0; i < STEPS + 1; i++) {
        if (i == 0 && state->next_integral == stretch)
            continue;
        load_quads(tables->extinctions, &bins[i], found[i]);
        found[i][1] = multiply_add(found[i][0], places[i], found[i][1]);
    }
    state->integral = found[STEPS][1];
    state->next_integral = stretch + 1;
#pragma GCC unroll 8
    for (int i = 0; i < STEPS; i++) {
        f32x8 change = places[i + 1] - places[i], last = found[i + 1][0],
              mean =
                  max_f32(select_f32(change * change > 0.25F, (found[i + 1][1] - found[i][1]) / change, last),
                          all_f32(0));
        depths[i] = mean * (ends->distances[i + 1] - ends->distances[i]) * planned->rule.extinction_factor;
        backs[i] = min_f32(mean / (last + 1e-30F), all_f32(1)) * 0.5F;
    }
}

// The mean colour between the values at the ends of each step.
static void color_steps(const transfer *tables, const stretch_samples *ends, f32x8 colors[STEPS][3]) {
    f32x8 places[STEPS + 1], own[STEPS + 1][4], sums[STEPS + 1][4];
#pragma GCC unroll 8
    for (int i = 0; i < STEPS + 1; i++) {
        places[i] = ends->values[i] * tables->to_colors[0] + tables->to_colors[1];
        const lane_offsets at = color_offsets(places[i]);
        load_quads(tables->colors->own, &at, own[i]);
        load_quads(tables->colors->sums, &at, sums[i]);
#pragma GCC unroll 8
        for (int part = 0; part < 4; part++)
            sums[i][part] += own[i][3] * places[i] * (part < 3 ? own[i][part] : all_f32(1));
    }
#pragma GCC unroll 8
    for (int i = 0; i < STEPS; i++) {
        f32x8 change = places[i + 1] - places[i], per_weight = 1 / (sums[i + 1][3] - sums[i][3]);
#pragma GCC unroll 8
        for (int part = 0; part < 3; part++)
            colors[i][part] =
                clamp_f32(select_f32(change * change > 1, (sums[i + 1][part] - sums[i][part]) * per_weight,
                                     own[i + 1][part]),
                          0, 255);
    }
}

ALWAYS_INLINE bool integrate_stretch(marcher *state, field_kind kind, int stretch, float step, f32x8 light,
                                     stretch_result *out) {
    const volume_rays *rays = &state->rays;
    const planned_volume *planned = rays->planned;
    stretch_samples ends;
    sample_stretch(state, kind, stretch, step, &ends);
    f32x8 highest = ends.values[0], depths[STEPS], backs[STEPS];
#pragma GCC unroll 8
    for (int i = 1; i < STEPS + 1; i++)
        highest = max_f32(highest, ends.values[i]);
    if (!lane_bits((highest >= planned->tables->shown_from) & (light > 0)))
        return false;
    weigh_steps(state, stretch, &ends, depths, backs);
#pragma GCC unroll 8
    for (int i = 1; i < STEPS; i++)
        depths[i] += depths[i - 1];
    out->alpha = (f32x8)((i32x8)(1 - decay(depths[STEPS - 1])) & (light > 0));
    if (!lane_bits(out->alpha > 0))
        return false;
    const color_lanes ink = unpack((u32x8){0} + planned->rule.ink);
    state->unlit += out->alpha * light;
    const bool xray = planned->rule.mode == STP_VOLUME_XRAY,
               relights = planned->rule.lit && lane_bits(state->unlit > VOLUME_LEAST_LIT);
    if (xray || (kind != FIELD_COLORS && planned->tables->one_color && !relights)) {
        out->distance = ends.distances[STEPS / 2];
        for (int part = 0; part < 3; part++)
            out->color[part] =
                xray ? ink.channels[part] : state->brightness * planned->tables->colors->own[part];
        return true;
    }
    f32x8 shares[STEPS], places[STEPS], colors[STEPS][3], clear = all_f32(1),
                                                          per_alpha = 1 / max_f32(out->alpha, all_f32(1e-7F));
#pragma GCC unroll 8
    for (int i = 0; i < STEPS; i++) {
        f32x8 after = decay(depths[i]);
        shares[i] = clamp_f32((clear - after) * per_alpha, 1e-9F, 1);
        places[i] = lerp(ends.distances[i + 1], ends.distances[i], backs[i]) * shares[i];
        clear = after;
    }
    if (!planned->tables->one_color)
        color_steps(planned->tables, &ends, colors);
    // Where a stretch takes much, lighting it once would show as rings.
    const int span = lane_bits(out->alpha * light > VOLUME_FINELY_LIT) ? STEPS / 2 : STEPS;
    const i32x8 relit = relights ? out->alpha > 0 : (i32x8){0};
    state->unlit = (f32x8)((i32x8)state->unlit & ~relit);
    out->distance = out->color[0] = out->color[1] = out->color[2] = (f32x8){0};
    for (int first = 0; first < STEPS; first += span) {
        f32x8 share = {0}, place = {0}, color[3] = {{0}};
        for (int i = first; i < first + span; i++) {
            share += shares[i];
            place += places[i];
            for (int part = 0; !planned->tables->one_color && part < 3; part++)
                color[part] += colors[i][part] * shares[i];
        }
        for (int part = 0; planned->tables->one_color && part < 3; part++)
            color[part] = share * planned->tables->colors->own[part];
        out->distance += place;
        add_lit(state, kind, place / share, step * VOLUME_CUT_STEPS, relit & (share > 1e-3F),
                kind == FIELD_COLORS ? share : all_f32(1), color, out->color);
    }
    return true;
}

ALWAYS_INLINE bool find_surface(marcher *state, field_kind kind, int stretch, float step, f32x8 light,
                                stretch_result *out) {
    const volume_rays *rays = &state->rays;
    const volume_rule *rule = &rays->planned->rule;
    stretch_samples ends;
    sample_stretch(state, kind, stretch, step, &ends);
    // A ray that begins inside meets the cut at once.
    i32x8 cut = (ends.values[0] >= rule->threshold) & (ends.distances[0] == rays->face) &
                (ends.distances[STEPS] > rays->face),
          found = cut;
    f32x8 near = ends.distances[0], far = near, below = ends.values[0], above = below;
#pragma GCC unroll 8
    for (int i = 0; i < STEPS; i++) {
        near = select_f32(found, near, ends.distances[i]);
        below = select_f32(found, below, ends.values[i]);
        far = select_f32(found, far, ends.distances[i + 1]);
        above = select_f32(found, above, ends.values[i + 1]);
        found |= (ends.values[i + 1] >= rule->threshold) & (ends.values[i] < rule->threshold);
    }
    found &= light > 0;
    if (!lane_bits(found))
        return false;
    *out = (stretch_result){(f32x8)((i32x8)all_f32(rule->opacity) & found), .distance = near};
    for (int round = 0;; round++) {
        out->distance = lerp(near, far, clamp_f32((rule->threshold - below) / (above - below), 0, 1));
        if (round == VOLUME_REFINEMENTS)
            break;
        f32x8 value = value_at(rays, kind, confined(rays, out->distance));
        i32x8 inside = value >= rule->threshold;
        far = select_f32(inside, out->distance, far);
        above = select_f32(inside, value, above);
        near = select_f32(inside, near, out->distance);
        below = select_f32(inside, below, value);
    }
    const transfer *tables = rays->planned->tables;
    color_lanes color = table_colors(
        tables,
        select_f32(cut, above, all_f32(rule->threshold + VOLUME_SURFACE_COLOR_BINS / tables->to_colors[0])));
    add_lit(state, kind, out->distance, step * VOLUME_SURFACE_CUT_STEPS, found, all_f32(1), color.channels,
            out->color);
    return true;
}

bool SIMD_NAME(march_stretch)(marcher *state, int stretch, float step, const f32x8 *light,
                              stretch_result *out) {
    field_kind kind = state->rays.planned->voxels->kind;
    return state->rays.planned->rule.mode == STP_VOLUME_SURFACE
               ? WITH_KIND(kind, find_surface, state, stretch, step, *light, out)
               : WITH_KIND(kind, integrate_stretch, state, stretch, step, *light, out);
}
