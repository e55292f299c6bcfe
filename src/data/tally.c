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

void tally_run(point_tally *tally, const schema *layout, const point_run *run) {
    const field *classes = schema_find(layout, "class"), *colors[3];
    if (classes && run->columns[classes->column])
        count_values(classes, run->columns[classes->column], run->count, tally->class_points);
    double range[2] = {0, (double)tally->brightest};
    bool has_colors = find_color_fields(layout, colors);
    for (int i = 0; has_colors && i < 3; i++)
        if (run->columns[colors[i]->column])
            SIMD_CHOOSE(column_kernel_table)
                ->widen_range(colors[i], run->columns[colors[i]->column], run->count, range);
    tally->brightest = (uint64_t)range[1];
}

void tally_add(point_tally *tally, const point_tally *more) {
    for (size_t code = 0; code < STP_CLASS_COUNT; code++)
        tally->class_points[code] += more->class_points[code];
    tally->brightest = MAX(tally->brightest, more->brightest);
}
