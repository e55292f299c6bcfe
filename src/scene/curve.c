// Reading a value off a curve.
#include "stippel/option.h"

#include <math.h>

// The point before a value, and the share of the one after it.
static const stp_curve_point *locate(const stp_curve *curve, double value, double *share) {
    const stp_curve_point *point = curve->points, *last = point + curve->count - 1;
    while (point < last && point[1].value <= value)
        point++;
    *share =
        point < last && value > point->value ? (value - point->value) / (point[1].value - point->value) : 0;
    return point;
}

double stp_curve_opacity(const stp_curve *curve, double value) {
    double share;
    const stp_curve_point *point = locate(curve, value, &share);
    return point->opacity + (point[share > 0].opacity - point->opacity) * share;
}

uint32_t stp_curve_color(const stp_curve *curve, double value) {
    double share;
    const stp_curve_point *point = locate(curve, value, &share);
    uint32_t color = 0;
    for (int shift = 0; shift < 32; shift += 8)
        color |= (uint32_t)lround((point->color >> shift & 255) * (1 - share) +
                                  (point[share > 0].color >> shift & 255) * share)
                 << shift;
    return color;
}
