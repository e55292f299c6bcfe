#include "base/rotation.h"

#include <string.h>

void rotation_about(double out[4], const double axis[3], double radians) {
    double sine = sin(radians / 2);
    memcpy(out, (double[4]){axis[0] * sine, axis[1] * sine, axis[2] * sine, cos(radians / 2)},
           4 * sizeof *out);
}

void rotation_multiply(double out[4], const double a[4], const double b[4]) {
    double product[4] = {a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
                         a[3] * b[1] - a[0] * b[2] + a[1] * b[3] + a[2] * b[0],
                         a[3] * b[2] + a[0] * b[1] - a[1] * b[0] + a[2] * b[3],
                         a[3] * b[3] - vector_dot(a, b)};
    memcpy(out, product, sizeof product);
}

void rotation_apply(double out[3], const double rotation[4], const double vector[3]) {
    double turned[4] = {vector[0], vector[1], vector[2], 0};
    rotation_multiply(turned, rotation, turned);
    rotation_multiply(turned, turned, (double[4]){-rotation[0], -rotation[1], -rotation[2], rotation[3]});
    memcpy(out, turned, 3 * sizeof *out);
}

void rotation_normalize(double rotation[4]) {
    double length = sqrt(vector_dot(rotation, rotation) + rotation[3] * rotation[3]);
    for (int i = 0; i < 4 && fabs(length - 1) > 1e-14; i++)
        rotation[i] /= length;
}
