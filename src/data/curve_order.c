#include "data/curve_order.h"

#include <stdlib.h>
#include <string.h>

// Two passes of a radix sort. Four million cells are plenty for 65,536 points on surfaces.
enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, KEY_BITS = 2 * DIGIT_BITS, PROBES = 128 };

typedef struct {
    int32_t low, high; // points beyond share the outermost cell
    unsigned shift;
    uint32_t key_bits[DIGITS]; // each cell's bits, in their places in the key
} curve_axis;

static int compare_integers(const void *a, const void *b) {
    int32_t first = *(const int32_t *)a, second = *(const int32_t *)b;
    return (first > second) - (first < second);
}

// From a few probes without their extremes, so that one stray point cannot make all cells huge.
static void find_extent(curve_axis *axis, const int32_t *values, uint32_t count) {
    int32_t probes[PROBES];
    for (uint32_t i = 0; i < PROBES; i++)
        probes[i] = values[(uint64_t)(i * 2654435769U) * count >> 32];
    qsort(probes, PROBES, sizeof *probes, compare_integers);
    int64_t low = probes[1], high = probes[PROBES - 2], margin = (high - low) / 8;
    axis->low = (int32_t)MAX(low - margin, INT32_MIN);
    axis->high = (int32_t)MIN(high + margin, INT32_MAX);
}

// Each bit of the key halves the cells along the axis where they are longest.
static void deal_key_bits(curve_axis axes[3], const schema *layout) {
    double units[3];
    unsigned whole_bits[3];
    uint32_t places[3][DIGIT_BITS];
    for (int a = 0; a < 3; a++) {
        uint32_t extent = (uint32_t)axes[a].high - (uint32_t)axes[a].low;
        axes[a].shift = whole_bits[a] = extent ? 32 - (unsigned)__builtin_clz(extent) : 0;
        units[a] = fabs(layout->fields[a].scale);
    }
    // Steps a thousand times finer than the height's are degrees, which are 100 km each.
    if (units[0] < units[2] / 1000) {
        units[0] *= 1e5;
        units[1] *= 1e5;
    }
    for (int bit = KEY_BITS - 1; bit >= 0; bit--) {
        int longest = -1;
        for (int a = 0; a < 3; a++)
            if (axes[a].shift > 0 && whole_bits[a] - axes[a].shift < DIGIT_BITS &&
                (longest < 0 ||
                 ldexp(units[a], (int)axes[a].shift) > ldexp(units[longest], (int)axes[longest].shift)))
                longest = a;
        if (longest >= 0)
            places[longest][whole_bits[longest] - axes[longest].shift--] = 1U << bit;
    }
    for (int a = 0; a < 3; a++) {
        unsigned bits = whole_bits[a] - axes[a].shift;
        axes[a].key_bits[0] = 0;
        for (unsigned bit = 0; bit < bits; bit++)
            for (unsigned cell = 0; cell < 1U << bit; cell++)
                axes[a].key_bits[1U << bit | cell] = axes[a].key_bits[cell] | places[a][bits - 1 - bit];
    }
}

static inline uint32_t key_bits_of(const curve_axis *axis, int32_t value) {
    int32_t inside = MIN(MAX(value, axis->low), axis->high);
    return axis->key_bits[(uint64_t)((uint32_t)inside - (uint32_t)axis->low) >> axis->shift];
}

static void counts_to_starts(uint32_t counts[DIGITS]) {
    for (uint32_t digit = 0, start = 0; digit < DIGITS; digit++) {
        uint32_t count = counts[digit];
        counts[digit] = start;
        start += count;
    }
}

const uint16_t *curve_order(const schema *layout, const point_run *run, arena *scratch) {
    uint32_t count = run->count;
    uint32_t *restrict keys = arena_take(scratch, count * sizeof *keys);
    uint32_t *restrict half_sorted = arena_take(scratch, count * sizeof *half_sorted);
    if (!keys || !half_sorted)
        return NULL;
    curve_axis axes[3];
    for (int a = 0; a < 3; a++)
        find_extent(&axes[a], run->columns[a], count);
    deal_key_bits(axes, layout);

    const int32_t *x = run->columns[0], *y = run->columns[1], *z = run->columns[2];
    uint32_t low_digits[DIGITS] = {0}, high_digits[DIGITS] = {0};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t key =
            key_bits_of(&axes[0], x[i]) | key_bits_of(&axes[1], y[i]) | key_bits_of(&axes[2], z[i]);
        keys[i] = key;
        low_digits[key % DIGITS]++;
        high_digits[key / DIGITS]++;
    }
    counts_to_starts(low_digits);
    counts_to_starts(high_digits);
    for (uint32_t i = 0; i < count; i++)
        half_sorted[low_digits[keys[i] % DIGITS]++] = keys[i] / DIGITS << 16 | i;
    uint16_t *sorted = (uint16_t *)keys;
    for (uint32_t i = 0; i < count; i++) {
        uint16_t index = (uint16_t)half_sorted[i];
        memcpy(&sorted[high_digits[half_sorted[i] >> 16]++], &index, sizeof index);
    }
    return sorted;
}
