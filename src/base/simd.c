#include "base/simd.h"

#include <glib.h>
#include <stdbool.h>

static simd_level supported_level(void) {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2") || !__builtin_cpu_supports("fma"))
        return SIMD_BASELINE;
    bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vl");
    return has_avx512 ? SIMD_AVX512 : SIMD_AVX2;
#else
    return SIMD_BASELINE;
#endif
}

simd_level simd_best_level(void) {
    const char *cap = g_getenv("STIPPEL_SIMD");
    simd_level level = supported_level();
    if (g_strcmp0(cap, "baseline") == 0)
        return SIMD_BASELINE;
    return g_strcmp0(cap, "avx2") == 0 ? MIN(level, SIMD_AVX2) : level;
}
