// Loops over whole columns, built for each instruction set.
#pragma once

#include "base/simd.h"
#include "data/schema.h"

typedef struct {
    // Widens `range` to the field's stored values, before scaling. NAN and no-data values do not count.
    void (*widen_range)(const field *described, const void *column, size_t count, double range[2]);
    // The lowest and the highest of `count` values, at least one.
    void (*integer_bounds)(const int32_t *values, size_t count, int32_t *min, int32_t *max);
} column_kernels;

SIMD_DECLARE(column_kernels, column_kernel_table);

// Adds the points with each value of a one-byte field to `counts`.
void count_values(const field *described, const void *column, size_t count, uint64_t *counts);
