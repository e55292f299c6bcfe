#include "render/lettering.h"

#include <math.h>

enum { TEXT_SIZE = 13 };

cairo_t *lettering_begin(uint32_t *pixels, int width, int height, double scale) {
    cairo_surface_t *surface = cairo_image_surface_create_for_data(
        (unsigned char *)pixels, CAIRO_FORMAT_ARGB32, width, height, 4 * width);
    cairo_t *cairo = cairo_create(surface);
    cairo_surface_destroy(surface);
    cairo_scale(cairo, scale, scale);
    cairo_select_font_face(cairo, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(cairo, TEXT_SIZE);
    cairo_font_options_t *font = cairo_font_options_create();
    cairo_font_options_set_antialias(font, CAIRO_ANTIALIAS_GRAY); // a picture may be shown on any screen
    cairo_set_font_options(cairo, font);
    cairo_font_options_destroy(font);
    return cairo;
}

void lettering_color(cairo_t *cairo, uint32_t color) {
    cairo_set_source_rgba(cairo, (color >> 16 & 255) / 255.0, (color >> 8 & 255) / 255.0,
                          (color & 255) / 255.0, (color >> 24) / 255.0);
}

double lettering_width(cairo_t *cairo, const char *text) {
    cairo_text_extents_t extents;
    cairo_text_extents(cairo, text, &extents);
    return extents.x_advance;
}

void lettering_text(cairo_t *cairo, double x, double y, uint32_t color, const char *text) {
    lettering_color(cairo, color);
    cairo_move_to(cairo, round(x), round(y + 0.36 * TEXT_SIZE));
    cairo_show_text(cairo, text);
    cairo_new_path(cairo);
}

void lettering_panel(cairo_t *cairo, double x, double y, double width, double height, uint32_t color) {
    const double radius = 6;
    for (int corner = 0; corner < 4; corner++)
        cairo_arc(cairo, corner == 0 || corner == 3 ? x + width - radius : x + radius,
                  corner < 2 ? y + height - radius : y + radius, radius, corner * M_PI / 2,
                  (corner + 1) * M_PI / 2);
    lettering_color(cairo, color);
    cairo_fill(cairo);
}
