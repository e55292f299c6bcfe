// A mesh, arranged for drawing: integer coordinates as points have them, in small compact patches with
// bounds of their own. A vertex has the same integers in every patch, so no cracks open between them.
#pragma once

#include "base/pool.h"
#include "data/block.h"
#include "data/mesh.h"

enum { PATCH_TRIANGLES = 128, MOST_PATCH_VERTICES = 3 * PATCH_TRIANGLES, SUBPIXELS = 256 };

typedef struct {
    const int32_t *coordinates; // all x, all y, then all z
    uint16_t vertex_count;      // rounded up to 8 by repeating the last
    uint16_t triangle_count;
    uint32_t group;
} patch;

// Patches that share a material.
typedef struct {
    uint32_t first_patch, patch_count;
    const mesh_material *material; // or NULL
    bool see_through;              // by its colours; textures are not counted
} patch_group;

// A triangle's place is its patch's number times PATCH_TRIANGLES, plus its number in the patch.
typedef struct {
    uint64_t identity; // never reused in this process
    stp_mesh *mesh;
    bool on_screen; // x and y are in SUBPIXELS from the picture's middle, and z is the bits of a float depth
    affine from_integers;
    integer_box bounds;

    size_t patch_count;
    patch *patches;
    integer_box *boxes;
    GArray *groups;         // of patch_group
    uint16_t (*corners)[3]; // by place, the patch's vertices; the spare places hold 0
    uint32_t *triangles;    // by place, the mesh's triangle
    uint32_t *face_normals; // by place, packed
    GPtrArray *storage;

    // Made by surface_smooth when first needed. A packed normal for each of the mesh's vertices, or 0.
    uint32_t *vertex_normals[2];
} surface;

// NULL when memory runs out. With `on_screen`, the mesh's positions are pixels from the picture's middle and
// depths.
surface *surface_build(stp_mesh *mesh, bool on_screen, pool *workers);

// One without patches, for a mesh that will not be drawn.
surface *surface_wrap(stp_mesh *mesh);

surface *surface_keep(surface *arranged);
void surface_release(surface *arranged);

// Roughly, with its mesh and textures.
uint64_t surface_bytes(const surface *arranged);

// With `creases`, a vertex at a sharp edge gets no normal. NULL when memory runs out. One thread at a time.
const uint32_t *surface_smooth(surface *arranged, bool creases);

// Adds a few thousand vertices that show the mesh's extent from every side, as double[3].
void surface_outline(const surface *arranged, GArray *positions);

// Ten signed bits for each of x, y and z, from the lowest. 0 for a vector of no length.
static inline uint32_t pack_normal(float x, float y, float z) {
    float length = sqrtf(x * x + y * y + z * z), factor = length > 0 && length < INFINITY ? 511 / length : 0;
    if (factor == 0)
        return 0;
    return (((uint32_t)(x * factor + 1024.5F) & 1023) | ((uint32_t)(y * factor + 1024.5F) & 1023) << 10 |
            ((uint32_t)(z * factor + 1024.5F) & 1023) << 20);
}

static inline float normal_component(uint32_t packed, int axis) {
    return (float)((int32_t)(packed << (22 - 10 * axis)) >> 22);
}

static inline float normals_dot(uint32_t a, uint32_t b) {
    float sum = 0;
    for (int axis = 0; axis < 3; axis++)
        sum += normal_component(a, axis) * normal_component(b, axis);
    return sum / (511 * 511);
}

static inline const patch_group *surface_group(const surface *arranged, size_t index) {
    return &g_array_index(arranged->groups, patch_group, index);
}
