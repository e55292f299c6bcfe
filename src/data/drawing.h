// Lines, dots and labels. One that has been shared never changes.
#pragma once

#include "data/crs.h"

#include <glib.h>

// A line of one vertex is a dot.
typedef struct {
    double position[3];
    uint32_t color;   // 0xAARRGGBB, or 0 for the usual one
    uint32_t polygon; // from 1, where the line is a polygon's ring
    bool starts;      // a line
    bool flat;        // it has no height of its own, and is draped
} drawing_vertex;

typedef struct {
    size_t vertex; // a dot, which is where the label belongs
    bool shows_dot;
    char text[128];
} drawing_label;

typedef struct {
    uint64_t identity; // never reused in this process
    GArray *vertices;  // of drawing_vertex
    GArray *labels;    // of drawing_label, in the order of their vertices
    box bounds;        // flat vertices count with the height that they hold
    size_t line_count, flat_count;
    crs system; // as its file states it
} drawing;

drawing *drawing_create(void);
drawing *drawing_keep(drawing *lines);
void drawing_release(drawing *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(drawing, drawing_release)

void drawing_add(drawing *lines, const drawing_vertex *vertex);
void drawing_add_segment(drawing *lines, const double from[3], const double to[3], uint32_t color);
void drawing_add_label(drawing *lines, const drawing_vertex *place, bool shows_dot, const char *text);

// A copy whose lines, or only its flat ones, have further vertices, no more than `step` apart in X and Y.
drawing *drawing_divide(const drawing *lines, double step, bool only_flat);

// After positions have been changed.
void drawing_measure(drawing *lines);

static inline drawing_vertex *drawing_at(const drawing *lines, size_t index) {
    return &g_array_index(lines->vertices, drawing_vertex, index);
}
