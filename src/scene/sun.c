#include "scene/sun.h"

#include "scene/scene.h"

#include <math.h>
#include <stdlib.h>

static const double DEGREE = M_PI / 180;

static bool parse_direction(const char *text, double out[3]) {
    char *comma = NULL, *end = NULL;
    double azimuth = g_ascii_strtod(text, &comma);
    const char *second = comma + strspn(comma, " ");
    if (comma == text || *second++ != ',')
        return false;
    double elevation = g_ascii_strtod(second, &end);
    if (end == second || end[strspn(end, " ")] || !isfinite(azimuth) || !(fabs(elevation) <= 90))
        return false;
    out[0] = sin(azimuth * DEGREE) * cos(elevation * DEGREE);
    out[1] = cos(azimuth * DEGREE) * cos(elevation * DEGREE);
    out[2] = sin(elevation * DEGREE);
    return true;
}

// GLib's own parser insists on seconds.
static bool parse_time(const char *text, double *unix_seconds) {
    enum { YEAR = 1, MONTH, DAY, HOUR, MINUTE, SECOND, ZONE_SIGN, ZONE_HOURS, ZONE_MINUTES, PARTS };
    g_autoptr(GRegex) pattern =
        g_regex_new("^(\\d{4})-(\\d\\d)-(\\d\\d)[T ](\\d\\d):(\\d\\d)(?::([0-5]\\d)(?:[.,]\\d+)?)? ?"
                    "(?:Z|([+-])([01]\\d)(?::?([0-5]\\d))?)\\z",
                    G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, text, 0, &match))
        return false;
    int parts[PARTS] = {0};
    for (int i = YEAR; i < g_match_info_get_match_count(match); i++) {
        g_autofree char *part = g_match_info_fetch(match, i);
        parts[i] = i == ZONE_SIGN ? (part[0] == '-' ? -1 : 1) : (int)strtol(part, NULL, 10);
    }
    g_autoptr(GDateTime) clock =
        g_date_time_new_utc(parts[YEAR], parts[MONTH], parts[DAY], parts[HOUR], parts[MINUTE], parts[SECOND]);
    if (clock)
        *unix_seconds = (double)g_date_time_to_unix(clock) -
                        parts[ZONE_SIGN] * (parts[ZONE_HOURS] * 3600.0 + parts[ZONE_MINUTES] * 60.0);
    return clock != NULL;
}

bool sun_text_is_valid(const char *text) {
    return parse_direction(text, (double[3]){0}) || parse_time(text, &(double){0});
}

// Where the sun is overhead, in degrees. Meeus, Astronomical Algorithms, chapters 12 and 25: good to about
// 0.01 degrees.
static void find_subsolar_point(double unix_seconds, double *longitude, double *latitude) {
    static const double UNIX_SECONDS_AT_J2000 = 946728000;
    const double days = (unix_seconds - UNIX_SECONDS_AT_J2000) / 86400, centuries = days / 36525;
    const double anomaly = (357.52911 + centuries * (35999.05029 - centuries * 0.0001537)) * DEGREE,
                 moon_node = (125.04 - 1934.136 * centuries) * DEGREE;
    const double mean_longitude = 280.46646 + centuries * (36000.76983 + centuries * 0.0003032),
                 off_centre = (1.914602 - centuries * (0.004817 + centuries * 0.000014)) * sin(anomaly) +
                              (0.019993 - centuries * 0.000101) * sin(2 * anomaly) +
                              0.000289 * sin(3 * anomaly),
                 aberration = -0.00569, nutation = -0.00478 * sin(moon_node);
    const double along_ecliptic = (mean_longitude + off_centre + aberration + nutation) * DEGREE,
                 obliquity = (23.4392911 - centuries * 0.0130042 + 0.00256 * cos(moon_node)) * DEGREE;
    const double right_ascension = atan2(cos(obliquity) * sin(along_ecliptic), cos(along_ecliptic)) / DEGREE,
                 sidereal_time = 280.46061837 + 360.98564736629 * days + 0.000387933 * centuries * centuries +
                                 nutation * cos(obliquity);
    *longitude = right_ascension - sidereal_time;
    *latitude = asin(sin(obliquity) * sin(along_ecliptic)) / DEGREE;
}

bool sun_direction(stp_scene *scene, const char *text, const double position[3], double out[3],
                   stp_error *error) {
    double unix_seconds = 0, longitude, latitude, towards_sun[3];
    if (parse_direction(text, out))
        return true;
    if (!parse_time(text, &unix_seconds))
        return FAIL(error, STP_ERROR_ARGUMENT, "\"%s\" is no direction, and no date and time with a zone",
                    text);
    stp_error failure;
    globe_place place;
    if (!globe_locate(scene, position, &place, &failure))
        return FAIL(error, failure.code,
                    "the sun at a date needs a place on the earth, but %s. Open the data with --crs, or give "
                    "the sun a "
                    "direction such as 225,30",
                    failure.message);
    find_subsolar_point(unix_seconds, &longitude, &latitude);
    globe_vertical(longitude, latitude, towards_sun);
    globe_direction_to_scene(&place, towards_sun, out);
    return true;
}
