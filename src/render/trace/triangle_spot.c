#include "render/trace/triangle_spot.h"

// The fourth number is alpha.
static vec with_alpha(uint32_t color) {
    vec linear = linear_color(color);
    linear[3] = (float)(color >> 24) / 255;
    return linear;
}

static vec straight_texel(uint32_t premultiplied) {
    const uint32_t alpha = premultiplied >> 24;
    uint32_t straight = premultiplied & 0xFF000000;
    for (int shift = 0; shift < 24 && alpha > 0 && alpha < 255; shift += 8)
        straight |= MIN(((premultiplied >> shift & 255) * 255 + alpha / 2) / alpha, 255) << shift;
    return with_alpha(alpha == 255 ? premultiplied : straight);
}

// The samples of a pixel do the rest of the filtering, so the level is one whose texels are well within it.
static vec sample_texture(const texture *image, const float uv[2], float uv_per_pixel) {
    const texture_level *level = image->levels;
    while (level + 1 < image->levels + image->level_count &&
           uv_per_pixel * (float)MIN(level->width, level->height) > 2)
        level++;
    const float x = (uv[0] - floorf(uv[0])) * (float)level->width + 0.5F,
                y = (uv[1] - floorf(uv[1])) * (float)level->height + 0.5F;
    vec sum = {0};
    for (int corner = 0; corner < 4; corner++) {
        const int column = ((int)x - 1 + corner % 2 + level->width) % level->width,
                  row = ((int)y - 1 + corner / 2 + level->height) % level->height;
        const float across = x - floorf(x), down = y - floorf(y);
        vec texel = straight_texel(level->pixels[(size_t)row * (size_t)level->width + (size_t)column]);
        const float weight = (corner % 2 ? across : 1 - across) * (corner / 2 ? down : 1 - down) * texel[3];
        texel[3] = 1;
        sum += texel * weight;
    }
    const float alpha = sum[3];
    sum /= MAX(alpha, 1e-9F);
    sum[3] = alpha;
    return sum;
}

typedef struct {
    const planned_surface *planned;
    size_t place;
    float weights[3];
    double corners[3][3]; // in the scene
    double twice_area;
} hit_triangle;

static vec texture_color(const hit_triangle *on, const texture *image, float pixel) {
    float uvs[3][2], uv[2] = {0};
    for (int corner = 0; corner < 3; corner++) {
        corner_uv(on->planned->shape, on->place, corner, uvs[corner]);
        for (int axis = 0; axis < 2; axis++)
            uv[axis] += uvs[corner][axis] * on->weights[corner];
    }
    const double covered =
        (uvs[1][0] - uvs[0][0]) * (uvs[2][1] - uvs[0][1]) - (uvs[1][1] - uvs[0][1]) * (uvs[2][0] - uvs[0][0]);
    return sample_texture(image, uv, (float)sqrt(fabs(covered) / on->twice_area) * pixel);
}

static float edge_darkness(const hit_triangle *on, float pixel) {
    const double reach = on->planned->edge_reach * pixel;
    double crowding = 0;
    bool on_edge = false;
    for (int corner = 0; corner < 3; corner++) {
        double edge[3];
        vector_subtract(edge, on->corners[(corner + 1) % 3], on->corners[(corner + 2) % 3]);
        const double height = on->twice_area / vector_length(edge);
        if (hidden_edges(on->planned->shape, on->place) >> corner & 1)
            continue;
        on_edge |= on->weights[corner] * height < reach;
        crowding += pow(EDGE_ROOM * reach / height, 2);
    }
    return on_edge ? (float)(1 - pow(1 - EDGE_DARKNESS / fmax(crowding, 1), 2.2)) : 0;
}

