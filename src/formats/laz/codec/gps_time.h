// GPS time as the bit pattern of its double, in up to four interleaved sequences.
#pragma once

#include "formats/laz/codec/columns.h"
#include "formats/laz/codec/integer_coder.h"

typedef struct {
    uint64_t time;
    int32_t step;
    uint32_t misses;
} time_sequence;

typedef struct {
    time_sequence current; // the active one, whose place among the others is stale meanwhile
    time_sequence sequences[4];
    unsigned active, newest;
    time_model idle, running; // for actions, while the step is zero and while it is not
    integer_models differences;
} time_state;

// Numbered as GPSTIME11 numbers them while a sequence runs; below TIME_SAME lie the multiples of its step.
// An idle sequence has "first step" after "same" instead. POINT14 has no "same", and moves all later
// symbols down by one.
enum { TIME_SAME = 511, TIME_NEW_SEQUENCE, TIME_SWITCH, TIME_FIRST_STEP = 516, TIME_SYMBOLS = 516 };

static void time_reset(time_state *state, uint64_t time, bool layered) {
    memset(state->sequences, 0, sizeof state->sequences);
    state->current = (time_sequence){.time = time};
    state->active = state->newest = 0;
    model_reset(&state->idle.head, 6 - layered, TIME_SYMBOLS);
    model_reset(&state->running.head, TIME_SYMBOLS - layered, TIME_SYMBOLS);
    integer_models_reset(&state->differences, 32, 9);
}

// 64-bit values, in halves.
typedef struct {
    words low, high;
} long_words;

ALWAYS_INLINE long_words gather_long(const uint8_t *memory, words offsets) {
    return (long_words){gather(memory, offsets), gather(memory, offsets + 4)};
}

ALWAYS_INLINE long_words given_long(const lane_column *column, size_t index) {
    return (long_words){given_at(column, 8 * index, 4), given_at(column, 8 * index + 4, 4)};
}

ALWAYS_INLINE words sign_of(words values) {
    return (words)((signed_words)values >> 31);
}

// Whether a - b, which is then a.low - b.low, fits 32 signed bits.
ALWAYS_INLINE words difference_fits(long_words a, long_words b) {
    return ~differ(a.high - b.high + (words)(a.low < b.low), sign_of(a.low - b.low));
}

ALWAYS_INLINE long_words code_long_bits(range_coder *coder, long_words values, words wanted) {
    words low = code_bits(coder, wanted & 32, values.low);
    return (long_words){low, code_bits(coder, wanted & 32, values.high)};
}

// The quotient in floats, as LASzip computes it. Where the step is zero, the result is unused.
ALWAYS_INLINE floats step_quotients(words differences, words steps) {
    return __builtin_convertvector((signed_words)differences, floats) /
           __builtin_convertvector((signed_words)(steps | (equal(steps, 0) & 1)), floats);
}

ALWAYS_INLINE words truncate_within(floats values, float low, float high) {
    words bits = pick((words)(values < low), (words)((floats){0} + low), (words)values);
    return (words) __builtin_convertvector(
        (floats)pick((words)(values > high), (words)((floats){0} + high), bits), signed_words);
}

ALWAYS_INLINE words choose_multiples(words differences, words steps) {
    floats quotients = step_quotients(differences, steps);
    // Twice the quotient is exact, so halves round away from zero without the error of adding 0.5.
    words doubled = truncate_within(quotients * 2, -20, 1000);
    words multiples = pick(above(doubled, -1), (doubled + 1) >> 1, 500 + ((1 - doubled) >> 1));
    return pick((words)(quotients >= 0x1p31F), all(510), multiples);
}

NEVER_INLINE uint32_t choose_far_action(const time_state *state, uint64_t time) {
    for (unsigned hop = 1; hop < 4; hop++) {
        int64_t difference = (int64_t)(time - state->sequences[(state->active + hop) % 4].time);
        if (difference == (int32_t)difference)
            return TIME_SWITCH + hop - 1;
    }
    return TIME_NEW_SEQUENCE;
}

ALWAYS_INLINE words choose_time_actions(const range_coder *coder, words states, long_words times, words steps,
                                        words wanted, bool layered) {
    long_words before = gather_long(coder->memory, states);
    words fits = difference_fits(times, before), differences = times.low - before.low;
    words actions = pick(equal(steps, 0), all(TIME_FIRST_STEP), choose_multiples(differences, steps));
    if (!layered)
        actions = pick(equal(differences, 0), all(TIME_SAME), actions);
    FOR_EACH_LANE_IN (lane, wanted & ~fits)
        actions[lane] = choose_far_action((time_state *)(coder->memory + states[lane]),
                                          (uint64_t)times.high[lane] << 32 | times.low[lane]);
    return actions;
}

CODING_STEP words code_time_symbols(range_coder *coder, words states, words idle, words symbols,
                                    words wanted) {
    words models = states + pick(idle, all(MEMBER(time_state, idle)), all(MEMBER(time_state, running)));
    return code_scaled(coder, TIME_SYMBOLS, models, all(SYMBOL_SCALE_BITS), symbols, wanted);
}

