#include "scene/camera_shape.h"

static const uint32_t START_COLOR = 0xFFF0A04B, END_COLOR = 0xFF9AA3AD;

bool camera_shape_check(const stp_shape *shape, stp_error *error) {
    for (int side = 0; side < 2; side++) {
        if (shape->cells[side] < 1 || shape->cells[side] > STP_MOST_SHAPE_CELLS)
            return FAIL(error, STP_ERROR_ARGUMENT, "a camera has from 1 to %d cells each way",
                        STP_MOST_SHAPE_CELLS);
        if (!(fmin(shape->start_size[side], shape->end_size[side]) >= 0 &&
              shape->start_size[side] + shape->end_size[side] < 1e15))
            return FAIL(error, STP_ERROR_ARGUMENT, "the sides of a camera's grids are from 0 to 1e15");
    }
    return (shape->distance > 1e-15 && shape->distance < 1e15) ||
           FAIL(error, STP_ERROR_ARGUMENT, "a camera's distance is above 0 and below 1e15");
}

stp_ray_grids camera_shape_grids(const stp_shape *shape) {
    return (stp_ray_grids){{0},
                           {1, 0, 0},
                           {0, 1, 0},
                           {0, 0, -1},
                           shape->distance,
                           {shape->start_size[0], shape->start_size[1]},
                           {shape->end_size[0], shape->end_size[1]},
                           {shape->cells[0], shape->cells[1]},
                           shape->distance};
}

static void draw_grid(drawing *lines, const stp_ray_grids *grids, double depth, uint32_t color) {
    for (int side = 0; side < 2; side++) {
        for (int line = 0; line <= grids->cells[side]; line++) {
            double ends[2][3], direction[3];
            for (int end = 0; end < 2; end++) {
                stp_grids_ray(grids, side ? end * grids->cells[0] : line, side ? line : end * grids->cells[1],
                              NULL, ends[end], direction);
                vector_add_scaled(ends[end], ends[end], direction, depth);
            }
            drawing_add_segment(lines, ends[0], ends[1], color);
        }
    }
}

void camera_shape_draw(drawing *lines, const stp_shape *shape) {
    const stp_ray_grids grids = camera_shape_grids(shape);
    const double widest = fmax(shape->start_size[0], shape->start_size[1]);
    if (widest > 0)
        draw_grid(lines, &grids, 0, START_COLOR);
    draw_grid(lines, &grids, shape->distance, END_COLOR);
    for (int axis = 0; axis < 3; axis++) {
        double tip[3] = {0};
        tip[axis] = fmax(widest * 0.8, shape->distance / 6);
        drawing_add_segment(lines, (double[3]){0}, tip, AXIS_COLORS[axis]);
    }
}
