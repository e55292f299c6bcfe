// The triangles of a frame and their looks, worked out once for both back ends. Lines and labels are
// triangles too, made anew for each frame.
#pragma once

#include "data/surface.h"
#include "render/material.h"
#include "render/view.h"
#include "stippel/scene.h"

enum { MOST_SAMPLES = 4, MOST_SEE_THROUGH_LAYERS = 12 };
static const uint32_t PLAIN_MESH_COLOR = 0xFFD2CEC6;

// Within a pixel, in SUBPIXELS. Four lie on a turned grid, which smooths nearly level edges best.
static inline int sample_offset(int samples, int sample, int axis) {
    static const int TURNED[MOST_SAMPLES][2] = {{96, 32}, {224, 96}, {32, 160}, {160, 224}};
    return samples == 1 ? SUBPIXELS / 2 : TURNED[sample][axis];
}

typedef enum { SHADING_FLAT, SHADING_OWN, SHADING_CREASED, SHADING_SMOOTH, SHADING_UNLIT } shading;

// The plan holds a reference to each of the first two.
typedef struct {
    surface *shape;
    texture *image; // in place of the materials', or NULL
    stp_layer_id layer;
    affine to_scene;
    projection onto;
    float turn[3][3]; // from its normals to right, down and away from the eye
    shading lit;
    const uint32_t *vertex_normals; // the surface's, where `lit` needs them
    uint32_t color;                 // in place of all others, or NO_COLOR
    float opacity;
    bool edges, wireframe;
    float edge_reach; // in pixels from an edge
    material made_of;
    bool is_ball; // the sphere among the shapes, in one colour
} planned_surface;

static inline texture *group_image(const planned_surface *planned, const patch_group *group) {
    if (planned->color != NO_COLOR || !planned->shape->mesh->uvs.values)
        return NULL;
    return planned->image ? planned->image : group->material ? group->material->image : NULL;
}

static inline bool group_is_see_through(const planned_surface *planned, const patch_group *group) {
    const texture *image = group_image(planned, group);
    return planned->opacity < 1 ||
           (planned->color == NO_COLOR && (group->see_through || (image && image->see_through)));
}

// What the triangles of a group have in common. It may be NO_COLOR.
static inline uint32_t group_color(const planned_surface *planned, const patch_group *group) {
    const mesh_material *material = group->material;
    const stp_mesh *mesh = planned->shape->mesh;
    if (planned->color != NO_COLOR)
        return planned->color;
    bool textured = group_image(planned, group),
         colored = textured || mesh->face_colors || mesh->vertex_colors;
    if (material && material->has_color && !(textured && planned->image))
        return MAX(material->color, 1);
    if (material && material->color < 0xFF000000)
        return (material->color & 0xFF000000) | ((colored ? UINT32_MAX : PLAIN_MESH_COLOR) & 0xFFFFFF);
    return textured ? UINT32_MAX : NO_COLOR;
}

// `common` is the group's.
static inline uint32_t corner_color(const planned_surface *planned, uint32_t common, size_t place,
                                    int corner) {
    const stp_mesh *mesh = planned->shape->mesh;
    uint32_t triangle = planned->shape->triangles[place], color = common;
    if (planned->color == NO_COLOR && mesh->face_colors)
        color = colors_multiply(color, mesh->face_colors[triangle]);
    if (planned->color == NO_COLOR && mesh->vertex_colors)
        color = colors_multiply(color, mesh->vertex_colors[mesh->triangles[triangle][corner]]);
    return color == NO_COLOR ? PLAIN_MESH_COLOR : color;
}

// Packed, and on the same side as the face's.
static inline uint32_t corner_normal(const planned_surface *planned, size_t place, int corner) {
    const stp_mesh *mesh = planned->shape->mesh;
    uint32_t face = planned->shape->face_normals[place], triangle = planned->shape->triangles[place],
             normal = 0;
    const float *own =
        planned->lit == SHADING_OWN ? corner_value(mesh, &mesh->normals, 3, triangle, corner) : NULL;
    if (own)
        normal = pack_normal(own[0], own[1], own[2]);
    else if (planned->vertex_normals)
        normal = planned->vertex_normals[mesh->triangles[triangle][corner]];
    if (normal && normals_dot(normal, face) < 0)
        normal = pack_normal(-normal_component(normal, 0), -normal_component(normal, 1),
                             -normal_component(normal, 2));
    return normal ? normal : face;
}

// From the texture's top left corner.
static inline void corner_uv(const surface *shape, size_t place, int corner, float out[2]) {
    const float *uv = corner_value(shape->mesh, &shape->mesh->uvs, 2, shape->triangles[place], corner);
    bool sound = uv && fabsf(uv[0]) < 1e6F && fabsf(uv[1]) < 1e6F;
    out[0] = sound ? uv[0] : 0;
    out[1] = sound ? 1 - uv[1] : 0;
}

// A bit for each corner, set if the edge opposite to it is not drawn.
static inline unsigned hidden_edges(const surface *shape, size_t place) {
    unsigned inner = shape->mesh->inner_edges ? shape->mesh->inner_edges[shape->triangles[place]] : 0;
    return (inner >> 1 | inner << 2) & 7;
}
