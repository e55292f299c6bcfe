#include "data/tally.h"

#include "data/column_kernels.h"

bool find_color_fields(const schema *layout, const field *out[3]) {
    static const char *const NAMES[] = {"red", "green", "blue"};
    bool found = true;
    for (int i = 0; i < 3; i++) {
        out[i] = schema_find(layout, NAMES[i]);
        found &= out[i] && out[i]->type == TYPE_U16;
    }
    return found;
}

void tally_colors(point_tally *tally, const schema *layout, const point_run *run) {
    const field *colors[3];
    if (!find_color_fields(layout, colors))
        return;
    const uint16_t *red = run->columns[colors[0]->column], *green = run->columns[colors[1]->column],
                   *blue = run->columns[colors[2]->column];
    if (!red || !green || !blue)
        return;
    uint32_t past[3] = {0};
    for (size_t i = 0; i < run->count; i++) {
        uint16_t bits = red[i] | green[i] | blue[i];
        past[0] += bits != 0;
        past[1] += bits >> 8 != 0;
        past[2] += bits >> 12 != 0;
    }
    for (int i = 0; i < 3; i++)
        tally->colors_past[i] += past[i];
}

void tally_run(point_tally *tally, const schema *layout, const point_run *run) {
    const field *classes = schema_find(layout, "class");
    if (classes && run->columns[classes->column])
        count_values(classes, run->columns[classes->column], run->count, tally->class_points);
    tally_colors(tally, layout, run);
}

// A few brighter values, such as marks that someone has painted in, do not count.
unsigned tally_color_bits(const point_tally *tally) {
    const uint64_t *past = tally->colors_past, few = past[0] / 200;
    return past[2] > few ? 16 : past[1] > few ? 12 : past[0] > 0 ? 8 : 0;
}

void tally_add(point_tally *tally, const point_tally *more) {
    for (size_t code = 0; code < STP_CLASS_COUNT; code++)
        tally->class_points[code] += more->class_points[code];
    for (int i = 0; i < 3; i++)
        tally->colors_past[i] += more->colors_past[i];
}
