// X and Y as steps from the previous point, for POINT10 version 2 and POINT14.
#pragma once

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
    uint32_t previous[2];
    tracker trackers[2][16];
    integer_coder coders[2];
} plane_state;

static void plane_reset(plane_state *plane, uint32_t x, uint32_t y) {
    plane->previous[0] = x;
    plane->previous[1] = y;
    memset(plane->trackers, 0, sizeof plane->trackers);
    integer_coder_reset(&plane->coders[0], 32, 2);
    integer_coder_reset(&plane->coders[1], 32, 22);
}

enum { Z_CONTEXTS = 20 };

typedef struct {
    laz_stream *stream;
    plane_state *plane;
    uint32_t *const *columns; // x and y
    unsigned tracker;
    unsigned single;    // 1 if the pulse had one return
    unsigned z_context; // the result
} plane_step;

ALWAYS_INLINE unsigned even_up_to(unsigned value, unsigned most) {
    return value < most ? value & ~1U : most;
}

ALWAYS_INLINE void code_axis(const plane_step *points, int lanes, size_t index, int axis, integer_step *steps,
                             const integer_step *x_steps) {
    FOR_EACH_LANE (lane, lanes) {
        const plane_step *point = &points[lane];
        plane_state *plane = point->plane;
        unsigned context = point->single + (axis == 1 ? even_up_to(x_steps[lane].size_class, 20) : 0);
        steps[lane] = integer_step_for(point->stream, &plane->coders[axis], context,
                                       (uint32_t)plane->trackers[axis][point->tracker].middle,
                                       GIVEN(point->columns[axis][index] - plane->previous[axis]), lane);
        code_size_class(&steps[lane], 32);
    }
    FOR_EACH_LANE (lane, lanes) {
        const plane_step *point = &points[lane];
        code_body(&steps[lane], 32);
        tracker_feed(&point->plane->trackers[axis][point->tracker], (int32_t)steps[lane].value);
        point->plane->previous[axis] += steps[lane].value;
        DELIVER(point->columns[axis][index], point->plane->previous[axis]);
    }
}

ALWAYS_INLINE void code_planes(plane_step *points, int lanes, size_t index) {
    integer_step x[LAZ_LANES], y[LAZ_LANES];
    code_axis(points, lanes, index, 0, x, NULL);
    code_axis(points, lanes, index, 1, y, x);
    FOR_EACH_LANE (lane, lanes)
        points[lane].z_context =
            points[lane].single + even_up_to((x[lane].size_class + y[lane].size_class) / 2, 18);
}