ALWAYS_INLINE words code_time_actions(range_coder *coder, words states, words idle, words actions,
                                      words wanted, bool layered) {
    words symbols = pick(idle,
                         pick(equal(actions, TIME_FIRST_STEP), all(1),
                              (actions - TIME_SAME + 1) & ~equal(actions, TIME_SAME)) -
                             (uint32_t)layered,
                         actions - (above(actions, TIME_SAME) & (uint32_t)layered));
    symbols = code_time_symbols(coder, states, idle, symbols, wanted);
    words idle_symbols = symbols + (uint32_t)layered;
    return pick(
        idle,
        pick(equal(idle_symbols, 1), all(TIME_FIRST_STEP), greater(idle_symbols, all(1)) + TIME_SAME - 1),
        symbols + (above(symbols, TIME_SAME - 1) & (uint32_t)layered));
}

static void activate_sequence(time_state *state, unsigned number) {
    state->sequences[state->active] = state->current;
    state->active = number % 4;
    state->current = state->sequences[state->active];
}

ALWAYS_INLINE void count_miss(time_sequence *sequence, int32_t difference) {
    if (++sequence->misses == 4) {
        sequence->step = difference;
        sequence->misses = 0;
    }
}

// Misses, first steps and new sequences. For a new sequence, the integer is the time's upper half.
NEVER_INLINE void settle_rare_times(range_coder *coder, words states, words actions, words integers,
                                    words lows, words rare) {
    words fresh = equal(actions, TIME_NEW_SEQUENCE);
    if (any(fresh))
        lows = code_bits(coder, fresh & 32, lows);
    FOR_EACH_LANE_IN (lane, rare) {
        time_state *state = (time_state *)(coder->memory + states[lane]);
        if (fresh[lane]) {
            state->newest = (state->newest + 1) % 4;
            activate_sequence(state, state->newest);
            state->current = (time_sequence){.time = (uint64_t)integers[lane] << 32 | lows[lane]};
        } else if (actions[lane] == TIME_FIRST_STEP) {
            state->current = (time_sequence){state->current.time, (int32_t)integers[lane], 0};
        } else {
            count_miss(&state->current, (int32_t)integers[lane]);
        }
    }
}

ALWAYS_INLINE void advance_times(uint8_t *memory, words states, words differences, words kept_misses) {
    SPLIT(places, states);
    SPLIT(each, differences);
    SPLIT(kept, kept_misses);
    FOR_EACH_LANE (lane) {
        time_sequence *sequence = (time_sequence *)(memory + places[lane]);
        sequence->time += (uint64_t)(int64_t)(int32_t)each[lane];
        sequence->misses &= kept[lane];
    }
}

ALWAYS_INLINE void deliver_times(const uint8_t *memory, words states, const lane_column *column,
                                 size_t index) {
    SPLIT(places, states);
    FOR_EACH_LANE (lane)
        if (!ENCODING)
            store_u64(column->lanes[lane] + 8 * index, load_u64(memory + places[lane]));
}

// POINT14 leaves out a time that has not changed, so not every lane is `wanted`.
ALWAYS_INLINE void code_times(range_coder *coder, words states, const lane_column *column, size_t index,
                              words wanted, bool layered) {
    uint8_t *memory = coder->memory;
    long_words times = given_long(column, index);
    words actions = all(TIME_SAME), steps = all(0), pending = wanted & coder->live;
    for (int switches = 0; any(pending); switches++) {
        steps = gather(memory, states + MEMBER(time_sequence, step));
        words coded = code_time_actions(
            coder, states, equal(steps, 0),
            GIVEN(choose_time_actions(coder, states, times, steps, pending, layered)), pending, layered);
        words switched = above(coded, TIME_SWITCH - 1) & ~equal(coded, TIME_FIRST_STEP);
        actions = pick(pending & ~switched, coded, actions);
        pending &= switched;
        FOR_EACH_LANE_IN (lane, pending) {
            time_state *state = (time_state *)(memory + states[lane]);
            activate_sequence(state, state->active + coded[lane] - TIME_SWITCH + 1);
        }
        if (UNLIKELY(switches == 3)) { // more can serve no purpose
            coder->faulty |= pending;
            break;
        }
    }
    words has_integer = ~equal(actions, TIME_SAME), fresh = equal(actions, TIME_NEW_SEQUENCE),
          special = above(actions, TIME_SAME - 1);
    if (any(has_integer)) {
        words contexts = 1 - above(actions, 1) - above(actions, 9) - above(actions, 499) -
                         above(actions, 500) - above(actions, 509);
        contexts = pick(special, fresh & 8, contexts + (equal(actions, 0) & 6));
        words predictions = (pick(above(actions, 500), 500 - actions, actions) & ~special) * steps;
        words integers = GIVEN(pick(fresh, times.high, times.low - gather(memory, states)));
        if (UNLIKELY(any(fresh)))
            predictions |= fresh & gather(memory, states + 4);
        integers = code_integers(coder, 32, states + MEMBER(time_state, differences), contexts, predictions,
                                 integers, has_integer)
                       .values;
        advance_times(memory, states, integers & ~fresh, ~equal(actions, 1));
        words rare =
            equal(actions, 0) | equal(actions, 500) | equal(actions, 510) | above(actions, TIME_SAME);
        if (any(rare))
            settle_rare_times(coder, states, actions, integers, times.low, rare);
    }
    deliver_times(memory, states, column, index);
}
