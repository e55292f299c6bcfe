#include "data/drawing.h"

#include "base/text.h"

#include <stdatomic.h>

drawing *drawing_create(void) {
    static _Atomic uint64_t last_identity;
    drawing *lines = g_atomic_rc_box_new0(drawing);
    *lines = (drawing){.identity = ++last_identity,
                       .vertices = g_array_new(FALSE, FALSE, sizeof(drawing_vertex)),
                       .labels = g_array_new(FALSE, FALSE, sizeof(drawing_label)),
                       .bounds = box_empty()};
    return lines;
}

drawing *drawing_keep(drawing *lines) {
    return g_atomic_rc_box_acquire(lines);
}

static void clear_drawing(void *argument) {
    drawing *lines = argument;
    g_array_unref(lines->vertices);
    g_array_unref(lines->labels);
    crs_free(&lines->system);
}

void drawing_release(drawing *lines) {
    if (lines)
        g_atomic_rc_box_release_full(lines, clear_drawing);
}

void drawing_add(drawing *lines, const drawing_vertex *vertex) {
    g_array_append_vals(lines->vertices, vertex, 1);
    box_add(&lines->bounds, vertex->position);
    lines->line_count += vertex->starts;
    lines->flat_count += vertex->flat;
}

void drawing_add_segment(drawing *lines, const double from[3], const double to[3], uint32_t color) {
    drawing_add(lines, &(drawing_vertex){{from[0], from[1], from[2]}, color, .starts = true});
    drawing_add(lines, &(drawing_vertex){{to[0], to[1], to[2]}, color, .starts = false});
}

void drawing_add_label(drawing *lines, const drawing_vertex *place, bool shows_dot, const char *text) {
    drawing_label label = {.vertex = lines->vertices->len, .shows_dot = shows_dot};
    g_autofree char *composed = g_utf8_normalize(text, -1, G_NORMALIZE_NFC); // cairo places no accents itself
    text_copy(label.text, sizeof label.text, composed ? composed : text, SIZE_MAX);
    drawing_vertex dot = *place;
    dot.starts = true;
    dot.polygon = 0;
    drawing_add(lines, &dot);
    lines->line_count -= !shows_dot;
    g_array_append_val(lines->labels, label);
}

drawing *drawing_divide(const drawing *lines, double step, bool only_flat) {
    drawing *divided = drawing_create();
    g_array_append_vals(divided->labels, lines->labels->data, lines->labels->len);
    for (size_t i = 0, label = 0; i < lines->vertices->len; i++) {
        const drawing_vertex *to = drawing_at(lines, i), *from = to->starts ? to : to - 1;
        double way[3];
        vector_subtract(way, to->position, from->position);
        size_t pieces = step > 0 && (to->flat || !only_flat) ? (size_t)ceil(hypot(way[0], way[1]) / step) : 1;
        for (size_t piece = 1; piece < pieces; piece++) {
            drawing_vertex between = *to;
            vector_add_scaled(between.position, from->position, way, (double)piece / (double)pieces);
            drawing_add(divided, &between);
        }
        if (label < lines->labels->len && g_array_index(lines->labels, drawing_label, label).vertex == i)
            g_array_index(divided->labels, drawing_label, label++).vertex = divided->vertices->len;
        drawing_add(divided, to);
    }
    divided->line_count = lines->line_count;
    return divided;
}

void drawing_measure(drawing *lines) {
    lines->bounds = box_empty();
    for (size_t i = 0; i < lines->vertices->len; i++)
        box_add(&lines->bounds, drawing_at(lines, i)->position);
}
