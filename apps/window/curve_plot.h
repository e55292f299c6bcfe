// The picture in the curve editor: a volume's histogram, its opacity curve over that, and its colours below.
#pragma once

#include "stippel/stippel.h"

#include <cairo.h>

typedef enum { CURVE_OPACITY, CURVE_COLOR } curve_kind;

typedef struct {
    curve_kind kind;
    int index; // -1 for none
} curve_handle;

typedef struct {
    const stp_volume_info *info;
    const stp_volume_look *look;
    int width, height;
    bool has_colors;
    double top_opacity;
    curve_handle chosen;
} curve_plot;

const stp_curve *plot_curve(const curve_plot *self, curve_kind kind);

// Sets `top_opacity` so that a faint curve can be seen too.
void plot_suit_curve(curve_plot *self);

// What a position stands for, within the plot's limits.
double plot_value_at(const curve_plot *self, double x);
double plot_opacity_at(const curve_plot *self, double y);

// The curve that a position belongs to, and its point there if there is one.
curve_handle plot_handle_at(const curve_plot *self, double x, double y);

void plot_draw(const curve_plot *self, cairo_t *cr);
