// X and Y as steps from the previous point, for POINT10 version 2 and POINT14.
#pragma once

#include "formats/laz/codec/columns.h"
#include "formats/laz/codec/integer_coder.h"

typedef int32_t i32x4 __attribute__((vector_size(16)));

// Five ascending values that follow the median of the steps. The four that survive the next step are kept
// apart from the middle one, so that feeding it is a few vector operations.
typedef struct {
    i32x4 survivors;
    int32_t middle;
    int32_t drops_smallest; // 0 or -1
} tracker;

ALWAYS_INLINE i32x4 i32x4_select(i32x4 condition, i32x4 when_set, i32x4 otherwise) {
    return (condition & when_set) | (~condition & otherwise);
}

#ifdef __SSE4_1__
#define I32X4_MIN(a, b) ((i32x4)_mm_min_epi32((__m128i)(a), (__m128i)(b)))
#define I32X4_MAX(a, b) ((i32x4)_mm_max_epi32((__m128i)(a), (__m128i)(b)))
#else
#define I32X4_MIN(a, b) i32x4_select((a) < (b), a, b)
#define I32X4_MAX(a, b) i32x4_select((a) > (b), a, b)
#endif

ALWAYS_INLINE void tracker_feed(tracker *track, int32_t step) {
    int32_t mode = track->drops_smallest, middle = track->middle;
    // The mode changes unless the step lies strictly on the side that is being kept.
    int32_t next_mode = (step > middle) | ((step == middle) & ~mode) ? -1 : 0;
    i32x4 kept = track->survivors, added = {step, step, step, step};
    i32x4 lower = I32X4_MIN(kept, added), higher = I32X4_MAX(kept, added);
    i32x4 first_four = I32X4_MAX(lower, __builtin_shufflevector(kept, lower, 4, 0, 1, 2));
    i32x4 last_four = I32X4_MIN(higher, __builtin_shufflevector(kept, higher, 1, 2, 3, 7));
    track->survivors = i32x4_select((i32x4){0} + next_mode, last_four, first_four);
    track->middle = first_four[2];
    track->drops_smallest = next_mode;
}

typedef struct {
    tracker trackers[16];
    uint32_t previous;
    integer_models models;
} axis_state;

static void plane_reset(axis_state axes[2], const uint8_t *record) {
    for (size_t axis = 0; axis < 2; axis++) {
        axes[axis].previous = load_u32(record + 4 * axis);
        memset(axes[axis].trackers, 0, sizeof axes[axis].trackers);
        integer_models_reset(&axes[axis].models, 32, axis == 0 ? 2 : 22);
    }
}

enum { Z_CONTEXTS = 20 };

// Returns the size classes.
CODING_STEP words code_axis(range_coder *coder, words states, words tracker_numbers, words contexts,
                            const lane_column *column, size_t index) {
    uint8_t *memory = coder->memory;
    words trackers = states + tracker_numbers * sizeof(tracker),
          previous = gather(memory, states + MEMBER(axis_state, previous));
    coded_integers coded = code_integers(coder, 32, states + MEMBER(axis_state, models), contexts,
                                         gather(memory, trackers + MEMBER(tracker, middle)),
                                         given(column, index, 4) - previous, coder->live);
    SPLIT(places, trackers);
    SPLIT(steps, coded.values);
    FOR_EACH_LANE (lane)
        tracker_feed((tracker *)(memory + places[lane]), (int32_t)steps[lane]);
    scatter(memory, states + MEMBER(axis_state, previous), previous + coded.values);
    deliver(column, index, 4, previous + coded.values);
    return coded.size_classes;
}

// `single` is 1 where the pulse had one return. Returns the contexts for Z.
ALWAYS_INLINE words code_plane(range_coder *coder, words axes, words trackers, words single,
                               const lane_column *record, size_t index) {
    words x_size = code_axis(coder, axes, trackers, single, record, index);
    words y_size = code_axis(coder, axes + sizeof(axis_state), trackers,
                             single + lesser(x_size & ~1U, all(20)), record + 4, index);
    return single + lesser((x_size + y_size) >> 1 & ~1U, all(18));
}
