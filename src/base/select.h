// Finding the n-th smallest without sorting.
#pragma once

#include <stddef.h>

// Defines `name(items, count, nth, axis)`, which moves the nth smallest to its sorted place, with nothing
// larger before it and nothing smaller after. `key(item)` may use `axis`, and must never be NAN.
// The partitions swap without branching, since their outcome is as good as random.
#define DEFINE_SELECT(name, type, key)                                                                       \
    static void name(type items[], size_t count, size_t nth, int axis) {                                     \
        (void)axis;                                                                                          \
        for (size_t first = 0, end = count, round = 1; end - first > 1; round++) {                           \
            type pivot = items[first + round * 2654435761U % (end - first)];                                 \
            size_t below = first;                                                                            \
            SELECT_PARTITION(type, below, key(item) < key(pivot))                                            \
            if (nth < below) {                                                                               \
                end = below;                                                                                 \
            } else if (below > first) {                                                                      \
                first = below;                                                                               \
            } else { /* the pivot is the smallest: set aside its equals, of which there may be many */       \
                SELECT_PARTITION(type, first, key(item) <= key(pivot))                                       \
                if (nth < first)                                                                             \
                    return;                                                                                  \
            }                                                                                                \
        }                                                                                                    \
    }

#define SELECT_PARTITION(type, boundary, goes_first)                                                         \
    for (size_t i = boundary; i < end; i++) {                                                                \
        type item = items[i];                                                                                \
        items[i] = items[boundary];                                                                          \
        items[boundary] = item;                                                                              \
        (boundary) += (goes_first);                                                                          \
    }

// The value that `fraction` of the others lie below, rounded towards the nearer end. Reorders them.
double quantile(double *values, size_t count, double fraction);
