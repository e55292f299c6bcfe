// The colours of the triangles that a tile shows. gl/surface.frag does the same. A triangle is shaded at the
// pixel's centre, so once for all the samples that it covers there.
#include "render/cpu/color_lanes.h"
#include "render/cpu/triangle_frame.h"

enum { REMEMBERED = 128 };

// What varies across a triangle, at its three corners.
typedef struct {
    f32x4 colors[3];  // blue, green, red and alpha, from 0 to 1
    f32x4 normals[3]; // as the eye sees them, on its side
    const planned_surface *planned;
    const texture *image;
    triangle_frame frame, distances;
    float uvs[3][2];
    uint32_t id;
    unsigned hidden_edges;
    bool blends, curves;
} shaded_triangle;

// In stages, so that the waits for memory overlap.
static u32x8 mean_colors(const planned_surface *planned, u32x8 common, i32x8 places) {
    const stp_mesh *mesh = planned->shape->mesh;
    u32x8 triangles = gather_u32(planned->shape->triangles, places), even = {0}, odd = {0};
    for (int lane = 0; mesh->face_colors && lane < LANES; lane++)
        common[lane] = colors_multiply(common[lane], mesh->face_colors[triangles[lane]]);
    if (!mesh->vertex_colors)
        return common;
    u32x8 vertices[3];
    for (int lane = 0; lane < LANES; lane++)
        for (int corner = 0; corner < 3; corner++)
            vertices[corner][lane] = mesh->triangles[triangles[lane]][corner];
    for (int corner = 0; corner < 3; corner++) {
        u32x8 colors = gather_u32(mesh->vertex_colors, (i32x8)vertices[corner]);
        for (int lane = 0; lane_bits(common != NO_COLOR) && lane < LANES; lane++)
            colors[lane] = colors_multiply(common[lane], colors[lane]);
        colors |= (u32x8)(colors == NO_COLOR) & PLAIN_MESH_COLOR;
        even += colors & 0xFF00FF;
        odd += colors >> 8 & 0xFF00FF;
    }
    return (u32x8)(((u16x16)even + 1) / 3 | ((u16x16)odd + 1) / 3 << 8);
}

// Shades those of the lanes that show plain triangles of the same surface as the first, and returns them.
ALWAYS_INLINE unsigned shade_plain(const surface_tile *cells, const uint32_t *ids, unsigned lanes, f32x8 x,
                                   float y, i32x8 *out) {
    const uint32_t first_id = ids[__builtin_ctz(lanes)];
    const visible_patch *first = &cells->patches[first_id / PATCH_TRIANGLES];
    const planned_surface *planned = first->planned;
    const stp_mesh *mesh = planned->shape->mesh;
    const view *looking = &cells->drawn->looking;
    u32x8 own_ids = (u32x8)select_i32(lanes_of_bits(lanes), load_i32x8(ids), (i32x8){0} + (int32_t)first_id);
    i32x8 alike = (i32x8){0} - 1, places = (i32x8){0} + (int32_t)(first->index * PATCH_TRIANGLES);
    u32x8 colors = (u32x8){0} + first->color;
    if (lane_bits(own_ids / PATCH_TRIANGLES != first_id / PATCH_TRIANGLES)) {
        i32x8 at = (i32x8)(own_ids / PATCH_TRIANGLES * (uint32_t)(sizeof *first / sizeof(uint32_t)));
        alike = gather_u32(&cells->patches->plain, at) == first->plain;
        places = select_i32(alike, (i32x8)(gather_u32(&cells->patches->index, at) * PATCH_TRIANGLES), places);
        if (planned->shape->groups->len > 1)
            colors = gather_u32(&cells->patches->color, at);
    }
    places += (i32x8)(own_ids % PATCH_TRIANGLES) & alike;
    lanes &= lane_bits(alike);
    if (planned->color == NO_COLOR && (mesh->vertex_colors || mesh->face_colors))
        colors = mean_colors(planned, colors, places);
    colors |= (u32x8)(colors == NO_COLOR) & PLAIN_MESH_COLOR;
    f32x8 brightness = all_f32(1);
    if (planned->lit != SHADING_UNLIT) {
        u32x8 normals = gather_u32(planned->shape->face_normals, places);
        f32x8 own[3], normal[3];
        for (int axis = 0; axis < 3; axis++)
            own[axis] = to_f32((i32x8)(normals << (22 - 10 * axis)) >> 22);
        for (int axis = 0; axis < 3; axis++)
            normal[axis] = own[0] * planned->turn[axis][0] + own[1] * planned->turn[axis][1] +
                           own[2] * planned->turn[axis][2];
        float spread = looking->orthographic ? 0 : 1 / (float)looking->focal;
        i32x8 away =
            (normal[0] * (x - (float)looking->width / 2) + normal[1] * (y - (float)looking->height / 2)) *
                    spread +
                normal[2] >
            0;
        for (int axis = 0; axis < 3; axis++)
            normal[axis] = select_f32(away, -normal[axis], normal[axis]);
        brightness = brightness_of(normal);
    }
    color_lanes color = unpack(colors);
    f32x8 alpha = color.channels[3] * (planned->opacity / 255);
    color.channels[3] = all_f32(255);
    *out = pack(color, brightness, alpha);
    return lanes;
}

