#include "data/mesh.h"

#include "base/text.h"

stp_mesh *mesh_create(const char *name) {
    stp_mesh *mesh = g_new0(stp_mesh, 1);
    mesh->references = 1;
    mesh->up = 'z';
    mesh->bounds = box_empty();
    text_copy(mesh->name, sizeof mesh->name, name, SIZE_MAX);
    return mesh;
}

stp_mesh *mesh_keep(stp_mesh *mesh) {
    atomic_fetch_add(&mesh->references, 1);
    return mesh;
}

void stp_mesh_close(stp_mesh *mesh) {
    if (!mesh || atomic_fetch_sub(&mesh->references, 1) != 1)
        return;
    for (size_t i = 0; i < mesh->material_count; i++)
        texture_release(mesh->materials[i].image);
    g_clear_pointer(&mesh->companions, g_ptr_array_unref);
    void *arrays[] = {mesh->positions,      mesh->vertex_colors, mesh->triangles,      mesh->face_colors,
                      mesh->face_materials, mesh->inner_edges,   mesh->normals.values, mesh->normals.corners,
                      mesh->uvs.values,     mesh->uvs.corners,   mesh->materials,      mesh};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
}

void mesh_measure(stp_mesh *mesh) {
    box bounds = box_empty();
    for (size_t i = 0; i < mesh->triangle_count; i++)
        for (int corner = 0; corner < 3; corner++)
            box_add(&bounds, mesh->positions[mesh->triangles[i][corner]]);
    mesh->bounds = bounds;
}

stp_mesh_info stp_mesh_describe(const stp_mesh *mesh) {
    stp_mesh_info info = {.name = mesh->name,
                          .format = mesh->format,
                          .vertices = mesh->vertex_count,
                          .triangles = mesh->triangle_count,
                          .up = mesh->up,
                          .vertex_colors = mesh->vertex_colors != NULL,
                          .face_colors = mesh->face_colors != NULL,
                          .normals = mesh->normals.values != NULL,
                          .texture_coordinates = mesh->uvs.values != NULL,
                          .materials = mesh->material_count,
                          .warning = mesh->warning};
    g_autoptr(GHashTable) images = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < mesh->material_count; i++)
        info.textures += mesh->materials[i].image && g_hash_table_add(images, mesh->materials[i].image);
    for (int axis = 0; axis < 3 && mesh->triangle_count > 0; axis++) {
        info.min[axis] = mesh->bounds.min[axis];
        info.max[axis] = mesh->bounds.max[axis];
    }
    return info;
}
