// Indexed triangles with their colours, normals and textures. Whoever makes one has checked every index,
// and that every position is finite. Colours are 0xAARRGGBB in sRGB, with straight alpha.
#pragma once

#include "base/error.h"
#include "base/vector.h"
#include "data/texture.h"
#include "stippel/mesh.h"

#include <stdatomic.h>

enum { MOST_MESH_ITEMS = INT32_MAX / 2 }; // of vertices, and of triangles
static const uint32_t NO_INDEX = UINT32_MAX;

// A face or a vertex that the file gives no colour, in a mesh where others have one.
static const uint32_t NO_COLOR = 0;

// NO_COLOR changes nothing.
static inline uint32_t colors_multiply(uint32_t a, uint32_t b) {
    if (a == NO_COLOR || b == NO_COLOR)
        return a | b;
    uint32_t product = 0;
    for (int shift = 0; shift < 32; shift += 8)
        product |= ((a >> shift & 255) * (b >> shift & 255) + 127) / 255 << shift;
    return product;
}

// Values that belong to the corners of triangles, so that a seam splits no vertex.
typedef struct {
    float *values; // NULL where the mesh has none
    size_t count;
    uint32_t (*corners)[3]; // for each triangle, or NO_INDEX; NULL where there is a value for each vertex
} corner_values;

// A triangle's colour is the product of those that it has: its material's, texture's, face's and vertices'.
typedef struct {
    char name[128];
    uint32_t color;
    bool has_color; // without one, only the alpha of `color` counts
    texture *image; // a reference, or NULL
} mesh_material;

// Arrays come from g_try_malloc and its kin. Those that are marked "or NULL" may be absent.
struct stp_mesh {
    atomic_int references;
    char name[1024], format[64], warning[1024];
    char up;
    GPtrArray *companions; // the paths of the other local files that it was read from, or NULL
    box bounds;            // of the vertices that triangles use

    size_t vertex_count;
    double (*positions)[3];
    uint32_t *vertex_colors; // or NULL

    size_t triangle_count;
    uint32_t (*triangles)[3];
    uint32_t *face_colors;    // or NULL
    uint32_t *face_materials; // or NULL, which means the first material if there is one; may be NO_INDEX
    uint8_t *inner_edges;     // or NULL; bit i: the edge from corner i to the next lies inside a polygon

    corner_values normals; // x, y and z, of any length
    corner_values uvs;     // u to the right and v up, from the texture's bottom left corner; they repeat

    mesh_material *materials;
    size_t material_count;
};

// Empty, with Z up.
stp_mesh *mesh_create(const char *name);
stp_mesh *mesh_keep(stp_mesh *mesh);

// Sets `bounds`.
void mesh_measure(stp_mesh *mesh);

// NULL where the triangle has none.
static inline const mesh_material *triangle_material(const stp_mesh *mesh, size_t triangle) {
    uint32_t index = mesh->face_materials ? mesh->face_materials[triangle] : 0;
    return index < mesh->material_count ? &mesh->materials[index] : NULL;
}

// The `width` values at a triangle's corner, or NULL.
static inline const float *corner_value(const stp_mesh *mesh, const corner_values *values, size_t width,
                                        size_t triangle, int corner) {
    uint32_t index =
        values->values ? (values->corners ? values->corners : mesh->triangles)[triangle][corner] : NO_INDEX;
    return index == NO_INDEX ? NULL : values->values + width * index;
}