static void prepare(shaded_triangle *out, const surface_tile *cells, uint32_t id) {
    const visible_patch *seen = &cells->patches[id / PATCH_TRIANGLES];
    const planned_surface *planned = out->planned = seen->planned;
    const surface *shape = planned->shape;
    size_t place = (size_t)seen->index * PATCH_TRIANGLES + id % PATCH_TRIANGLES;
    eye_points eye = triangle_corners(&cells->drawn->looking, seen, id % PATCH_TRIANGLES);
    out->id = id;
    out->image = group_image(planned, surface_group(shape, shape->patches[seen->index].group));
    out->frame = frame_triangle(&cells->drawn->looking, &eye);
    if (planned->edges) {
        out->hidden_edges = hidden_edges(shape, place);
        out->distances = edge_distances(out->frame, out->hidden_edges);
    }
    uint32_t colors[3], normals[3];
    for (int i = 0; i < 3; i++) {
        uint32_t color = colors[i] = corner_color(planned, seen->color, place, i);
        out->colors[i] =
            __builtin_convertvector((i32x4){(int32_t)(color & 255), (int32_t)(color >> 8 & 255),
                                            (int32_t)(color >> 16 & 255), (int32_t)(color >> 24)},
                                    f32x4) *
            (1.0F / 255);
        normals[i] = corner_normal(planned, place, i);
        out->normals[i] = (f32x4){0};
        for (int axis = 0; axis < 3; axis++)
            out->normals[i] +=
                (f32x4){planned->turn[0][axis], planned->turn[1][axis], planned->turn[2][axis]} *
                (normal_component(normals[i], axis) * (out->frame.faces_away ? -1.0F : 1.0F));
        if (out->image)
            corner_uv(shape, place, i, out->uvs[i]);
    }
    out->blends = colors[0] != colors[1] || colors[0] != colors[2];
    out->curves = normals[0] != normals[1] || normals[0] != normals[2];
}

// The two texels around a place from 0 to 1, and the second's share.
ALWAYS_INLINE u32x8 texels_around(f32x8 place, int size, i32x8 *first, i32x8 *second) {
    i32x8 fine = to_i32(place * (float)(size * 256) + 128.5F);
    *second = fine >> 8;
    *first = *second - 1;
    *first += (*first < 0) & size;
    *second &= *second < size;
    return (u32x8)(fine & 255);
}

ALWAYS_INLINE u32x8 sample_level(const texture_level *level, f32x8 u, f32x8 v) {
    i32x8 left, right, above, below;
    u32x8 across = texels_around(u, level->width, &left, &right),
          down = texels_around(v, level->height, &above, &below);
    above *= level->width;
    below *= level->width;
    return mix_pixels(
        mix_pixels(gather_u32(level->pixels, above + left), gather_u32(level->pixels, above + right), across),
        mix_pixels(gather_u32(level->pixels, below + left), gather_u32(level->pixels, below + right), across),
        down);
}

ALWAYS_INLINE u32x8 sample_texture(const shaded_triangle *triangle, const f32x8 weights[3], f32x8 per_sum,
                                   i32x8 lanes) {
    const texture *image = triangle->image;
    const float(*edges)[3] = triangle->frame.edges;
    f32x8 place[2], squares[2] = {{0}, {0}}; // of how many texels a pixel's step across and down passes
    for (int axis = 0; axis < 2; axis++) {
        float base = triangle->uvs[0][axis], second = triangle->uvs[1][axis] - base,
              third = triangle->uvs[2][axis] - base;
        f32x8 offset = weights[1] * second + weights[2] * third,
              size = per_sum * (float)(axis ? image->levels->height : image->levels->width);
        for (int step = 0; step < 2; step++) {
            f32x8 change = (edges[1][step] * second + edges[2][step] * third -
                            offset * (edges[0][step] + edges[1][step] + edges[2][step])) *
                           size;
            squares[step] += change * change;
        }
        f32x8 whole = min_f32(max_f32(offset + base, all_f32(-1e7F)), all_f32(1e7F));
        place[axis] = whole - to_f32(to_i32(whole));
        place[axis] += (f32x8)((place[axis] < 0) & (i32x8)all_f32(1));
    }
    f32x8 square =
        max_f32(min_f32(squares[0], squares[1]), max_f32(squares[0], squares[1]) * TEXTURE_SHARPNESS);
    // A float's bits are nearly its logarithm.
    f32x8 detail = to_f32((i32x8)max_f32(square, all_f32(1)) - (127 << 23)) * 0x1p-24F;
    detail = min_f32(detail, all_f32((float)image->level_count - 1));
    int level = (int)least_lane(select_f32(lanes, detail, all_f32(MOST_TEXTURE_LEVELS)));
    i32x8 share = to_i32(min_f32(detail - (float)level, all_f32(1)) * 256) & lanes;
    u32x8 texels = sample_level(&image->levels[level], place[0], place[1]);
    return lane_bits(share > 0)
               ? mix_pixels(texels, sample_level(&image->levels[level + 1], place[0], place[1]), (u32x8)share)
               : texels;
}

