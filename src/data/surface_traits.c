// What is worked out from a finished surface: its vertices' normals, its outline and its size.
#include "data/surface.h"

static const float CREASE_COSINE = 0.85F; // between a face and the mean of those around a vertex

// Calls `visit` with `place` and `corners`, the mesh's vertices, for each triangle.
#define FOR_EACH_PLACE(arranged, visit)                                                                      \
    for (size_t index = 0; index < (arranged)->patch_count; index++)                                         \
        for (size_t place = index * PATCH_TRIANGLES,                                                         \
                    end = place + (arranged)->patches[index].triangle_count;                                 \
             place < end; place++) {                                                                         \
            const uint32_t *corners = (arranged)->mesh->triangles[(arranged)->triangles[place]];             \
            visit;                                                                                           \
        }

static void add_normal(float (*sums)[3], const uint32_t corners[3], uint32_t normal) {
    for (int corner = 0; corner < 3; corner++)
        for (int axis = 0; axis < 3; axis++)
            sums[corners[corner]][axis] += normal_component(normal, axis);
}

static void drop_at_creases(uint32_t *normals, const uint32_t corners[3], uint32_t face) {
    for (int corner = 0; face && corner < 3; corner++)
        if (normals_dot(normals[corners[corner]], face) < CREASE_COSINE)
            normals[corners[corner]] = 0;
}

const uint32_t *surface_smooth(surface *arranged, bool creases) {
    if (arranged->vertex_normals[creases])
        return arranged->vertex_normals[creases];
    size_t count = arranged->mesh->vertex_count;
    float(*sums)[3] = g_try_malloc0_n(count, sizeof *sums);
    uint32_t *normals = sums ? g_try_new(uint32_t, count) : NULL;
    if (normals) {
        FOR_EACH_PLACE(arranged, add_normal(sums, corners, arranged->face_normals[place]))
        for (size_t i = 0; i < count; i++)
            normals[i] = pack_normal(sums[i][0], sums[i][1], sums[i][2]);
    }
    if (normals && creases)
        FOR_EACH_PLACE(arranged, drop_at_creases(normals, corners, arranged->face_normals[place]))
    g_free(sums);
    return arranged->vertex_normals[creases] = normals;
}

// One vertex for each cell of a grid.
void surface_outline(const surface *arranged, GArray *positions) {
    enum { CELL_BITS = 6, SHIFT = 30 - CELL_BITS };
    g_autofree bool *taken = g_new0(bool, 1 << 3 * CELL_BITS);
    for (const patch *each = arranged->patches; each < arranged->patches + arranged->patch_count; each++) {
        const int32_t *x = each->coordinates, *y = x + each->vertex_count, *z = y + each->vertex_count;
        for (size_t i = 0; i < each->vertex_count; i++) {
            bool *cell = &taken[(x[i] >> SHIFT << CELL_BITS | y[i] >> SHIFT) << CELL_BITS | z[i] >> SHIFT];
            if (*cell)
                continue;
            double position[3] = {x[i], y[i], z[i]};
            affine_apply(&arranged->from_integers, position, position);
            g_array_append_vals(positions, position, 1);
            *cell = true;
        }
    }
}

uint64_t surface_bytes(const surface *arranged) {
    const stp_mesh *mesh = arranged->mesh;
    uint64_t bytes =
        48 * mesh->vertex_count + 26 * mesh->triangle_count + 24 * (mesh->uvs.count + mesh->normals.count);
    for (size_t i = 0; i < mesh->material_count; i++) {
        const texture *image = mesh->materials[i].image;
        bytes += image ? image->bytes / (size_t)image->references : 0;
    }
    return bytes;
}
