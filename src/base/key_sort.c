// A radix sort from the top, which looks only at the bits in which the keys differ.
#include "base/key_sort.h"

#include <stdbool.h>
#include <string.h>

enum { FEW = 24, WIDEST_DIGIT = 11 };

// `to` may be `from`.
static void insert_each(keyed *to, const keyed *from, size_t count) {
    for (size_t i = 0; i < count; i++) {
        keyed item = from[i];
        size_t place = i;
        for (; place > 0 && to[place - 1].key > item.key; place--)
            to[place] = to[place - 1];
        to[place] = item;
    }
}

// Sorts `items`, leaving the result in `other` if `cross` is set. Either array may be overwritten.
static void sort_between(keyed *items, keyed *other, size_t count, bool cross) {
    uint64_t differing = 0;
    for (size_t i = 1; count > FEW && i < count; i++)
        differing |= items[i].key ^ items[0].key;
    if (differing == 0) {
        insert_each(cross ? other : items, items, count);
        return;
    }
    int top = 64 - __builtin_clzll(differing), width = 64 - __builtin_clzll(count);
    width = width < WIDEST_DIGIT ? width : WIDEST_DIGIT;
    int shift = top > width ? top - width : 0;
    size_t digits = (size_t)1 << (top - shift);
    uint32_t ends[1 << WIDEST_DIGIT];
    memset(ends, 0, digits * sizeof *ends);
    for (size_t i = 0; i < count; i++)
        ends[items[i].key >> shift & (digits - 1)]++;
    uint32_t largest = 0;
    for (uint32_t digit = 0, start = 0; digit < digits; digit++) {
        uint32_t size = ends[digit];
        largest = size > largest ? size : largest;
        ends[digit] = start;
        start += size;
    }
    for (size_t i = 0; i < count; i++)
        other[ends[items[i].key >> shift & (digits - 1)]++] = items[i];
    if (largest <= FEW || shift == 0) {
        insert_each(cross ? other : items, other, count);
        return;
    }
    for (size_t digit = 0, start = 0; digit < digits; start = ends[digit++])
        if (ends[digit] > start)
            sort_between(other + start, items + start, ends[digit] - start, !cross);
}

void sort_keyed(keyed *items, keyed *spare, size_t count) {
    sort_between(items, spare, count, false);
}
