#include "window/numbers.h"

#include <math.h>

enum { LEAST_STEPS = 300 };

double step_for_span(double span) {
    return span > 0 ? pow(10, floor(log10(span / LEAST_STEPS))) : 1;
}

double round_to(double value, double step) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.12g", round(value / step) * step + 0.0),
                          NULL);
}

bool read_typed_number(viewer *model, const char *text, double *out) {
    g_autofree char *plain = g_strdelimit(g_strdup(text), ",", '.');
    char *end = NULL;
    *out = g_ascii_strtod(plain, &end);
    if (end != plain && !*end && isfinite(*out))
        return true;
    viewer_notify(model, NOTICE_ERROR, "\"%s\" is not a number", text);
    return false;
}
