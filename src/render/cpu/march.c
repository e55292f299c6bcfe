// Surfaces, curves and X-rays: rays go through all such volumes together, a stretch of a few steps at a time.
// gl/volume.comp does the same.
#include "render/cpu/stretch.h"

enum { QUESTION_PAUSE = 3 };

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

// The first stretch, from this one on, in which any of the rays may meet something. The bricks are asked only
// after a stretch that took nothing.
ALWAYS_INLINE float next_to_matter(marcher *state, int stretch, float length, i32x8 going) {
    const float distance = (float)stretch * length;
    if (!state->was_clear || stretch < state->next_question)
        return lane_bits(going & (state->rays.exit > distance)) ? 0 : INFINITY;
    float next = first_to_matter(&state->rays, empty_until(&state->rays, distance), going) * (1 / length);
    // Where the bricks allow no jump, they seldom do just after.
    state->next_question = next < (float)(stretch + 2) ? stretch + QUESTION_PAUSE : 0;
    return next;
}

void SIMD_NAME(march_through)(const volume_plan *volumes, const ray_packet *rays, ray_results *results) {
    marcher states[MOST_VOLUMES], *end = states;
    for (const planned_volume *planned = volumes->volumes; planned < volumes->volumes + volumes->count;
         planned++) {
        if (planned->rule.mode == STP_VOLUME_MIP || !enter_volume(&end->rays, planned, rays))
            continue;
        end->next_stretch = end->next_question = end->next_integral = -1;
        end->brightness = all_f32(1);
        end->unlit = all_f32(1);
        end->integral = (f32x8){0};
        end->was_clear = true;
        end++->idle_until = 0;
    }
    const float step = volumes->step, length = step * VOLUME_STRETCH_STEPS;
    f32x8 clear = all_f32(1), most = {0}, color[3] = {{0}};
    i32x8 going = (i32x8){0} - 1;
    for (int stretch = 0; lane_bits(going); stretch++) {
        float next = INFINITY;
        for (marcher *state = states; state < end; state++) {
            if (state->idle_until < (float)(stretch + 2))
                state->idle_until = next_to_matter(state, stretch, length, going);
            next = MIN(next, state->idle_until);
        }
        if (!(next < VOLUME_MOST_STRETCHES))
            break;
        // After a short jump the bricks would hardly allow another.
        if ((int)next > stretch + 1) {
            stretch = (int)next - 1;
            continue;
        }
        stretch = MAX(stretch, (int)next);
        stretch_result found, more;
        bool any = false;
        for (marcher *state = states; state < end; state++) {
            if (state->idle_until >= (float)(stretch + 1))
                continue;
            state->was_clear = !SIMD_NAME(march_stretch)(state, stretch, step, &clear, any ? &more : &found);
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
        i32x8 marks = (clear - taken <= 0.5F) | ((taken > most) & (rays->to == INFINITY));
        results->distance = select_f32(marks & (clear > 0.5F), found.distance, results->distance);
        most = max_f32(most, taken);
        clear -= taken;
    }
    add_behind(&results->color, &(color_lanes){{color[0], color[1], color[2], 255 * (1 - clear)}});
}
