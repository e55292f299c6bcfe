// From pairs of random numbers to places and directions.
#pragma once

#include "render/trace/dice.h"
#include "render/trace/ray.h"

// Evenly within the unit circle. Squares map to rings, so that strata keep their shape.
static inline vec in_disc(roll chance) {
    const float a = 2 * chance.u - 1, b = 2 * chance.v - 1;
    const bool wide = fabsf(a) > fabsf(b);
    const float radius = wide ? a : b, angle = PI / 4 * (wide ? b : a) / (radius + 1e-30F),
                square = angle * angle,
                sine = angle * (1 + square * (-1 / 6.0F + square * (1 / 120.0F - square / 5040))),
                cosine = 1 + square * (-0.5F + square * (1 / 24.0F - square / 720));
    return (vec){wide ? cosine : sine, wide ? sine : cosine} * radius;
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
    vec own = in_disc(chance);
    const float drop = dot(own, own) * within.depth;
    own *= sqrtf(within.depth * MAX(2 - drop, 0));
    own[2] = 1 - drop;
    return from_basis(&axes, own);
}

static inline bool cone_holds(cone within, vec direction) {
    return dot(direction - within.axis, direction - within.axis) <= 2 * within.depth;
}

static inline float cone_density(cone within) {
    return 1 / (2 * PI * within.depth);
}
