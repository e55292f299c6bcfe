// The reference to a point's waveform.
#pragma once

#include "formats/laz/codec/gps_time.h"

enum { WAVE_BYTES = 29, WAVE_POSITION = 1, WAVE_SIZE = 9, WAVE_LOCATION = 13, WAVE_DIRECTION = 17 };
enum { POSITION_SAME, POSITION_NEXT, POSITION_JUMP, POSITION_RAW };

typedef struct {
    unsigned last_kind;
    uint32_t last_jump;
    byte_model descriptor;
    small_model kind[4];
    integer_coder jump, size, location, direction;
} wave_state;

static void wave_reset(wave_state *state) {
    state->last_kind = state->last_jump = 0;
    model_reset(&state->descriptor.head, 256, 256);
    for (int kind = 0; kind < 4; kind++)
        model_reset(&state->kind[kind].head, 4, 4);
    integer_coder_reset(&state->jump, 32, 1);
    integer_coder_reset(&state->size, 32, 1);
    integer_coder_reset(&state->location, 32, 1);
    integer_coder_reset(&state->direction, 32, 3);
}

static uint64_t code_wave_position(laz_stream *stream, wave_state *state, const uint8_t *previous,
                                   uint64_t position) {
    uint64_t before = load_u64(previous + WAVE_POSITION), size = load_u32(previous + WAVE_SIZE);
    uint64_t jump = position - before;
    unsigned kind = !fits_32_bits(jump) ? POSITION_RAW
                    : jump == 0         ? POSITION_SAME
                    : jump == size      ? POSITION_NEXT
                                        : POSITION_JUMP;
    state->last_kind = code_symbol(stream, &state->kind[state->last_kind].head, 4, kind);
    switch (state->last_kind) {
    case POSITION_SAME:
        return before;
    case POSITION_NEXT:
        return before + size;
    case POSITION_JUMP:
        state->last_jump = code_integer(stream, &state->jump, 32, 0, state->last_jump, (uint32_t)jump);
        return before + (uint64_t)(int64_t)(int32_t)state->last_jump;
    default:
        return code_64_bits(stream, position);
    }
}

static void code_wave(laz_stream *stream, wave_state *state, uint8_t *previous, const byte_column *columns,
                      size_t index) {
    uint8_t packet[WAVE_BYTES];
    for (int byte = 0; byte < WAVE_BYTES; byte++)
        packet[byte] = GIVEN(*byte_at(&columns[byte], index));
    packet[0] = (uint8_t)code_rare_byte(stream, &state->descriptor.head, packet[0]);
    store_u64(packet + WAVE_POSITION,
              code_wave_position(stream, state, previous, load_u64(packet + WAVE_POSITION)));
    for (size_t at = WAVE_SIZE; at < WAVE_BYTES; at += 4) {
        integer_coder *coder = at == WAVE_SIZE       ? &state->size
                               : at == WAVE_LOCATION ? &state->location
                                                     : &state->direction;
        size_t context = at < WAVE_DIRECTION ? 0 : (at - WAVE_DIRECTION) / 4;
        store_u32(packet + at,
                  code_integer(stream, coder, 32, context, load_u32(previous + at), load_u32(packet + at)));
    }
    stream->changed |= memcmp(packet, previous, WAVE_BYTES) != 0;
    memcpy(previous, packet, WAVE_BYTES);
    for (int byte = 0; byte < WAVE_BYTES; byte++)
        DELIVER(*byte_at(&columns[byte], index), packet[byte]);
}
