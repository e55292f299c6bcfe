#include "render/overlay.h"

#include "render/guides.h"
#include "render/lettering.h"

#include <string.h>

enum { MARGIN = 16, PADDING = 10, ROW = 19, SMALLEST_WIDTH = 300, SMALLEST_HEIGHT = 200 };

typedef struct {
    cairo_t *cairo;
    double width, height; // in units of the overlay, which are pixels at scale 1
    uint32_t ink, panel;
} sheet;

static void fill_rectangle(const sheet *page, double x, double y, double width, double height,
                           uint32_t color) {
    lettering_color(page->cairo, color);
    cairo_rectangle(page->cairo, x, y, width, height);
    cairo_fill(page->cairo);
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
    double first = ceil(low / step) * step, width = lettering_width(page->cairo, title);
    int ticks = 0;
    for (; ticks < MOST_TICKS && first + ticks * step <= high + step * 1e-6; ticks++) {
        format_number(labels[ticks], first + ticks * step, step);
        width = fmax(width, BAR_WIDTH + 9 + lettering_width(page->cairo, labels[ticks]));
    }
    double left = round(page->width - MARGIN - PADDING - width), top = MARGIN + PADDING + ROW + 8;
    lettering_panel(page->cairo, left - PADDING, MARGIN, width + 2 * PADDING,
                    top + bar + PADDING + 4 - MARGIN, page->panel);
    lettering_text(page->cairo, left, MARGIN + PADDING + ROW / 2.0 - 2, page->ink, title);
    for (int row = 0; row < bar; row++) {
        int index = (int)((row + 0.5) / bar * PALETTE_SIZE);
        fill_rectangle(page, left, top + row, BAR_WIDTH, 1,
                       colors->table[low == colors->range[0] ? PALETTE_SIZE - 1 - index : index]);
    }
    for (int tick = 0; tick < ticks; tick++) {
        double y = round(top + (bar - 1) * (high - first - tick * step) / (high - low));
        fill_rectangle(page, left + BAR_WIDTH, y, 4, 1, page->ink);
        lettering_text(page->cairo, left + BAR_WIDTH + 9, y, page->ink, labels[tick]);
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
        width = fmax(width, SWATCH + 8 + lettering_width(page->cairo, labels[row]));
    double left = round(page->width - MARGIN - PADDING - width);
    if (rows > 0)
        lettering_panel(page->cairo, left - PADDING, MARGIN, width + 2 * PADDING, rows * ROW + PADDING + 4,
                        page->panel);
    for (int row = 0; row < rows; row++) {
        double y = MARGIN + 7 + row * ROW;
        if (row < rows - 1 || present == rows)
            fill_rectangle(page, left, y + 4, SWATCH, SWATCH, stp_class_color(codes[row]));
        lettering_text(page->cairo, left + SWATCH + 8, y + ROW / 2.0, page->ink, labels[row]);
    }
}

// In a perspective, it holds at the depth of the camera's target.
static void draw_scale_bar(const sheet *page, const overlay *notes) {
    double per_unit = page->height / (stp_camera_pixel_size(&notes->frame->camera, 1));
    double length = round_step(fmin(200, page->width / 4) / per_unit), bar = round(length * per_unit);
    bool kilometres = length >= 1000 && strcmp(notes->summary.unit, "m") == 0;
    char number[G_ASCII_DTOSTR_BUF_SIZE], label[2 * G_ASCII_DTOSTR_BUF_SIZE];
    format_number(number, kilometres ? length / 1000 : length, kilometres ? 1 : length);
    g_snprintf(label, sizeof label, "%s %s", number,
               kilometres                                                 ? "km"
               : length == 1 && strcmp(notes->summary.unit, "units") == 0 ? "unit"
                                                                          : notes->summary.unit);
    double width = fmax(bar, lettering_width(page->cairo, label)),
           middle = page->width - MARGIN - PADDING - width / 2;
    double left = round(middle - bar / 2), bottom = page->height - MARGIN - PADDING;
    lettering_panel(page->cairo, middle - width / 2 - PADDING, bottom - 28, width + 2 * PADDING, 28 + PADDING,
                    page->panel);
    fill_rectangle(page, left, bottom - 2, bar, 2, page->ink);
    fill_rectangle(page, left, bottom - 7, 1, 7, page->ink);
    fill_rectangle(page, left + bar - 1, bottom - 7, 1, 7, page->ink);
    lettering_text(page->cairo, middle - lettering_width(page->cairo, label) / 2, bottom - 16, page->ink,
                   label);
}

static void draw_axes(const sheet *page, const overlay *notes) {
    enum { ARM = 22, RADIUS = ARM + 18 };
    double right[3], up[3], back[3], x = MARGIN + RADIUS, y = page->height - MARGIN - RADIUS;
    stp_camera_axes(&notes->frame->camera, right, up, back);
    cairo_arc(page->cairo, x, y, RADIUS, 0, 2 * M_PI);
    lettering_color(page->cairo, page->panel);
    cairo_fill(page->cairo);
    cairo_set_line_width(page->cairo, 2);
    cairo_set_line_cap(page->cairo, CAIRO_LINE_CAP_ROUND);
    for (int axis = 0; axis < 3; axis++) {
        double shown = hypot(right[axis], up[axis]);
        if (shown < 0.1) // it points at the viewer
            continue;
        lettering_color(page->cairo, AXIS_COLORS[axis]);
        cairo_move_to(page->cairo, x, y);
        cairo_line_to(page->cairo, x + right[axis] * ARM, y - up[axis] * ARM);
        cairo_stroke(page->cairo);
        char name[2] = {"XYZ"[axis], '\0'};
        double reach = ARM + 9 / shown;
        lettering_text(page->cairo, x + right[axis] * reach - lettering_width(page->cairo, name) / 2,
                       y - up[axis] * reach, AXIS_COLORS[axis], name);
    }
}

double overlay_scale(const stp_frame *frame, const stp_picture *picture) {
    const double plain_side = 1200;
    return frame->scale > 0 ? MIN(frame->scale, 3)
                            : fmax(1, MIN(picture->width, picture->height) / plain_side);
}

void overlay_draw(const overlay *notes, stp_picture *picture) {
    uint32_t background = notes->frame->style.background;
    bool light = background == 0 || color_is_light(background, 140);
    sheet page = {.width = picture->width / notes->scale,
                  .height = picture->height / notes->scale,
                  .ink = light ? 0xFF202428 : 0xFFE8EAEC,
                  .panel = light ? LIGHT_PANEL : DARK_PANEL};
    if (page.width < SMALLEST_WIDTH || page.height < SMALLEST_HEIGHT)
        return;
    page.cairo = lettering_begin(picture->pixels, picture->width, picture->height, notes->scale);
    if (notes->summary.has_points && notes->colors->kind == COLOR_MAP)
        draw_ramp_legend(&page, notes);
    if (notes->summary.has_points && notes->colors->kind == COLOR_CLASS)
        draw_class_legend(&page, notes);
    draw_scale_bar(&page, notes);
    draw_axes(&page, notes);
    cairo_destroy(page.cairo);
}
