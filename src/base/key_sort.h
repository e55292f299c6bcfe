#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct __attribute__((packed, aligned(4))) {
    uint64_t key;
    uint32_t index;
} keyed;

// Stable. `spare` has room for as many items.
void sort_keyed(keyed *items, keyed *spare, size_t count);
