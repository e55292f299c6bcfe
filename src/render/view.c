#include "render/view.h"

view view_from_camera(const stp_camera *camera, int width, int height, const box *bounds) {
    view looking = {.width = width, .height = height, .orthographic = camera->orthographic};
    looking.focal = (camera->orthographic ? 1 : camera->distance) / stp_camera_pixel_size(camera, height);
    looking.near = (float)(camera->distance * 1e-4);
    double right[3], up[3], back[3];
    stp_camera_axes(camera, right, up, back);
    for (int axis = 0; axis < 3; axis++) {
        looking.target[axis] = camera->target[axis];
        looking.rows[0][axis] = right[axis] * looking.focal;
        looking.rows[1][axis] = -up[axis] * looking.focal;
        looking.rows[2][axis] = -back[axis];
    }
    looking.rows[2][3] = camera->distance;
    if (camera->orthographic && !box_is_empty(bounds)) {
        // The eye's place means nothing here, so depth starts well before the data.
        double corner[3], diagonal[3];
        vector_subtract(corner, bounds->min, camera->target);
        vector_subtract(diagonal, bounds->max, bounds->min);
        double reach = 2 * vector_length(diagonal) + 1e-3;
        looking.rows[2][3] = vector_dot(corner, back) + reach;
        looking.near = (float)(reach * 1e-6);
    }
    return looking;
}

projection view_projection(const view *looking, const affine *to_scene, const integer_box *bounds) {
    projection out = {0};
    double base[3];
    affine from_scene = affine_invert(to_scene);
    affine_apply(&from_scene, looking->target, base);
    for (int axis = 0; axis < 3; axis++) {
        double target = base[axis];
        double low = MAX(bounds->min[axis], (double)bounds->max[axis] - INT32_MAX);
        double high = MIN(bounds->max[axis], (double)bounds->min[axis] - INT32_MIN);
        base[axis] = out.base[axis] = (int32_t)(target > low ? MIN(target, high) : low);
    }
    affine_apply(to_scene, base, base);
    vector_subtract(base, base, looking->target);
    for (int row = 0; row < 3; row++) {
        const double *factors = looking->rows[row];
        for (int axis = 0; axis < 3; axis++)
            out.rows[row][axis] =
                (float)(factors[0] * to_scene->rows[0][axis] + factors[1] * to_scene->rows[1][axis] +
                        factors[2] * to_scene->rows[2][axis]);
        out.rows[row][3] = (float)(vector_dot(factors, base) + factors[3]);
    }
    return out;
}
