// A smooth way through several cameras: a cubic curve for each of their numbers.
#include "stippel/camera.h"

#include "base/vector.h"

#include <glib.h>
#include <string.h>

// Angles keep a level camera level on the way, which quaternions do not.
enum { LOG_DISTANCE = 3, AZIMUTH, ELEVATION, ROLL, FIELD_OF_VIEW, NUMBERS };

static void take_apart(const stp_camera *camera, const double *before, double numbers[NUMBERS]) {
    memcpy(numbers, camera->target, sizeof camera->target);
    numbers[LOG_DISTANCE] = log(camera->distance);
    numbers[FIELD_OF_VIEW] = camera->fov_degrees;
    stp_camera_angles(camera, &numbers[AZIMUTH], &numbers[ELEVATION], &numbers[ROLL]);
    for (int i = AZIMUTH; before && i <= ROLL; i++) // the shorter way round
        numbers[i] = before[i] + remainder(numbers[i] - before[i], 360);
}

// A number that turns back at a camera stands still there, so the curve never overshoots.
static double slope_at(double before, double here, double after) {
    double arriving = here - before, leaving = after - here;
    return arriving * leaving > 0 ? 2 * arriving * leaving / (arriving + leaving) : 0;
}

stp_camera stp_camera_along(const stp_camera *cameras, size_t count, double fraction) {
    double place = CLAMP(fraction, 0, 1) * (double)(count - 1);
    size_t leg = (size_t)round(place);
    if (fabs(place - (double)leg) < 1e-12)
        return cameras[leg];
    leg = (size_t)place;
    double near[4][NUMBERS], numbers[NUMBERS], t = place - (double)leg;
    for (size_t i = 0; i < 4; i++)
        take_apart(&cameras[CLAMP(leg + i, 1, count) - 1], i > 0 ? near[i - 1] : NULL, near[i]);
    for (int i = 0; i < NUMBERS; i++)
        numbers[i] = near[1][i] + (near[2][i] - near[1][i]) * t * t * (3 - 2 * t) +
                     slope_at(near[0][i], near[1][i], near[2][i]) * t * (1 - t) * (1 - t) -
                     slope_at(near[1][i], near[2][i], near[3][i]) * t * t * (1 - t);
    stp_camera camera = {.distance = exp(numbers[LOG_DISTANCE]),
                         .fov_degrees = numbers[FIELD_OF_VIEW],
                         .orthographic = cameras[leg].orthographic && cameras[leg + 1].orthographic};
    memcpy(camera.target, numbers, sizeof camera.target);
    stp_camera_set_angles(&camera, numbers[AZIMUTH], numbers[ELEVATION]);
    stp_camera_roll(&camera, numbers[ROLL]);
    return camera;
}
