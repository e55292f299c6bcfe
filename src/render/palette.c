#include "render/palette.h"

#include <glib.h>
#include <math.h>
#include <string.h>

// A colour in Björn Ottosson's Oklab, in which equal steps look equal.
typedef struct {
    double lightness, chroma, hue_degrees;
} oklch;

static uint32_t encode_srgb(double linear) {
    linear = fmin(fmax(linear, 0), 1);
    return (uint32_t)lround(255 *
                            (linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055));
}

static uint32_t oklab_color(double lightness, double a, double b) {
    double l = pow(lightness + 0.3963377774 * a + 0.2158037573 * b, 3);
    double m = pow(lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
    double s = pow(lightness - 0.0894841775 * a - 1.2914855480 * b, 3);
    return 0xFF000000 | encode_srgb(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s) << 16 |
           encode_srgb(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s) << 8 |
           encode_srgb(-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s);
}

static uint32_t mix(oklch from, oklch to, double share) {
    double from_hue = from.hue_degrees * M_PI / 180, to_hue = to.hue_degrees * M_PI / 180;
    return oklab_color(from.lightness + (to.lightness - from.lightness) * share,
                       from.chroma * cos(from_hue) * (1 - share) + to.chroma * cos(to_hue) * share,
                       from.chroma * sin(from_hue) * (1 - share) + to.chroma * sin(to_hue) * share);
}

// Evenly spaced stops. Lightness rises steadily, except in coolwarm, where it peaks at the middle. Viridis,
// magma and cividis follow the well-known maps of those names. Altitude starts bright enough to be shaded.
static const struct {
    const char *name;
    size_t count;
    oklch stops[9];
} MAPS[] = {
    {"altitude",
     7,
     {{.50, .14, 272},
      {.58, .13, 240},
      {.66, .115, 195},
      {.73, .16, 150},
      {.81, .175, 115},
      {.87, .16, 88},
      {.95, .05, 60}}},
    {"viridis",
     9,
     {{.285, .137, 318},
      {.372, .128, 295},
      {.448, .099, 266},
      {.522, .082, 233},
      {.599, .094, 192},
      {.674, .137, 163},
      {.750, .170, 146},
      {.834, .190, 124},
      {.918, .186, 102}}},
    {"magma",
     9,
     {{.048, .034, 264},
      {.245, .096, 287},
      {.362, .164, 304},
      {.452, .159, 328},
      {.541, .174, 354},
      {.640, .183, 17},
      {.746, .153, 39},
      {.856, .102, 62},
      {.978, .078, 108}}},
    {"cividis",
     5,
     {{.260, .091, 256}, {.428, .052, 268}, {.583, .004, 90}, {.744, .086, 96}, {.921, .178, 101}}},
    {"coolwarm", 5, {{.48, .18, 270}, {.72, .13, 262}, {.92, 0, 0}, {.72, .14, 38}, {.48, .19, 22}}},
    {"gray", 2, {{.25, 0, 0}, {1, 0, 0}}},
};

bool palette_make(const char *name, uint32_t colors[PALETTE_SIZE]) {
    for (size_t map = 0; map < G_N_ELEMENTS(MAPS); map++) {
        if (strcmp(MAPS[map].name, name) != 0)
            continue;
        for (size_t i = 0; i < PALETTE_SIZE; i++) {
            double place = (double)(i * (MAPS[map].count - 1)) / (PALETTE_SIZE - 1);
            size_t stop = MIN((size_t)place, MAPS[map].count - 2);
            colors[i] = mix(MAPS[map].stops[stop], MAPS[map].stops[stop + 1], place - (double)stop);
        }
        return true;
    }
    return false;
}

uint32_t stp_class_color(unsigned code) {
    static const uint32_t STANDARD[] = {
        0x9AA3AD, 0xC4CBC9, 0xC9A26B, 0xB7D968, 0x74C255, 0x35A04A, 0xF0674A, 0xF03CC8,
        0xFFF0A8, 0x3D8FF0, 0x9C6B52, 0x7C8494, 0xD9C7F0, 0xFFB62E, 0xFFE53B, 0x35D6D0,
        0xA8F0E0, 0x9A7BE8, 0xFF8AD8, 0xD98E3C, 0x8F7A4D, 0xEAF6FF, 0xB8506E,
    };
    if (code < G_N_ELEMENTS(STANDARD))
        return 0xFF000000 | STANDARD[code];
    // The golden angle keeps the hues of neighbouring codes far apart.
    oklch color = {0.62 + 0.1 * (code % 3), 0.14, 137.508 * code + 45};
    return mix(color, color, 0);
}

uint32_t label_color(double value) {
    enum { HUES = 255 };
    static uint32_t colors[HUES];
    static gsize made;
    if (g_once_init_enter(&made)) {
        for (int i = 0; i < HUES; i++) {
            oklch color = {0.68 + 0.07 * (i % 3), 0.17, 137.508 * i + 25};
            colors[i] = mix(color, color, 0);
        }
        g_once_init_leave(&made, 1);
    }
    return value >= 0.5 && value < 1e18 ? colors[(uint64_t)(value - 0.5) % HUES] : 0;
}
