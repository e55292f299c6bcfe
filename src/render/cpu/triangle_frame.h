// What drawing a triangle and shading it have in common. Only kernels include this.
#pragma once

#include "render/cpu/surface_tile.h"
#include "render/lanes.h"

ALWAYS_INLINE eye_points surface_to_eye(const planned_surface *planned, bool orthographic, i32x8 x, i32x8 y,
                                        i32x8 z) {
    if (!planned->shape->on_screen)
        return to_eye(&planned->onto, x, y, z);
    f32x8 factor = (orthographic ? all_f32(1) : (f32x8)z) * (1.0F / SUBPIXELS);
    return (eye_points){to_f32(x) * factor, to_f32(y) * factor, (f32x8)z};
}

// In the first three lanes.
ALWAYS_INLINE eye_points triangle_corners(const view *looking, const visible_patch *seen, size_t triangle) {
    const surface *shape = seen->planned->shape;
    const patch *source = &shape->patches[seen->index];
    const uint16_t *corners = shape->corners[(size_t)seen->index * PATCH_TRIANGLES + triangle];
    i32x8 along[3];
    for (size_t axis = 0; axis < 3; axis++) {
        const int32_t *values = source->coordinates + axis * source->vertex_count;
        along[axis] = (i32x8){values[corners[0]], values[corners[1]], values[corners[2]]};
    }
    return surface_to_eye(seen->planned, looking->orthographic, along[0], along[1], along[2]);
}

// It needs no clipping, and an anchor near the triangle keeps floats exact however small that is.
ALWAYS_INLINE triangle_frame frame_triangle(const view *looking, const eye_points *eye) {
    double half[2] = {looking->width / 2.0, looking->height / 2.0}, anchor[2], corners[3][3], edges[3][3],
           farthest = 0;
    double shrink = looking->orthographic ? 1 : eye->depth[0] > looking->near ? 1 / eye->depth[0] : 0;
    for (int axis = 0; axis < 2; axis++)
        anchor[axis] =
            (int)CLAMP((axis ? eye->y : eye->x)[0] * shrink + half[axis], 0, 2 * half[axis]) - half[axis];
    for (int i = 0; i < 3; i++) {
        double w = corners[i][2] = looking->orthographic ? 1 : eye->depth[i];
        corners[i][0] = eye->x[i] - anchor[0] * w;
        corners[i][1] = eye->y[i] - anchor[1] * w;
        farthest = MAX(farthest, w);
    }
    for (int i = 0; i < 3; i++)
        vector_cross(edges[i], corners[(i + 1) % 3], corners[(i + 2) % 3]);
    double determinant = vector_dot(edges[0], corners[0]), factor = farthest / determinant;
    triangle_frame frame = {{(float)(anchor[0] + half[0]), (float)(anchor[1] + half[1])},
                            .faces_away = determinant > 0};
    for (int i = 0; i < 3; i++)
        for (int axis = 0; axis < 3; axis++)
            frame.edges[i][axis] =
                fabs(factor) < 1e30 ? (float)(edges[i][axis] * factor) : (float)(axis == 2);
    return frame;
}

// Rescales a frame to give the distances in pixels from the edges that are drawn.
ALWAYS_INLINE triangle_frame edge_distances(triangle_frame frame, unsigned hidden) {
    for (int i = 0; i < 3; i++) {
        float *edge = frame.edges[i], slope = sqrtf(edge[0] * edge[0] + edge[1] * edge[1]);
        bool drawn = !(hidden >> i & 1) && slope > 0;
        for (int axis = 0; axis < 3; axis++)
            edge[axis] = drawn ? edge[axis] / slope : axis == 2 ? 1e9F : 0;
    }
    return frame;
}

ALWAYS_INLINE f32x8 edge_value(const triangle_frame *frame, int edge, f32x8 x, float y) {
    const float *factors = frame->edges[edge];
    return (x - frame->anchor[0]) * factors[0] + ((y - frame->anchor[1]) * factors[1] + factors[2]);
}

ALWAYS_INLINE f32x8 nearest_edge(const triangle_frame *distances, f32x8 x, float y) {
    return min_f32(min_f32(edge_value(distances, 0, x, y), edge_value(distances, 1, x, y)),
                   edge_value(distances, 2, x, y));
}
