// From pairs of random numbers to places and directions.
#pragma once

#include "render/trace/dice.h"
#include "render/trace/ray.h"

// The cosine and the sine of a share of a turn, from the series for half the angle.
static inline vec on_circle(float share) {
    const float half = PI * (share - 0.5F), square = half * half, fourth = square * square;
    const vec series = (vec){1, 1} + (vec){-1 / 2.0F, -1 / 6.0F} * square +
                       ((vec){1 / 24.0F, 1 / 120.0F} + (vec){-1 / 720.0F, -1 / 5040.0F} * square +
                        (vec){2.3e-5F, 2.6e-6F} * fourth) *
                           fourth;
    const float cosine = series[0], sine = series[1] * half;
    return (vec){cosine * cosine - sine * sine, 2 * cosine * sine};
}

// For one that is nearly of length 1 already.
static inline vec polish(vec direction) {
    return direction * (1.5F - 0.5F * dot(direction, direction));
}

// Three unit vectors at right angles.
typedef struct {
    vec x, y, z;
} basis;

static inline basis basis_around(vec z) {
    const float sign = copysignf(1, z[2]), shrink = -1 / (sign + z[2]), both = z[0] * z[1] * shrink;
    return (basis){{1 + sign * z[0] * z[0] * shrink, sign * both, -sign * z[0]},
                   {both, sign + z[1] * z[1] * shrink, -z[1]},
                   z};
}

static inline vec from_basis(const basis *axes, vec own) {
    return axes->x * own[0] + axes->y * own[1] + axes->z * own[2];
}

static inline vec into_basis(const basis *axes, vec direction) {
    return (vec){dot(direction, axes->x), dot(direction, axes->y), dot(direction, axes->z)};
}

// The directions around an axis. `depth` is 1 less the cosine of its half angle, so 2 for all there are.
typedef struct {
    vec axis;
    float depth;
} cone;

static inline vec in_cone(cone within, roll chance) {
    const basis axes = basis_around(within.axis);
    const float drop = chance.u * within.depth;
    return polish(from_basis(&axes, on_circle(chance.v) * sqrtf(drop * MAX(2 - drop, 0))) +
                  within.axis * (1 - drop));
}

static inline bool cone_holds(cone within, vec direction) {
    return dot(direction - within.axis, direction - within.axis) <= 2 * within.depth;
}

static inline float cone_density(cone within) {
    return 1 / (2 * PI * within.depth);
}
