#include "base/decimal.h"

#include "base/endian.h"

#include <float.h>

__extension__ typedef unsigned __int128 wide;

enum { MOST_EXACT_POWER = 22, MOST_FIVES = 27, FRACTION_BITS = 52, BIAS = 1023 };

static const double TENS[MOST_EXACT_POWER + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                  1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static double power_of_two(int exponent) {
    return load_f64(&(uint64_t){(uint64_t)(exponent + BIAS) << FRACTION_BITS});
}

static uint64_t power_of_five(int exponent) {
    int half = exponent / 2;
    return ((uint64_t)(int64_t)TENS[half] >> half) *
           ((uint64_t)(int64_t)TENS[exponent - half] >> (exponent - half));
}

// The quotient has bits to spare, and its last one records a remainder, so it is rounded only once.
static double divide_by_tens(uint64_t digits, int tens) {
    uint64_t fives = power_of_five(tens);
    int above = __builtin_clzll(digits), below = __builtin_clzll(fives);
    wide dividend = (wide)(digits << above) << 62;
    uint64_t divisor = fives << below, quotient = (uint64_t)(dividend / divisor);
    quotient |= (wide)quotient * divisor != dividend;
    return (double)(int64_t)quotient * power_of_two(below - above - 62 - tens);
}

// Where the digits and the power of ten are both exact as doubles, one operation rounds correctly.
bool decimal_to_double(uint64_t digits, int64_t exponent, double *out) {
    if (digits >> DBL_MANT_DIG == 0 && exponent >= -MOST_EXACT_POWER && exponent <= MOST_EXACT_POWER)
        *out = exponent < 0 ? (double)(int64_t)digits / TENS[-exponent]
                            : (double)(int64_t)digits * TENS[exponent];
    else if (digits > 0 && exponent <= 0 && exponent >= -MOST_FIVES)
        *out = divide_by_tens(digits, (int)-exponent);
    else
        return false;
    return true;
}

// Rounded to a whole number, which must fit in 64 bits.
static uint64_t multiply_by_tens(uint64_t bits, int tens) {
    const uint64_t one = UINT64_C(1) << FRACTION_BITS;
    wide product = (wide)(bits % one + one) * power_of_five(tens);
    int shift = BIAS + FRACTION_BITS - (int)(bits >> FRACTION_BITS) - tens;
    return (uint64_t)(shift > 0 ? ((product >> (shift - 1)) + 1) >> 1 : product << -shift);
}

// Less than one where zeros follow the point. 1233 / 4096 is the logarithm of 2.
static int digits_before_point(double size) {
    int twos = (int)(load_u64(&size) >> FRACTION_BITS) - BIAS, least = (twos * 1233 >> 12) + 1;
    return least + (least < 0 ? size * TENS[-least] >= 1 : size >= TENS[least]);
}

// Any number of at most FLT_DIG or DBL_DIG digits is found at that length, with zeros after it.
bool decimal_from_double(double size, bool single, uint64_t *digits, int *decimals) {
    *digits = 0;
    *decimals = 0;
    if (!(size >= 1e-9 && size < 1e15))
        return size == 0;
    int before_point = digits_before_point(size);
    for (int length = single ? FLT_DIG : DBL_DIG;; length += single ? 1 : 2) {
        *decimals = length > before_point ? length - before_point : 0;
        *digits = multiply_by_tens(load_u64(&size), *decimals);
        double read_back = 0;
        if (length >= DBL_DECIMAL_DIG || (decimal_to_double(*digits, -*decimals, &read_back) &&
                                          (single ? (float)read_back == (float)size : read_back == size)))
            break;
    }
    for (; *decimals > 0 && *digits % 10 == 0; --*decimals)
        *digits /= 10;
    return true;
}
