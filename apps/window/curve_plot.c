#include "window/curve_plot.h"

#include "window/numbers.h"
#include "window/widgets.h"

#include <math.h>

enum { MARGIN = 7, BAR_HEIGHT = 16, BAR_GAP = 8, HANDLE_RADIUS = 4, GRIP_RADIUS = 9 };
static const uint32_t PAPER = 0xFF202326, BARS = 0xFF50565C, INK = 0xFFFFFFFF, CHOSEN = 0xFFFFD400,
                      OUTLINE = 0xFF000000, TINT_MASK = 0x70FFFFFF;

static double plot_width(const curve_plot *self) {
    return MAX(self->width - 2 * MARGIN, 1);
}

static double bar_top(const curve_plot *self) {
    return self->height - MARGIN - BAR_HEIGHT;
}

static double floor_of(const curve_plot *self) {
    return self->has_colors ? bar_top(self) - BAR_GAP : self->height - MARGIN;
}

static double span_of(const curve_plot *self) {
    return self->info->histogram_range[1] - self->info->histogram_range[0];
}

static double x_of(const curve_plot *self, double value) {
    double share = span_of(self) > 0 ? (value - self->info->histogram_range[0]) / span_of(self) : 0;
    return MARGIN + CLAMP(share, 0, 1) * plot_width(self);
}

// By the square root, since a few hundredths in each millimetre already hide much.
static double y_of(const curve_plot *self, double opacity) {
    return floor_of(self) - sqrt(fmin(opacity / self->top_opacity, 1)) * (floor_of(self) - MARGIN);
}

const stp_curve *plot_curve(const curve_plot *self, curve_kind kind) {
    return kind == CURVE_OPACITY ? &self->look->opacity : &self->look->colors;
}

void plot_suit_curve(curve_plot *self) {
    double most = 0;
    for (size_t i = 0; i < self->look->opacity.count; i++)
        most = fmax(most, self->look->opacity.points[i].opacity);
    self->top_opacity =
        self->look->mode == STP_VOLUME_XRAY && most > 0 ? fmin(pow(10, ceil(log10(2 * most))), 1) : 1;
}

double plot_value_at(const curve_plot *self, double x) {
    double share = CLAMP((x - MARGIN) / plot_width(self), 0, 1);
    return round_to(self->info->histogram_range[0] + share * span_of(self), step_for_span(span_of(self)));
}

double plot_opacity_at(const curve_plot *self, double y) {
    double share = CLAMP((floor_of(self) - y) / (floor_of(self) - MARGIN), 0, 1);
    return round_to(share * share * self->top_opacity, self->top_opacity / 1000);
}

static void place_handle(const curve_plot *self, curve_handle handle, double at[2]) {
    const stp_curve_point *point = &plot_curve(self, handle.kind)->points[handle.index];
    at[0] = x_of(self, point->value);
    at[1] = handle.kind == CURVE_OPACITY ? y_of(self, point->opacity) : bar_top(self) + BAR_HEIGHT / 2.0;
}

curve_handle plot_handle_at(const curve_plot *self, double x, double y) {
    curve_handle found = {self->has_colors && y >= bar_top(self) - 1 ? CURVE_COLOR : CURVE_OPACITY, -1};
    double nearest = GRIP_RADIUS, at[2];
    for (int i = 0; i < (int)plot_curve(self, found.kind)->count; i++) {
        place_handle(self, (curve_handle){found.kind, i}, at);
        double distance = hypot(at[0] - x, at[1] - y);
        found.index = distance < nearest ? i : found.index;
        nearest = fmin(nearest, distance);
    }
    return found;
}

// The highest bin of the column, so that whole numbers in a narrow range leave no gaps.
static double column_count(const curve_plot *self, int column) {
    enum { LEAST_BINS = 5 };
    int first = (int)(column * STP_HISTOGRAM_BINS / plot_width(self));
    uint64_t most = 0;
    for (int bin = first;
         bin < first + MAX(STP_HISTOGRAM_BINS / plot_width(self), LEAST_BINS) && bin < STP_HISTOGRAM_BINS;
         bin++)
        most = MAX(most, self->info->histogram[bin]);
    return log1p((double)most);
}

static void fill_column(cairo_t *cr, int column, double top, double bottom, uint32_t color) {
    set_source_color(cr, color);
    cairo_rectangle(cr, MARGIN + column, top, 1, bottom - top);
    cairo_fill(cr);
}

static void draw_columns(const curve_plot *self, cairo_t *cr) {
    double highest = 1, base = floor_of(self);
    for (int column = 0; column < plot_width(self); column++)
        highest = fmax(highest, column_count(self, column));
    for (int column = 0; column < plot_width(self); column++) {
        double value = plot_value_at(self, MARGIN + column + 0.5);
        uint32_t color = self->has_colors ? stp_curve_color(&self->look->colors, value) : INK;
        fill_column(cr, column, base - column_count(self, column) / highest * (base - MARGIN), base, BARS);
        fill_column(cr, column, y_of(self, stp_curve_opacity(&self->look->opacity, value)), base,
                    color & TINT_MASK);
        if (self->has_colors)
            fill_column(cr, column, bar_top(self), bar_top(self) + BAR_HEIGHT, color);
    }
}

static void draw_handles(const curve_plot *self, cairo_t *cr, curve_kind kind) {
    const stp_curve *curve = plot_curve(self, kind);
    for (int i = 0; i < (int)curve->count; i++) {
        double at[2];
        place_handle(self, (curve_handle){kind, i}, at);
        bool chosen = self->chosen.kind == kind && self->chosen.index == i;
        cairo_arc(cr, at[0], at[1], HANDLE_RADIUS + chosen, 0, 2 * G_PI);
        set_source_color(cr, OUTLINE);
        cairo_set_line_width(cr, 4);
        cairo_stroke_preserve(cr);
        set_source_color(cr, kind == CURVE_COLOR ? curve->points[i].color : PAPER);
        cairo_fill_preserve(cr);
        set_source_color(cr, chosen ? CHOSEN : INK);
        cairo_set_line_width(cr, 2);
        cairo_stroke(cr);
    }
}

void plot_draw(const curve_plot *self, cairo_t *cr) {
    set_source_color(cr, PAPER);
    cairo_paint(cr);
    draw_columns(self, cr);
    for (int x = MARGIN; x <= MARGIN + plot_width(self); x++)
        cairo_line_to(cr, x, y_of(self, stp_curve_opacity(&self->look->opacity, plot_value_at(self, x))));
    set_source_color(cr, INK);
    cairo_set_line_width(cr, 1.5);
    cairo_stroke(cr);
    draw_handles(self, cr, CURVE_OPACITY);
    if (self->has_colors)
        draw_handles(self, cr, CURVE_COLOR);
}
