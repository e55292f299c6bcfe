// A ray in a volume. It ends on a threshold's surface, or where it has passed as much opacity as its luck
// allows. Rays go apart after a bounce, so the lanes are steps along one ray.
#include "render/cpu/ray_lanes.h"
#include "render/trace/object.h"

enum { STEPS = LANES - 1, NO_PLANE = -1 };

// How many steps off a surface the next ray starts, since the gradient is smoother than the surface is.
static const float CLEARANCE_STEPS = 0.5F;

typedef struct {
    const planned_volume *planned;
    vec start, direction; // in the field, from where it enters
    double enter;
    float length;
    int planes[2]; // that it enters and leaves by
} field_ray;

static bool enter_field(const object *self, const ray *path, field_ray *out) {
    const volume_rule *rule = &self->voxels->rule;
    double origin[3], direction[3], exit = path->far;
    ray_in(&self->from_scene, path, origin, direction);
    *out = (field_ray){self->voxels, .planes = {NO_PLANE, NO_PLANE}};
    for (int i = 0; i < rule->plane_count; i++) {
        const double plane[3] = {rule->planes[i][0], rule->planes[i][1], rule->planes[i][2]},
                     rate = vector_dot(plane, direction) + 1e-300,
                     crossing = -(vector_dot(plane, origin) + rule->planes[i][3]) / rate;
        if (rate < 0 ? crossing > out->enter : crossing < exit) {
            *(rate < 0 ? &out->enter : &exit) = crossing;
            out->planes[rate > 0] = i;
        }
    }
    vector_add_scaled(origin, origin, direction, out->enter);
    out->start = to_vec(origin);
    out->direction = to_vec(direction);
    out->length = (float)(exit - out->enter);
    return out->length > 0 && out->length < INFINITY;
}

ALWAYS_INLINE void locate(const voxel_field *voxels, field_kind kind, f32x8 position[3], cell_lanes *cell) {
    for (int axis = 0; axis < 3; axis++)
        position[axis] = clamp_f32(position[axis], 0.5F, (float)voxels->grid->dims[axis] + 0.5F);
    locate_cells(&voxels->from, kind, position, cell);
}

ALWAYS_INLINE f32x8 values_at(const voxel_field *voxels, field_kind kind, f32x8 position[3]) {
    cell_lanes cell;
    locate(voxels, kind, position, &cell);
    return sample_value(&voxels->from, kind, &cell);
}

static f32x8 values_in(const voxel_field *voxels, f32x8 position[3]) {
    return WITH_KIND(voxels->kind, values_at, voxels, position);
}

// How far the ray is sure to meet nothing.
static float skip_empty(const field_ray *in, float distance) {
    const voxel_field *voxels = in->planned->voxels;
    const float width = (float)(1 << voxels->brick_shift);
    while (distance < in->length) {
        const vec position = in->start + in->direction * distance;
        int bricks[3], index = 0;
        for (int axis = 2; axis >= 0; axis--) {
            bricks[axis] = (int)CLAMP(position[axis], 0.5F, (float)voxels->grid->dims[axis] + 0.5F) >>
                           voxels->brick_shift;
            index = index * voxels->bricks[axis] + bricks[axis];
        }
        const int reach = in->planned->tables->distances[index];
        if (reach == 0)
            break;
        float way = INFINITY;
        for (int axis = 0; axis < 3; axis++) {
            const float border =
                (float)(bricks[axis] + (in->direction[axis] > 0 ? reach : 1 - reach)) * width;
            way = MIN(way, (fabsf(border - position[axis]) + 1e-2F) / fabsf(in->direction[axis]));
        }
        distance += MAX(way, distance * 1e-6F);
    }
    return distance;
}

// Where the ray ends among some samples.
typedef struct {
    int step; // -1 if it goes on
    float share;
} ending;

ALWAYS_INLINE f32x8 next_lanes(f32x8 values) {
    return __builtin_shufflevector(values, values, 1, 2, 3, 4, 5, 6, 7, 7);
}

static ending cross_threshold(float threshold, f32x8 values, bool both_ways) {
    const unsigned inside = lane_bits(values >= threshold),
                   crossings = (inside ^ inside >> 1) & (both_ways ? 127 : inside >> 1);
    const int step = crossings ? __builtin_ctz(crossings) : -1;
    return (ending){step, crossings ? (threshold - values[step]) / (values[step + 1] - values[step]) : 0};
}

// Takes the optical depth of the steps before the ending from `depth_left`.
static ending use_up_depth(const planned_volume *planned, f32x8 values, f32x8 distances, float *depth_left) {
    const transfer *tables = planned->tables;
    if (!lane_bits(values >= tables->shown_from))
        return (ending){-1, 0};
    const f32x8 places = values * tables->to_bins[0] + tables->to_bins[1],
                change = next_lanes(places) - places;
    const lane_offsets bins =
        offsets_of(to_i32(clamp_f32(places, 0, TRANSFER_BINS - 1)) * (int)sizeof *tables->extinctions);
    f32x8 found[4];
    load_quads(tables->extinctions, &bins, found);
    const f32x8 integrals = found[0] * places + found[1],
                means = select_f32(change * change > 0.25F, (next_lanes(integrals) - integrals) / change,
                                   next_lanes(found[0])),
                depths = max_f32(means, all_f32(0)) * (next_lanes(distances) - distances) *
                         planned->rule.extinction_factor;
    for (int step = 0; step < STEPS; step++) {
        if (depths[step] > *depth_left)
            return (ending){step, *depth_left / depths[step]};
        *depth_left -= depths[step];
    }
    return (ending){-1, 0};
}