static void find_color(const hit_triangle *on, float pixel, spot *out) {
    const planned_surface *planned = on->planned;
    const patch_group *group =
        surface_group(planned->shape, planned->shape->patches[on->place / PATCH_TRIANGLES].group);
    const uint32_t common = group_color(planned, group);
    vec color = with_alpha(corner_color(planned, common, on->place, 0)), first = color;
    for (int corner = 1; corner < 3 && planned->shape->mesh->vertex_colors; corner++)
        color += (with_alpha(corner_color(planned, common, on->place, corner)) - first) * on->weights[corner];
    const texture *image = group_image(planned, group);
    if (image)
        color *= texture_color(on, image, pixel);
    out->opacity = group_is_see_through(planned, group) ? color[3] * planned->opacity : 1;
    out->color = color * (planned->edges ? 1 - edge_darkness(on, pixel) : 1);
}

// Also lifts the next ray to the curved surface that the normals stand for, or the flat triangles would shade
// each other in steps where the light grazes.
static void curve(const hit_triangle *on, const object *self, vec outward, vec direction, spot *out) {
    const vec facing = dot(outward, direction) > 0 ? -outward : outward;
    vec smooth = {0};
    float lift = 0;
    for (int corner = 0; corner < 3; corner++) {
        const uint32_t packed = corner_normal(on->planned, on->place, corner);
        double normal[3], apart[3];
        normal_from(&self->from_scene,
                    (double[3]){normal_component(packed, 0), normal_component(packed, 1),
                                normal_component(packed, 2)},
                    normal);
        vector_subtract(apart, on->corners[corner], out->position);
        const vec own = to_unit(normal) * copysignf(1, dot(to_vec(normal), facing));
        smooth += own * on->weights[corner];
        lift += MAX(dot(to_vec(apart), own), 0) * on->weights[corner];
    }
    face_ray(out, outward, unit(smooth), direction);
    out->clearance += out->opacity < 1 || self->look.kind == MATERIAL_GLASS ? 0 : lift;
}

void describe_triangle(const ray *path, const ray_hit *found, float pixel, spot *out) {
    const object *self = found->what;
    const triangle_run *run = self->solid.run;
    hit_triangle on = {self->solid.planned,
                       (size_t)run->patches[found->item / PATCH_TRIANGLES] * PATCH_TRIANGLES +
                           found->item % PATCH_TRIANGLES,
                       .weights = {1 - found->u - found->v, found->u, found->v}};
    double own[3][3], sides[2][3], across[3], normal[3], rounding = 0;
    for (int corner = 0; corner < 3; corner++) {
        for (int axis = 0; axis < 3; axis++)
            own[corner][axis] = run->vertices[run->corners[found->item][corner]][axis];
        affine_apply(&self->to_scene, own[corner], on.corners[corner]);
    }
    for (int side = 0; side < 2; side++)
        vector_subtract(sides[side], on.corners[side + 1], on.corners[0]);
    vector_add_scaled(out->position, on.corners[0], sides[0], found->u);
    vector_add_scaled(out->position, out->position, sides[1], found->v);
    vector_cross(normal, sides[0], sides[1]);
    on.twice_area = vector_length(normal);
    const vec outward = on.twice_area > 0 ? to_unit(normal) : -path->direction;
    // Only the rounding across the triangle counts, so a wide level floor lets small things stand on it.
    for (int axis = 0; axis < 3; axis++) {
        for (int row = 0; row < 3; row++)
            across[row] = self->to_scene.rows[row][axis] * outward[row];
        rounding += fabs(across[0] + across[1] + across[2]) *
                    (MAX(MAX(fabs(own[0][axis]), fabs(own[1][axis])), fabs(own[2][axis])) + 1e-4);
    }
    out->clearance = (float)(rounding * 1e-6 + vector_length(out->position) * 1e-14);
    find_color(&on, pixel, out);
    if (on.planned->lit == SHADING_FLAT || on.planned->lit == SHADING_UNLIT)
        face_ray(out, outward, outward, path->direction);
    else
        curve(&on, self, outward, path->direction, out);
}
