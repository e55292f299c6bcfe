#include "render/overlay.h"

#include <cairo.h>
#include <string.h>

enum { MARGIN = 16, PADDING = 10, TEXT_SIZE = 13, ROW = 19, SMALLEST_WIDTH = 300, SMALLEST_HEIGHT = 200 };

typedef struct {
    cairo_t *cairo;
    double width, height; // in units of the overlay, which are pixels at scale 1
    uint32_t ink, panel;
} sheet;

static void set_color(const sheet *page, uint32_t color) {
    cairo_set_source_rgba(page->cairo, (color >> 16 & 255) / 255.0, (color >> 8 & 255) / 255.0,
                          (color & 255) / 255.0, (color >> 24) / 255.0);
}

static double text_width(const sheet *page, const char *text) {
    cairo_text_extents_t extents;
    cairo_text_extents(page->cairo, text, &extents);
    return extents.x_advance;
}

// `y` is the middle of the line.
static void draw_text(const sheet *page, double x, double y, uint32_t color, const char *text) {
    set_color(page, color);
    cairo_move_to(page->cairo, round(x), round(y + 0.36 * TEXT_SIZE));
    cairo_show_text(page->cairo, text);
    cairo_new_path(page->cairo);
}

static void fill_rectangle(const sheet *page, double x, double y, double width, double height,
                           uint32_t color) {
    set_color(page, color);
    cairo_rectangle(page->cairo, x, y, width, height);
    cairo_fill(page->cairo);
}

static void draw_panel(const sheet *page, double x, double y, double width, double height) {
    const double radius = 6;
    for (int corner = 0; corner < 4; corner++)
        cairo_arc(page->cairo, corner == 0 || corner == 3 ? x + width - radius : x + radius,
                  corner < 2 ? y + height - radius : y + radius, radius, corner * M_PI / 2,
                  (corner + 1) * M_PI / 2);
    set_color(page, page->panel);
    cairo_fill(page->cairo);
}

// The largest of 1, 2 and 5 times a power of ten that is at most `limit`.
static double round_step(double limit) {
    double power = pow(10, floor(log10(limit))), leading = limit / power;
    return power * (leading >= 5 ? 5 : leading >= 2 ? 2 : 1);
}

// With as many decimals as `step` needs, and a point whatever the locale.
static void format_number(char out[G_ASCII_DTOSTR_BUF_SIZE], double value, double step) {
    char format[8] = "%.6g";
    if (fabs(value) < 1e12 && step > 1e-9)
        g_snprintf(format, sizeof format, "%%.%df", (int)fmax(0, -floor(log10(step) + 1e-9)));
    g_ascii_formatd(out, G_ASCII_DTOSTR_BUF_SIZE, format, value + 0.0);
}

static void draw_ramp_legend(const sheet *page, const overlay *notes) {
    enum { BAR_WIDTH = 14, MOST_TICKS = 12 };
    const color_scheme *colors = notes->colors;
    char title[2 * STP_NAME_SIZE], labels[MOST_TICKS][G_ASCII_DTOSTR_BUF_SIZE];
    if (strcmp(colors->name, "height") != 0)
        g_strlcpy(title, strcmp(colors->name, "intensity") == 0 ? "Intensity" : colors->name, sizeof title);
    else
        g_snprintf(title, sizeof title, "Height (%s)", notes->summary.vertical_unit);
    double low = fmin(colors->range[0], colors->range[1]), high = fmax(colors->range[0], colors->range[1]);
    double bar = round(fmin(200, page->height * 0.4)),
           step = fmax(round_step((high - low) / (bar > 130 ? 3.5 : 2)),
                       colors->whole_numbers && high - low >= 1);
    double first = ceil(low / step) * step, width = text_width(page, title);
    int ticks = 0;
    for (; ticks < MOST_TICKS && first + ticks * step <= high + step * 1e-6; ticks++) {
        format_number(labels[ticks], first + ticks * step, step);
        width = fmax(width, BAR_WIDTH + 9 + text_width(page, labels[ticks]));
    }
    double left = round(page->width - MARGIN - PADDING - width), top = MARGIN + PADDING + ROW + 8;
    draw_panel(page, left - PADDING, MARGIN, width + 2 * PADDING, top + bar + PADDING + 4 - MARGIN);
    draw_text(page, left, MARGIN + PADDING + ROW / 2.0 - 2, page->ink, title);
    for (int row = 0; row < bar; row++) {
        int index = (int)((row + 0.5) / bar * PALETTE_SIZE);
        fill_rectangle(page, left, top + row, BAR_WIDTH, 1,
                       colors->table[low == colors->range[0] ? PALETTE_SIZE - 1 - index : index]);
    }
    for (int tick = 0; tick < ticks; tick++) {
        double y = round(top + (bar - 1) * (high - first - tick * step) / (high - low));
        fill_rectangle(page, left + BAR_WIDTH, y, 4, 1, page->ink);
        draw_text(page, left + BAR_WIDTH + 9, y, page->ink, labels[tick]);
    }
}

