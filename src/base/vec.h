// Three floats in one register, for what is near an origin.
#pragma once

#include "base/vector.h"

#include <glib.h>

// A position, a direction, or linear red, green and blue. The fourth number is spare.
typedef float vec __attribute__((vector_size(16)));

static inline float dot(vec a, vec b) {
    vec product = a * b;
    return product[0] + product[1] + product[2];
}

static inline vec cross(vec a, vec b) {
    vec turned =
        a * __builtin_shufflevector(b, b, 1, 2, 0, 3) - b * __builtin_shufflevector(a, a, 1, 2, 0, 3);
    return __builtin_shufflevector(turned, turned, 1, 2, 0, 3);
}

static inline vec unit(vec a) {
    return a * (1 / sqrtf(dot(a, a) + 1e-36F));
}

static inline vec gray(float level) {
    return (vec){level, level, level};
}

static inline vec mix(vec a, vec b, float share) {
    return a + (b - a) * share;
}

static inline float largest(vec a) {
    return MAX(MAX(a[0], a[1]), a[2]);
}

static inline vec to_vec(const double a[3]) {
    return (vec){(float)a[0], (float)a[1], (float)a[2]};
}

// For a vector of any length that a double can hold.
static inline vec to_unit(const double a[3]) {
    const double shrink = 1 / (vector_length(a) + 1e-300);
    return to_vec((double[3]){a[0] * shrink, a[1] * shrink, a[2] * shrink});
}
