// Running a case once for each instruction set.
#pragma once

#include "base/simd.h"
#include "testing.h"

static inline void use_simd_level(simd_level level) {
    static const char *const NAMES[] = {"baseline", "avx2", "avx512"};
    g_setenv("STIPPEL_SIMD", NAMES[level], TRUE);
}

// Starts a case made by AT_EACH_LEVEL. A level that this processor lacks is a skip.
static inline void enter_simd_level(void **state) {
    simd_level level = GPOINTER_TO_INT(*state);
    g_unsetenv("STIPPEL_SIMD");
    if (level > simd_best_level())
        skip();
    use_simd_level(level);
    assert_int_equal(simd_best_level(), level);
}

#define AT_LEVEL(test, suffix, level)                                                                        \
    { #test suffix, test, NULL, NULL, GINT_TO_POINTER(level) }
#define AT_EACH_LEVEL(test)                                                                                  \
    AT_LEVEL(test, "_baseline", SIMD_BASELINE), AT_LEVEL(test, "_avx2", SIMD_AVX2),                          \
        AT_LEVEL(test, "_avx512", SIMD_AVX512)
