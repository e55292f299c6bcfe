// A number that stands for some values, to tell whether any of them has changed.
#pragma once

#include <stddef.h>
#include <stdint.h>

// The bytes must hold no padding.
static inline void fingerprint_add(uint64_t *print, const void *bytes, size_t size) {
    for (const uint8_t *byte = bytes; byte < (const uint8_t *)bytes + size; byte++)
        *print = ((*print ^ *print >> 29) + *byte + 1) * UINT64_C(0x9E3779B97F4A7C15);
}

#define FINGERPRINT(print, value) fingerprint_add(print, &(value), sizeof(value))
