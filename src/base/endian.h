// Unaligned little-endian numbers. The build refuses big-endian machines, so these are plain copies.
#pragma once

#include <stdint.h>
#include <string.h>

#define DEFINE_LOAD_AND_STORE(suffix, type)                                                                  \
    static inline type load_##suffix(const void *from) {                                                     \
        type value;                                                                                          \
        memcpy(&value, from, sizeof value);                                                                  \
        return value;                                                                                        \
    }                                                                                                        \
    static inline void store_##suffix(void *to, type value) {                                                \
        memcpy(to, &value, sizeof value);                                                                    \
    }

DEFINE_LOAD_AND_STORE(u16, uint16_t)
DEFINE_LOAD_AND_STORE(u32, uint32_t)
DEFINE_LOAD_AND_STORE(u64, uint64_t)
DEFINE_LOAD_AND_STORE(i32, int32_t)
DEFINE_LOAD_AND_STORE(i64, int64_t)
DEFINE_LOAD_AND_STORE(f32, float)
DEFINE_LOAD_AND_STORE(f64, double)
