// GPS time as the bit pattern of its double, in up to four interleaved sequences.
#pragma once

#include "formats/laz/codec/integer_coder.h"

#include <math.h>

typedef struct {
    uint64_t time;
    int32_t step;
    uint32_t misses;
} time_sequence;

typedef struct {
    time_sequence sequences[4];
    unsigned active, newest;
    small_model idle;
    time_model running;
    integer_coder differences;
} time_state;

// Numbered as GPSTIME11 numbers them while a sequence runs; below TIME_SAME lie the multiples of its step.
// POINT14 has no "same", and moves the later ones down by one.
enum { TIME_SAME = 511, TIME_NEW_SEQUENCE, TIME_SWITCH, TIME_FIRST_STEP = 516 };

static void time_reset(time_state *state, uint64_t time, bool layered) {
    memset(state->sequences, 0, sizeof state->sequences);
    state->sequences[0].time = time;
    state->active = state->newest = 0;
    model_reset(&state->idle.head, 6 - layered, 6);
    model_reset(&state->running.head, 516 - layered, 516);
    integer_coder_reset(&state->differences, 32, 9);
}

ALWAYS_INLINE bool fits_32_bits(uint64_t difference) {
    return (int64_t)difference == (int32_t)difference;
}

// The quotient is rounded as LASzip rounds it, so that the bytes are the same.
ALWAYS_INLINE unsigned choose_multiple(int32_t difference, int32_t step) {
    float quotient = (float)difference / (float)step;
    if (UNLIKELY(quotient >= 0x1p31F))
        return 510;
    int32_t multiple = (int32_t)((double)quotient + copysign(0.5, (double)quotient));
    if (UNLIKELY(multiple < 0))
        return multiple < -10 ? 510 : (unsigned)(500 - multiple);
    return multiple < 500 ? (unsigned)multiple : 500;
}

ALWAYS_INLINE unsigned choose_time_action(const time_state *state, uint64_t time, bool layered) {
    const time_sequence *sequence = &state->sequences[state->active];
    uint64_t difference = time - sequence->time;
    if (!layered && difference == 0)
        return TIME_SAME;
    if (LIKELY(fits_32_bits(difference)))
        return sequence->step == 0 ? TIME_FIRST_STEP : choose_multiple((int32_t)difference, sequence->step);
    for (unsigned hop = 1; hop < 4; hop++)
        if (fits_32_bits(time - state->sequences[(state->active + hop) % 4].time))
            return TIME_SWITCH + hop - 1;
    return TIME_NEW_SEQUENCE;
}

static __attribute__((noinline)) unsigned code_idle_action(laz_stream *stream, time_state *state,
                                                           unsigned action, bool layered) {
    unsigned symbol = action == TIME_SAME         ? 0
                      : action == TIME_FIRST_STEP ? 1
                                                  : action - TIME_NEW_SEQUENCE + 2;
    symbol = code_symbol(stream, &state->idle.head, 6, GIVEN(symbol - layered)) + layered;
    return symbol == 0 ? TIME_SAME : symbol == 1 ? TIME_FIRST_STEP : symbol - 2 + TIME_NEW_SEQUENCE;
}

ALWAYS_INLINE unsigned code_time_action(laz_stream *stream, time_state *state, uint64_t time, bool layered) {
    unsigned action = GIVEN(choose_time_action(state, time, layered));
    if (UNLIKELY(state->sequences[state->active].step == 0))
        return code_idle_action(stream, state, action, layered);
    unsigned symbol =
        code_symbol(stream, &state->running.head, 516, action - (layered && action > TIME_SAME));
    return symbol + (layered && symbol >= TIME_SAME);
}

ALWAYS_INLINE void count_miss(time_sequence *sequence, int32_t difference) {
    if (++sequence->misses == 4) {
        sequence->step = difference;
        sequence->misses = 0;
    }
}

// Carries out the rare actions, and returns the multiple or TIME_SAME that is left to do.
static __attribute__((noinline)) unsigned settle_time_action(laz_stream *stream, time_state *state,
                                                             unsigned action, uint64_t time, bool layered) {
    for (int switches = 0; action >= TIME_SWITCH && action < TIME_FIRST_STEP; switches++) {
        if (switches == 3) {
            stream->faulty = true;
            return TIME_SAME;
        }
        state->active = (state->active + action - TIME_SWITCH + 1) % 4;
        action = code_time_action(stream, state, time, layered);
    }
    time_sequence *sequence = &state->sequences[state->active];
    if (action == TIME_FIRST_STEP) {
        sequence->step = (int32_t)code_integer(stream, &state->differences, 32, 0, 0, time - sequence->time);
        sequence->time += (uint64_t)(int64_t)sequence->step;
        sequence->misses = 0;
    } else if (action == TIME_NEW_SEQUENCE) {
        uint64_t upper = code_integer(stream, &state->differences, 32, 8, sequence->time >> 32, time >> 32);
        state->active = state->newest = (state->newest + 1) % 4;
        state->sequences[state->active] =
            (time_sequence){.time = upper << 32 | code_many_bits(stream, 32, (uint32_t)time)};
    }
    return action < TIME_SAME ? action : TIME_SAME;
}

typedef struct {
    laz_stream *stream;
    time_state *state;
    uint64_t time; // for an encoder
} time_step;

ALWAYS_INLINE uint64_t current_time(const time_state *state) {
    return state->sequences[state->active].time;
}

ALWAYS_INLINE void code_times(const time_step *points, int lanes, bool layered) {
    unsigned actions[LAZ_LANES];
    FOR_EACH_LANE (lane, lanes)
        actions[lane] = code_time_action(points[lane].stream, points[lane].state, points[lane].time, layered);

    integer_step steps[LAZ_LANES];
    int count = 0;
    FOR_EACH_LANE (lane, lanes) {
        const time_step *point = &points[lane];
        if (UNLIKELY(actions[lane] > TIME_SAME))
            actions[lane] =
                settle_time_action(point->stream, point->state, actions[lane], point->time, layered);
        unsigned action = actions[lane];
        const time_sequence *sequence = &point->state->sequences[point->state->active];
        unsigned context = 1 + (action > 1) + (action > 9) + (action > 499) + (action > 500) +
                           (action > 509) + 6 * (action == 0);
        uint32_t multiple = action <= 500 ? action : 500 - action;
        steps[count] = integer_step_for(point->stream, &point->state->differences, context,
                                        multiple * (uint32_t)sequence->step,
                                        GIVEN((uint32_t)(point->time - sequence->time)), lane);
        count += action != TIME_SAME;
    }
    FOR_EACH_LANE (i, count)
        code_size_class(&steps[i], 32);
    FOR_EACH_LANE (i, count) {
        code_body(&steps[i], 32);
        time_state *state = points[steps[i].lane].state;
        time_sequence *sequence = &state->sequences[state->active];
        unsigned action = actions[steps[i].lane];
        sequence->time += (uint64_t)(int64_t)(int32_t)steps[i].value;
        sequence->misses &= 0 - (uint32_t)(action != 1);
        if (UNLIKELY((action == 0) | (action == 500) | (action == 510)))
            count_miss(sequence, (int32_t)steps[i].value);
    }
}
