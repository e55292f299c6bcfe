// Text on panels, for labels and the overlay. Colours are 0xAARRGGBB.
#pragma once

#include <cairo.h>
#include <stdbool.h>
#include <stdint.h>

static const uint32_t LIGHT_PANEL = 0xD8F2F3F5, DARK_PANEL = 0xC8181A1E;

// Draws on those pixels, in units of `scale` pixels. End it with cairo_destroy.
cairo_t *lettering_begin(uint32_t *pixels, int width, int height, double scale);

void lettering_color(cairo_t *cairo, uint32_t color);
double lettering_width(cairo_t *cairo, const char *text);

// `y` is the middle of the line.
void lettering_text(cairo_t *cairo, double x, double y, uint32_t color, const char *text);
void lettering_panel(cairo_t *cairo, double x, double y, double width, double height, uint32_t color);

// Whether it looks brighter than that gray, of 255.
static inline bool color_is_light(uint32_t color, unsigned gray) {
    return 2 * (color >> 16 & 255) + 5 * (color >> 8 & 255) + (color & 255) > 8 * gray;
}
