// Surfaces, curves and X-rays: rays go through all such volumes together, a stretch of a few steps at a time.
// gl/volume.comp does the same.
#include "render/cpu/stretch.h"

// Of two volumes in one stretch, the nearer covers the other, and those at the same place mix.
ALWAYS_INLINE void join_stretches(stretch_result *first, const stretch_result *second, float step) {
    f32x8 in_front = clamp_f32((second->distance - first->distance) / step + 0.5F, 0, 1),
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
        end->brightness = all_f32(1);
        end->unlit = all_f32(1);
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
            state->was_clear = !SIMD_NAME(march_stretch)(state, stretch, step, &clear, any ? &more : &found);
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
            color[i] += taken * clamp_f32(found.color[i], 0, 255);
        results->distance =
            select_f32((clear > 0.5F) & (clear - taken <= 0.5F), found.distance, results->distance);
        clear -= taken;
    }
    add_behind(&results->color, &(color_lanes){{color[0], color[1], color[2], 255 * (1 - clear)}});
}