static void draw_class_legend(const sheet *page, const overlay *notes) {
    enum { SWATCH = 11, MOST_ROWS = 24 };
    char labels[MOST_ROWS][48];
    unsigned codes[MOST_ROWS];
    int rows = 0, present = 0, room = (int)CLAMP(page->height * 0.7 / ROW, 2, MOST_ROWS);
    for (unsigned code = 0; code < STP_CLASS_COUNT; code++) {
        if (notes->summary.class_points[code] == 0 ||
            notes->frame->style.hidden_classes[code / 64] >> code % 64 & 1)
            continue;
        if (present++ >= room)
            continue;
        g_snprintf(labels[rows], sizeof *labels, "%u  %s", code, stp_class_name(code));
        codes[rows++] = code;
    }
    if (present > rows)
        g_snprintf(labels[rows - 1], sizeof *labels, "and %d more", present - rows + 1);
    double width = 0;
    for (int row = 0; row < rows; row++)
        width = fmax(width, SWATCH + 8 + text_width(page, labels[row]));
    double left = round(page->width - MARGIN - PADDING - width);
    if (rows > 0)
        draw_panel(page, left - PADDING, MARGIN, width + 2 * PADDING, rows * ROW + PADDING + 4);
    for (int row = 0; row < rows; row++) {
        double y = MARGIN + 7 + row * ROW;
        if (row < rows - 1 || present == rows)
            fill_rectangle(page, left, y + 4, SWATCH, SWATCH, stp_class_color(codes[row]));
        draw_text(page, left + SWATCH + 8, y + ROW / 2.0, page->ink, labels[row]);
    }
}

// In a perspective, it holds at the depth of the camera's target.
static void draw_scale_bar(const sheet *page, const overlay *notes) {
    double per_unit = page->height / (stp_camera_pixel_size(&notes->frame->camera, 1));
    double length = round_step(fmin(200, page->width / 4) / per_unit), bar = round(length * per_unit);
    bool kilometres = length >= 1000 && strcmp(notes->summary.unit, "m") == 0;
    char number[G_ASCII_DTOSTR_BUF_SIZE], label[2 * G_ASCII_DTOSTR_BUF_SIZE];
    format_number(number, kilometres ? length / 1000 : length, kilometres ? 1 : length);
    g_snprintf(label, sizeof label, "%s %s", number, kilometres ? "km" : notes->summary.unit);
    double width = fmax(bar, text_width(page, label)), middle = page->width - MARGIN - PADDING - width / 2;
    double left = round(middle - bar / 2), bottom = page->height - MARGIN - PADDING;
    draw_panel(page, middle - width / 2 - PADDING, bottom - 28, width + 2 * PADDING, 28 + PADDING);
    fill_rectangle(page, left, bottom - 2, bar, 2, page->ink);
    fill_rectangle(page, left, bottom - 7, 1, 7, page->ink);
    fill_rectangle(page, left + bar - 1, bottom - 7, 1, 7, page->ink);
    draw_text(page, middle - text_width(page, label) / 2, bottom - 16, page->ink, label);
}

static void draw_axes(const sheet *page, const overlay *notes) {
    enum { ARM = 22, RADIUS = ARM + 18 };
    static const uint32_t COLORS[3] = {0xFFE8584F, 0xFF3FAE49, 0xFF4D8EF5};
    double right[3], up[3], back[3], x = MARGIN + RADIUS, y = page->height - MARGIN - RADIUS;
    stp_camera_axes(&notes->frame->camera, right, up, back);
    cairo_arc(page->cairo, x, y, RADIUS, 0, 2 * M_PI);
    set_color(page, page->panel);
    cairo_fill(page->cairo);
    cairo_set_line_width(page->cairo, 2);
    cairo_set_line_cap(page->cairo, CAIRO_LINE_CAP_ROUND);
    for (int axis = 0; axis < 3; axis++) {
        double shown = hypot(right[axis], up[axis]);
        if (shown < 0.1) // it points at the viewer
            continue;
        set_color(page, COLORS[axis]);
        cairo_move_to(page->cairo, x, y);
        cairo_line_to(page->cairo, x + right[axis] * ARM, y - up[axis] * ARM);
        cairo_stroke(page->cairo);
        char name[2] = {"XYZ"[axis], '\0'};
        double reach = ARM + 9 / shown;
        draw_text(page, x + right[axis] * reach - text_width(page, name) / 2, y - up[axis] * reach,
                  COLORS[axis], name);
    }
}

void overlay_draw(const overlay *notes, stp_picture *picture) {
    uint32_t background = notes->frame->style.background;
    bool light = background == 0 ||
                 2 * (background >> 16 & 255) + 5 * (background >> 8 & 255) + (background & 255) > 8 * 140;
    sheet page = {.width = picture->width / notes->scale,
                  .height = picture->height / notes->scale,
                  .ink = light ? 0xFF202428 : 0xFFE8EAEC,
                  .panel = light ? 0xD8F2F3F5 : 0xC8181A1E};
    if (page.width < SMALLEST_WIDTH || page.height < SMALLEST_HEIGHT)
        return;
    cairo_surface_t *surface =
        cairo_image_surface_create_for_data((unsigned char *)picture->pixels, CAIRO_FORMAT_ARGB32,
                                            picture->width, picture->height, 4 * picture->width);
    page.cairo = cairo_create(surface);
    cairo_scale(page.cairo, notes->scale, notes->scale);
    cairo_select_font_face(page.cairo, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(page.cairo, TEXT_SIZE);
    cairo_font_options_t *font = cairo_font_options_create();
    cairo_font_options_set_antialias(font, CAIRO_ANTIALIAS_GRAY); // a picture may be shown on any screen
    cairo_set_font_options(page.cairo, font);
    cairo_font_options_destroy(font);

    if (notes->colors->kind == COLOR_MAP)
        draw_ramp_legend(&page, notes);
    if (notes->colors->kind == COLOR_CLASS)
        draw_class_legend(&page, notes);
    draw_scale_bar(&page, notes);
    draw_axes(&page, notes);
    cairo_destroy(page.cairo);
    cairo_surface_destroy(surface);
}
