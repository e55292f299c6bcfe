// Three doubles. World positions need more than floats hold.
#pragma once

#include <math.h>
#include <stdbool.h>

static inline double vector_dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline double vector_length(const double a[3]) {
    return sqrt(vector_dot(a, a));
}

// out = a + b * factor; `out` may be `a` or `b`.
static inline void vector_add_scaled(double out[3], const double a[3], const double b[3], double factor) {
    for (int axis = 0; axis < 3; axis++)
        out[axis] = a[axis] + b[axis] * factor;
}

static inline void vector_subtract(double out[3], const double a[3], const double b[3]) {
    vector_add_scaled(out, a, b, -1);
}

typedef struct {
    double min[3], max[3];
} box;

static inline box box_empty(void) {
    return (box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

static inline bool box_is_empty(const box *bounds) {
    return !(bounds->min[0] <= bounds->max[0]);
}

static inline void box_add(box *bounds, const double point[3]) {
    for (int axis = 0; axis < 3; axis++) {
        bounds->min[axis] = point[axis] < bounds->min[axis] ? point[axis] : bounds->min[axis];
        bounds->max[axis] = point[axis] > bounds->max[axis] ? point[axis] : bounds->max[axis];
    }
}

static inline void box_join(box *bounds, const box *other) {
    if (box_is_empty(other))
        return;
    box_add(bounds, other->min);
    box_add(bounds, other->max);
}

static inline bool box_contains(const box *bounds, const double point[3]) {
    for (int axis = 0; axis < 3; axis++)
        if (!(point[axis] >= bounds->min[axis] && point[axis] <= bounds->max[axis]))
            return false;
    return true;
}

// Three rows of factors for x, y, z and 1.
typedef struct {
    double rows[3][4];
} affine;

static inline void affine_apply(const affine *map, const double point[3], double out[3]) {
    double x = point[0], y = point[1], z = point[2];
    for (int axis = 0; axis < 3; axis++)
        out[axis] =
            map->rows[axis][0] * x + map->rows[axis][1] * y + map->rows[axis][2] * z + map->rows[axis][3];
}
