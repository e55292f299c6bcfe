// The reference to a point's waveform.
#pragma once

#include "formats/laz/codec/gps_time.h"

enum { WAVE_BYTES = 29, WAVE_POSITION = 1, WAVE_SIZE = 9, WAVE_LOCATION = 13, WAVE_DIRECTION = 17 };
enum { POSITION_SAME, POSITION_NEXT, POSITION_JUMP, POSITION_RAW };

typedef struct {
    uint32_t last_kind, last_jump;
    byte_model descriptor;
    small_model kinds[4];
    integer_models jump, size, location, direction;
} wave_state;

static void wave_reset(wave_state *state) {
    state->last_kind = state->last_jump = 0;
    model_reset(&state->descriptor.head, 256, 256);
    for (int kind = 0; kind < 4; kind++)
        model_reset(&state->kinds[kind].head, 4, 4);
    integer_models_reset(&state->jump, 32, 1);
    integer_models_reset(&state->size, 32, 1);
    integer_models_reset(&state->location, 32, 1);
    integer_models_reset(&state->direction, 32, 3);
}

static void code_wave_position(range_coder *coder, words states, words previous, const lane_column *column,
                               size_t index) {
    uint8_t *memory = coder->memory;
    long_words before = gather_long(memory, previous + WAVE_POSITION), now = given_long(column, index);
    words size = gather(memory, previous + WAVE_SIZE), jump = now.low - before.low;
    words kind = pick(equal(jump, 0), all(POSITION_SAME),
                      pick(~differ(jump, size) & ~sign_of(jump), all(POSITION_NEXT), all(POSITION_JUMP)));
    kind = pick(difference_fits(now, before), kind, all(POSITION_RAW));
    words kind_models = states + MEMBER(wave_state, kinds) +
                        gather(memory, states + MEMBER(wave_state, last_kind)) * sizeof(small_model);
    kind = code_small_symbols(coder, kind_models, kind, coder->live);
    note_changes(coder, kind);
    scatter(memory, states + MEMBER(wave_state, last_kind), kind);

    words jumps = equal(kind, POSITION_JUMP), raw = equal(kind, POSITION_RAW),
          last_jump = states + MEMBER(wave_state, last_jump);
    jump = code_rare_integers(coder, 32, states + MEMBER(wave_state, jump), all(0), gather(memory, last_jump),
                              jump, jumps);
    scatter(memory, last_jump, jump);
    if (any(raw))
        now = code_long_bits(coder, now, raw);
    words low = before.low + (jump & jumps) + (size & equal(kind, POSITION_NEXT));
    words high = before.high + sign_of(jump & jumps) - (words)(low < before.low);
    const words halves[2] = {pick(raw, now.low, low), pick(raw, now.high, high)};
    for (uint32_t half = 0; half < 2; half++) {
        scatter(memory, previous + WAVE_POSITION + 4 * half, halves[half]);
        deliver_at(column, 8 * index + 4 * (size_t)half, 4, halves[half]);
    }
}

NEVER_INLINE void code_waves(range_coder *coder, words states, words previous, const lane_column *columns,
                             size_t index) {
    uint8_t *memory = coder->memory;
    words first_word = gather(memory, previous);
    words descriptor =
        code_bytes(coder, states + MEMBER(wave_state, descriptor), given(columns, index, 1), coder->live);
    note_changes(coder, descriptor ^ (first_word & 255));
    scatter(memory, previous, (first_word & ~255U) | descriptor);
    deliver(columns, index, 1, descriptor);
    code_wave_position(coder, states, previous, columns + WAVE_POSITION, index);
    for (uint32_t at = WAVE_SIZE; at < WAVE_BYTES; at += 4) {
        uint32_t models = at == WAVE_SIZE       ? MEMBER(wave_state, size)
                          : at == WAVE_LOCATION ? MEMBER(wave_state, location)
                                                : MEMBER(wave_state, direction);
        words before = gather(memory, previous + at);
        words now = code_rare_integers(coder, 32, states + models,
                                       all(at < WAVE_DIRECTION ? 0 : (at - WAVE_DIRECTION) / 4), before,
                                       given(columns + at, index, 4), coder->live);
        note_changes(coder, now ^ before);
        scatter(memory, previous + at, now);
        deliver(columns + at, index, 4, now);
    }
}
