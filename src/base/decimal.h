// Exact conversion between doubles and decimal digits for the usual sizes, many times as fast as the C
// library's. These are false for the rest.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MOST_DECIMAL_DIGITS = 19 }; // that always fit in 64 bits

// The double nearest to `digits` times ten to the `exponent`.
bool decimal_to_double(uint64_t digits, int64_t exponent, double *out);

// Digits that read back as `size`, which is not negative, or with `single` as the same float. They are as
// few as can be, except that 16 become 17.
bool decimal_from_double(double size, bool single, uint64_t *digits, int *decimals);
