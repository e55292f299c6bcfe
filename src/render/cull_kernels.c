#include "render/cull_kernels.h"

#include "render/lanes.h"

static const float FAR_AWAY = 1e9F;

ALWAYS_INLINE i32x8 corners_along(const integer_box *bounds, int axis) {
    return select_i32((LANE_INDICES & (1 << axis)) != 0, (i32x8){0} + bounds->max[axis],
                      (i32x8){0} + bounds->min[axis]);
}

// The lowest that a box across the near plane can come on one axis. It is unbounded unless every corner
// lies beyond that side of a view twice as wide, or beyond the other side.
ALWAYS_INLINE float lowest_across_near_plane(f32x8 along, f32x8 depth, float size) {
    return lane_bits(along > depth * size) == 0xFF ? FAR_AWAY : -FAR_AWAY;
}

ALWAYS_INLINE footprint project_box(const view *looking, const projection *onto, const integer_box *bounds) {
    eye_points corners =
        to_eye(onto, corners_along(bounds, 0), corners_along(bounds, 1), corners_along(bounds, 2));
    float width = (float)looking->width, height = (float)looking->height, nearest = least_lane(corners.depth);
    if (!looking->orthographic && nearest <= looking->near) {
        if (lane_bits(corners.depth > looking->near) == 0)
            return (footprint){FAR_AWAY, FAR_AWAY, -FAR_AWAY, -FAR_AWAY, looking->near};
        return (footprint){lowest_across_near_plane(corners.x, corners.depth, width),
                           lowest_across_near_plane(corners.y, corners.depth, height),
                           -lowest_across_near_plane(-corners.x, corners.depth, width),
                           -lowest_across_near_plane(-corners.y, corners.depth, height), looking->near};
    }
    f32x8 shrink = looking->orthographic ? all_f32(1) : 1 / corners.depth;
    f32x8 x = corners.x * shrink + width / 2, y = corners.y * shrink + height / 2;
    return (footprint){least_lane(x), least_lane(y), -least_lane(-x), -least_lane(-y), nearest};
}

static void project_boxes(const view *looking, const projection *onto, const integer_box *boxes, size_t count,
                          footprint *out) {
    for (size_t i = 0; i < count; i++)
        out[i] = project_box(looking, onto, &boxes[i]);
}

const cull_kernels SIMD_NAME(cull_kernel_table) = {project_boxes};
