// Choosing, at run time, among builds of the same kernel for several instruction sets.
#pragma once

typedef enum { SIMD_BASELINE, SIMD_AVX2, SIMD_AVX512 } simd_level;

// The best that this processor runs, capped by the environment's STIPPEL_SIMD.
simd_level simd_best_level(void);

// A kernel file is compiled once for each level, with SIMD_SUFFIX set, and exports one table.
#define SIMD_JOIN_EXPANDED(name, suffix) name##_##suffix
#define SIMD_JOIN(name, suffix) SIMD_JOIN_EXPANDED(name, suffix)
#define SIMD_NAME(name) SIMD_JOIN(name, SIMD_SUFFIX)

#define SIMD_DECLARE(type, name) extern const type name##_baseline, name##_avx2, name##_avx512

#ifdef __x86_64__
#define SIMD_CHOOSE(name)                                                                                    \
    (simd_best_level() == SIMD_AVX512 ? &name##_avx512                                                       \
     : simd_best_level() == SIMD_AVX2 ? &name##_avx2                                                         \
                                      : &name##_baseline)
#else
#define SIMD_CHOOSE(name) (&name##_baseline)
#endif

// Some processors take a hundred times as long over the tiniest floats, which this makes 0 on the present
// thread. It returns what simd_restore_tiny takes.
#ifdef __x86_64__
static inline unsigned simd_drop_tiny(void) {
    const unsigned before = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(before | 0x8040);
    return before;
}
#define simd_restore_tiny(before) __builtin_ia32_ldmxcsr(before)
#else
#define simd_drop_tiny() 0U
#define simd_restore_tiny(before) (void)(before)
#endif

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