static bool end_at(const field_ray *in, float distance, float value, int plane, ray *path, ray_hit *out) {
    path->far = (float)(in->enter + distance);
    out->normal = in->start + in->direction * distance; // the position, for the time being
    out->u = value;
    out->item = (uint32_t)(plane - NO_PLANE);
    return true;
}

// The step in which the ray ends is gone through again in smaller ones.
static bool hit_volume(const object *self, ray *path, bool any, ray_hit *out) {
    field_ray in;
    if (!enter_field(self, path, &in))
        return false;
    const planned_volume *planned = in.planned;
    const float threshold = planned->rule.threshold;
    const bool solid = planned->rule.mode == STP_VOLUME_SURFACE, glass = self->look.kind == MATERIAL_GLASS;
    float depth_left = solid ? 0 : -logf(1 - ray_chance(path));
    bool fine = false;
    float distance = skip_empty(&in, 0);
    while (distance < in.length) {
        const f32x8 distances = min_f32(
            distance + to_f32(LANE_INDICES) * (planned->step / (fine ? STEPS : 1)), all_f32(in.length));
        f32x8 position[3];
        for (int axis = 0; axis < 3; axis++)
            position[axis] = in.start[axis] + distances * in.direction[axis];
        const f32x8 values = values_in(planned->voxels, position);
        if (solid && distance == 0 && in.planes[0] != NO_PLANE && values[0] >= threshold)
            return end_at(&in, 0, values[0], in.planes[0], path, out);
        const float depth_before = depth_left;
        const ending end = solid ? cross_threshold(threshold, values, glass)
                                 : use_up_depth(planned, values, distances, &depth_left);
        path->veiled |= !solid && (end.step >= 0 || depth_left != depth_before);
        if (end.step >= 0 && (fine || any)) {
            distance = distances[end.step] + (distances[end.step + 1] - distances[end.step]) * end.share;
            const bool cut = !solid && distance < planned->step * VOLUME_CUT_STEPS;
            const float value =
                solid ? threshold + VOLUME_SURFACE_COLOR_BINS / planned->tables->to_colors[0]
                      : values[end.step] + (values[end.step + 1] - values[end.step]) * end.share;
            return end_at(&in, distance, value, cut ? in.planes[0] : NO_PLANE, path, out);
        }
        if (solid && glass && end.step < 0 && distances[STEPS] == in.length && in.planes[1] != NO_PLANE &&
            values[STEPS] >= threshold)
            return end_at(&in, in.length, values[STEPS], in.planes[1], path, out);
        fine = end.step >= 0;
        distance = fine                         ? distances[end.step]
                   : depth_left == depth_before ? skip_empty(&in, distances[STEPS])
                                                : distances[STEPS];
    }
    return false;
}

static vec color_at(const planned_volume *planned, vec position, float value) {
    if (planned->voxels->kind != FIELD_COLORS) {
        const float place = value * planned->tables->to_colors[0] + planned->tables->to_colors[1],
                    *own = planned->tables->colors[(int)CLAMP(place, 0, TRANSFER_COLORS - 1)].own;
        return (vec){srgb_to_linear[(int)own[2]], srgb_to_linear[(int)own[1]], srgb_to_linear[(int)own[0]]};
    }
    cell_lanes cell;
    locate(planned->voxels, FIELD_COLORS,
           (f32x8[3]){all_f32(position[0]), all_f32(position[1]), all_f32(position[2])}, &cell);
    const color_lanes own = unpack(sample_colors(&planned->voxels->from, &cell));
    const f32x8 gain =
        planned->voxels->labels ? 1 / max_f32(own.channels[3] / 255, all_f32(1 / 255.0F)) : all_f32(1);
    vec color = {0};
    for (int i = 0; i < 3; i++)
        color[2 - i] = srgb_to_linear[(int)MIN(own.channels[i][0] * gain[0], 255)];
    return color;
}

static void describe_voxel(const ray *path, const ray_hit *found, float pixel, spot *out) {
    (void)pixel;
    const object *self = found->what;
    const planned_volume *planned = self->voxels;
    const vec at = found->normal;
    const f32x8 values =
        values_in(planned->voxels, (f32x8[3]){at[0] + (f32x8){-1, 1}, at[1] + (f32x8){0, 0, -1, 1},
                                              at[2] + (f32x8){0, 0, 0, 0, -1, 1}});
    double own[3] = {values[0] - values[1], values[2] - values[3], values[4] - values[5]}, normal[3];
    const bool solid = planned->rule.mode == STP_VOLUME_SURFACE, cut = found->item > 0;
    for (int axis = 0; cut && axis < 3; axis++)
        own[axis] = planned->rule.planes[found->item - 1][axis];
    normal_from(&self->from_scene, own, normal);
    affine_apply(&self->to_scene, (double[3]){at[0], at[1], at[2]}, out->position);
    const double square = vector_dot(normal, normal) * planned->finest * planned->finest;
    const vec outward = square > 0 ? to_unit(normal) : -path->direction;
    ray chances = *path;
    out->mist = !solid && !cut && ray_chance(&chances) * (square + planned->rule.faint_gradient) >= square;
    out->color = color_at(planned, at, found->u);
    out->opacity = solid ? planned->rule.opacity : 1;
    out->clearance = out->mist ? 0 : planned->step * (solid ? CLEARANCE_STEPS : cut ? VOLUME_CUT_STEPS : 1);
    face_ray(out, outward, outward, path->direction);
}

const object_kind SIMD_NAME(volume_object_kind) = {hit_volume, describe_voxel};
