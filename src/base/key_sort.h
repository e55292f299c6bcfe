#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct __attribute__((packed, aligned(4))) {
    uint64_t key;
    uint32_t index;
} keyed;

// Stable. `spare` has room for as many items.
void sort_keyed(keyed *items, keyed *spare, size_t count);

// Puts two zeros before each of the low 21 bits, for keys along a Z-order curve.
static inline uint64_t spread_bits(uint64_t bits) {
    bits = (bits | bits << 32) & 0x1F00000000FFFF;
    bits = (bits | bits << 16) & 0x1F0000FF0000FF;
    bits = (bits | bits << 8) & 0x100F00F00F00F00F;
    bits = (bits | bits << 4) & 0x10C30C30C30C30C3;
    return (bits | bits << 2) & 0x1249249249249249;
}
