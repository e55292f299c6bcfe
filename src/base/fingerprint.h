// A number that stands for some values, to tell whether any of them has changed.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

// The bytes must hold no padding.
static inline void fingerprint_add(uint64_t *print, const void *bytes, size_t size) {
    for (size_t at = 0; at < size; at += sizeof *print) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + at, size - at < sizeof word ? size - at : sizeof word);
        *print = ((*print ^ *print >> 29) + word + 1) * UINT64_C(0x9E3779B97F4A7C15);
    }
}

#define FINGERPRINT(print, value) fingerprint_add(print, &(value), sizeof(value))
