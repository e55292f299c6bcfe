#include "render/guides.h"

#include "render/lettering.h"
#include "scene/layer.h"

enum { FEWEST_CELLS = 10, MAJOR_EVERY = 5 };

// Part of the way from the background to its opposite.
static uint32_t grid_color(uint32_t background, bool major) {
    uint32_t color = 0xFF000000, behind = background ? background : UINT32_MAX;
    double opposite = color_is_light(behind, 140) ? 0 : 255, share = major ? 0.4 : 0.2;
    for (int shift = 0; shift < 24; shift += 8)
        color |= (uint32_t)((behind >> shift & 255) * (1 - share) + opposite * share) << shift;
    return color;
}

static drawing *draw_grid(const box *area, double step, uint32_t background) {
    drawing *lines = drawing_create();
    for (int axis = 0; axis < 2; axis++) {
        int cells = (int)lround((area->max[axis] - area->min[axis]) / step);
        for (int i = 0; i <= cells; i++) {
            double from[3] = {area->min[0], area->min[1], area->min[2]},
                   to[3] = {area->max[0], area->max[1], area->min[2]};
            from[axis] = to[axis] = area->min[axis] + i * step;
            drawing_add_segment(lines, from, to,
                                grid_color(background, fmod(round(from[axis] / step), MAJOR_EVERY) == 0));
        }
    }
    return lines;
}

static drawing *draw_axes(const box *data) {
    double origin[3], length = scene_axes(data, origin);
    drawing *lines = drawing_create();
    for (int axis = 0; axis < 3; axis++) {
        drawing_vertex tip = {{origin[0], origin[1], origin[2]}, .color = AXIS_COLORS[axis]};
        tip.position[axis] += length;
        drawing_add_segment(lines, origin, tip.position, tip.color);
        drawing_add_label(lines, &tip, true, (char[2]){"XYZ"[axis]});
    }
    return lines;
}

static void add(GArray *strokes, drawing *lines, double width, bool yields, box *bounds) {
    box_join(bounds, &lines->bounds);
    g_array_append_vals(
        strokes,
        &(stroked_drawing){
            .lines = lines, .to_scene = affine_identity(), .width = width, .opacity = 1, .yields = yields},
        1);
}

void guides_add(GArray *strokes, const stp_style *style, const box *data, box *bounds) {
    // No less than the coordinates can tell apart.
    double side = fmax(box_longest_side(data), 1e-9 * vector_length(data->min));
    side = side > 1e-30 ? side : 1;
    double step = round_step(side / FEWEST_CELLS);
    box area = *data;
    for (int axis = 0; axis < 2; axis++) {
        double margin = fmax(step, (side / 2 - (data->max[axis] - data->min[axis])) / 2);
        area.min[axis] = floor((data->min[axis] - margin) / step) * step;
        area.max[axis] = ceil((data->max[axis] + margin) / step) * step;
    }
    if (style->grid)
        add(strokes, draw_grid(&area, step, style->background), 1, true, bounds);
    if (style->axes)
        add(strokes, draw_axes(data), 2.5, false, bounds);
}