ALWAYS_INLINE f32x8 blend(const f32x4 corners[3], int part, const f32x8 weights[3], bool varies) {
    return varies
               ? weights[0] * corners[0][part] + weights[1] * corners[1][part] + weights[2] * corners[2][part]
               : all_f32(corners[0][part]);
}

// A weight's slope is one over the triangle's height in pixels above the opposite edge.
ALWAYS_INLINE f32x8 edge_darkness(const shaded_triangle *triangle, const f32x8 weights[3], f32x8 per_sum) {
    const float(*edges)[3] = triangle->frame.edges;
    f32x8 crowding = {0}, room = per_sum * (EDGE_ROOM * triangle->planned->edge_reach);
    for (int i = 0; i < 3; i++) {
        for (int step = 0; step < 2 && !(triangle->hidden_edges >> i & 1); step++) {
            f32x8 slope =
                (edges[i][step] - weights[i] * (edges[0][step] + edges[1][step] + edges[2][step])) * room;
            crowding += slope * slope;
        }
    }
    return EDGE_DARKNESS / max_f32(crowding, all_f32(1));
}

static i32x8 shade_triangle(const shaded_triangle *triangle, f32x8 x, float y, i32x8 lanes) {
    const planned_surface *planned = triangle->planned;
    // The pixel's centre may lie a little outside the triangle.
    f32x8 weights[3], sum = all_f32(1e-20F), inside = {0};
    for (int i = 0; i < 3; i++) {
        weights[i] = edge_value(&triangle->frame, i, x, y);
        inside += max_f32(weights[i], all_f32(0));
    }
    for (int i = 0; i < 3; i++)
        sum += weights[i] = max_f32(weights[i], inside * -0.25F);
    f32x8 per_sum = 1 / sum, normal[3];
    for (int i = 0; i < 3; i++)
        weights[i] *= per_sum;

    color_lanes color = triangle->image ? unpack(sample_texture(triangle, weights, per_sum, lanes))
                                        : unpack((u32x8){0} + UINT32_MAX);
    f32x8 tints[4];
    for (int i = 0; i < 4; i++) {
        tints[i] =
            min_f32(max_f32(blend(triangle->colors, i, weights, triangle->blends), all_f32(0)), all_f32(1));
        color.channels[i] *= i < 3 ? tints[i] : all_f32(1);
    }
    for (int axis = 0; axis < 3; axis++)
        normal[axis] = blend(triangle->normals, axis, weights, triangle->curves);
    f32x8 brightness = planned->lit == SHADING_UNLIT ? all_f32(1) : brightness_of(normal);
    if (planned->edges) {
        f32x8 distance = nearest_edge(&triangle->distances, x, y);
        f32x8 cover = planned->edge_reach + 0.5F - max_f32(distance, -distance);
        brightness *=
            1 - edge_darkness(triangle, weights, per_sum) * min_f32(max_f32(cover, all_f32(0)), all_f32(1));
    }
    return pack(color, brightness, tints[3] * planned->opacity);
}

ALWAYS_INLINE void shade_lanes(surface_tile *cells, shaded_triangle *remembered, int cell, int samples,
                               f32x8 x, float y) {
    for (int sample = 0; sample < samples; sample++) {
        const int here = sample * PLANE_CELLS + cell;
        i32x8 ids = load_i32x8(cells->ids + here), open = ids != (int32_t)NO_TRIANGLE, colors = {0};
        for (int before = cell; before < here; before += PLANE_CELLS) {
            i32x8 same = ids == load_i32x8(cells->ids + before);
            colors = select_i32(same, load_i32x8(cells->colors + before), colors);
            open &= ~same;
        }
        for (unsigned lanes = lane_bits(open), taken; lanes; lanes &= ~taken) {
            uint32_t id = cells->ids[here + __builtin_ctz(lanes)];
            i32x8 shaded, same = ids == (int32_t)id;
            if (cells->patches[id / PATCH_TRIANGLES].plain) {
                taken = shade_plain(cells, cells->ids + here, lanes, x, y, &shaded);
            } else {
                shaded_triangle *triangle = &remembered[id * 0x9E3779B1 >> 25];
                if (triangle->id != id)
                    prepare(triangle, cells, id);
                shaded = shade_triangle(triangle, x, y, same);
                taken = lane_bits(same);
            }
            colors = select_i32(lanes_of_bits(taken), shaded, colors);
        }
        store_x8(cells->colors + here, colors);
    }
}

static void shade(surface_tile *cells) {
    shaded_triangle remembered[REMEMBERED];
    for (int i = 0; i < REMEMBERED; i++)
        remembered[i].id = NO_TRIANGLE;
    for (int y = cells->top; y < cells->bottom; y++)
        for (int x = cells->left; x < cells->right; x += LANES)
            shade_lanes(cells, remembered, (y - cells->top) * SURFACE_TILE_WIDTH + x - cells->left,
                        cells->samples, to_f32(LANE_INDICES + x) + 0.5F, (float)y + 0.5F);
}

const shade_kernels SIMD_NAME(shade_kernel_table) = {shade};
