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

// `out` must be neither of the others.
static inline void vector_cross(double out[3], const double a[3], const double b[3]) {
    for (int axis = 0; axis < 3; axis++)
        out[axis] = a[(axis + 1) % 3] * b[(axis + 2) % 3] - a[(axis + 2) % 3] * b[(axis + 1) % 3];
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

static inline void box_middle(const box *bounds, double out[3]) {
    for (int axis = 0; axis < 3; axis++)
        out[axis] = (bounds->min[axis] + bounds->max[axis]) / 2;
}

static inline double box_longest_side(const box *bounds) {
    return fmax(fmax(bounds->max[0] - bounds->min[0], bounds->max[1] - bounds->min[1]),
                bounds->max[2] - bounds->min[2]);
}

static inline int box_longest_axis(const box *bounds) {
    double sides[3];
    vector_subtract(sides, bounds->max, bounds->min);
    return sides[0] >= fmax(sides[1], sides[2]) ? 0 : sides[1] >= sides[2] ? 1 : 2;
}

static inline bool boxes_meet(const box *a, const box *b) {
    for (int axis = 0; axis < 3; axis++)
        if (!(a->min[axis] <= b->max[axis] && a->max[axis] >= b->min[axis]))
            return false;
    return true;
}

static inline box box_grown(const box *bounds, double margin) {
    box grown = *bounds;
    for (int axis = 0; axis < 3; axis++) {
        grown.min[axis] -= margin;
        grown.max[axis] += margin;
    }
    return grown;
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

static inline affine affine_identity(void) {
    return (affine){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
}

// First `inner`, then `outer`.
static inline affine affine_join(const affine *outer, const affine *inner) {
    affine both;
    for (int row = 0; row < 3; row++) {
        const double *factors = outer->rows[row];
        for (int column = 0; column < 4; column++)
            both.rows[row][column] = factors[0] * inner->rows[0][column] +
                                     factors[1] * inner->rows[1][column] +
                                     factors[2] * inner->rows[2][column] + (column == 3 ? factors[3] : 0);
    }
    return both;
}

// What a map does to normals, up to their length. Its determinant is returned.
static inline double affine_cofactors(const affine *map, double out[3][3]) {
    for (int row = 0; row < 3; row++)
        vector_cross(out[row], map->rows[(row + 1) % 3], map->rows[(row + 2) % 3]);
    return vector_dot(out[0], map->rows[0]);
}

static inline affine affine_invert(const affine *map) {
    double cofactors[3][3], determinant = affine_cofactors(map, cofactors);
    affine inverse = {0};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            inverse.rows[row][column] = cofactors[column][row] / determinant;
            inverse.rows[row][3] -= inverse.rows[row][column] * map->rows[column][3];
        }
    }
    return inverse;
}

// The box around a box's image.
static inline box affine_apply_box(const affine *map, const box *bounds) {
    box placed = box_empty();
    for (int axis = 0; axis < 3 && !box_is_empty(bounds); axis++) {
        const double *row = map->rows[axis];
        placed.min[axis] = placed.max[axis] = row[3];
        for (int from = 0; from < 3; from++) {
            placed.min[axis] += row[from] * (row[from] < 0 ? bounds->max : bounds->min)[from];
            placed.max[axis] += row[from] * (row[from] < 0 ? bounds->min : bounds->max)[from];
        }
    }
    return placed;
}
