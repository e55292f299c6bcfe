#include "scene/sun.h"

#include <math.h>
#include <stdio.h>

bool sun_text_is_valid(const char *text) {
    double a, e;
    return sscanf(text, "%lf,%lf", &a, &e) == 2;
}

bool sun_direction(stp_scene *scene, const char *text, const double position[3], double out[3],
                   stp_error *error) {
    (void)scene, (void)position, (void)error;
    double a = 0, e = 0;
    sscanf(text, "%lf,%lf", &a, &e);
    a *= M_PI / 180, e *= M_PI / 180;
    out[0] = sin(a) * cos(e), out[1] = cos(a) * cos(e), out[2] = sin(e);
    return true;
}
